// The host's vectors, on grids of several blocks, so that lists are gathered, sifted and thinned.
#include <cmath>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/vectors.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

/// Lengths are in cells of this size.
std::vector<Model> swept_models(const Grid& grid, double cell) {
  using enum Statistic;
  const Bounds all = grid.extent();
  const Position middle = centre_of(all);
  const Line wall = {{all.west, middle.x, middle.x}, {middle.y, middle.y, all.north}};
  return {{.neighbors = 12},
          {.power = 2.5, .neighbors = 60},
          {.neighbors = 7, .max_gap = 3 * cell},
          {.neighbors = 5, .radius = 6 * cell, .statistics = {count, nearest, stddev}},
          {.neighbors = 2, .statistics = {count, nearest}},
          {.radius = 9 * cell, .min_points = 3},
          {.ellipse = {{30 * cell, 2 * cell, 45}}, .max_gap = 4 * cell},
          {.sectors = 4, .per_sector = 3},
          {.neighbors = 7, .sectors = 5},
          {.neighbors = 6, .barriers = {wall}},
          {.neighbors = 16, .fit = Fit::plane}};
}

TEST_CASE("every kind of vector selects and weighs as the reference does") {
  enum Layout { even, lattice, corridor, sphere, far_on_sphere };
  const Layout layout = GENERATE(even, lattice, corridor, sphere, far_on_sphere);
  const Grid grid = layout == far_on_sphere ? Grid(-180, 90, {5, 5}, {72, 36})
                    : layout == sphere      ? Grid(179, 60, {0.02, 0.02}, {75, 34})
                                            : Grid(500000, 5400000, {1, 1}, {75, 34});
  Random random(layout);
  Scene scene = {points_of({})};
  scene.points.geographic = layout >= sphere;
  for (int i = 0; i < 19 * 9; ++i) {
    Position at = {random.between(0, 75), random.between(0, 34)};
    if (layout == lattice) at = {i % 19 * 4 + 0.5, std::floor(i / 19.0) * 4 + 0.5};
    if (layout == corridor) at.y = at.x / 2 + random.between(-2, 2);
    if (layout == far_on_sphere) at = {40 + at.x / 20, 6 + at.y / 10};
    add(scene.points, {grid.extent().west + at.x * grid.cell().width,
                       grid.extent().north - at.y * grid.cell().height, random.between(1, 2)});
  }
  std::size_t index = 0;
  for (const Model& model :
       swept_models(grid, grid.cell().height * (layout >= sphere ? 111e3 : 1))) {
    scene.model = model;
    const Targets targets = targets_for(scene, grid);
    const std::vector<double> exact = exact_values(scene, targets);
    for_each_vector_kind([&](const char* vectors) {
      CAPTURE(layout, index, vectors);
      check_promise(scene, targets, {{Method::neighbors, {}}}, exact);
    });
    ++index;
  }
}

TEST_CASE("each limit around the size of the sorting network takes the reference's points") {
  Random random(2);
  const Grid grid = utm_grid(32, 24, {1, 1});
  // Denser points give longer lists, from shorter than the network to longer than two of it.
  Scene scene = {scattered(random, GENERATE(14, 40, 120), grid.extent())};
  for (scene.model.neighbors = 1; scene.model.neighbors <= 17; ++scene.model.neighbors) {
    CAPTURE(scene.points.size(), scene.model.neighbors);
    check_promise(scene, targets_for(scene, grid), {{Method::neighbors, {}}});
  }
}

TEST_CASE("points on multiples of half a cell tie as in the reference, also far from them") {
  const double cell = GENERATE(0.1, 0.3, 2.0);
  const double spacing = GENERATE(1.5, 7, 150.5);
  CAPTURE(cell, spacing);
  Random random(3);
  const Grid grid = utm_grid(40, 24, {cell, cell});
  Scene scene = {points_of({}), {.neighbors = 6}};
  for (int column = -3; column < 9; ++column) {
    for (int row = -3; row < 6; ++row) {
      add(scene.points, {grid.extent().west + (0.5 + spacing * column) * cell,
                         grid.extent().north - (0.5 + spacing * row) * cell, random.between(1, 2)});
    }
  }
  check_promise(scene, targets_for(scene, grid), {{Method::neighbors, {}}});
}

TEST_CASE("the nearest distance is that of a selected point, where a nearer one loses a tie") {
  const Scene scene = {points_of({{500000.4 - 1e-9, 5399999.5, 1}, {500000.6, 5399999.5, 2}}),
                       {.neighbors = 1, .statistics = {Statistic::nearest}}};
  check_promise(scene, Targets(Grid(500000, 5400000, {1, 1}, {8, 8})), {{Method::neighbors, {}}});
}

TEST_CASE("tiles that lie in a gap are blank, and those beside them are not") {
  Scene scene = {points_of({{10, 10, 1}, {255, 290, 2}, {600, 40, 3}}),
                 {.neighbors = GENERATE(0U, 2U), .max_gap = 30, .statistics = {Statistic::count}}};
  check_promise(scene, targets_for(scene, Grid(0, 300, {1, 1}, {780, 300})), {{}});
}

TEST_CASE("a radius or a limit that leaves out no point needs no search") {
  const Grid grid(0, 20, {1, 1}, {20, 20});
  Random random(1);
  Scene scene = {points_of({})};
  for (int i = 0; i < 300; ++i)
    add(scene.points, {random.between(0, 20), random.between(0, 20), random.between(1, 2)});
  const auto searches = [&](const Model& model) {
    scene.model = model;
    check_promise(scene, targets_for(scene, grid), {{}});
    return compute(scene, targets_for(scene, grid), {}).plan.method == Method::neighbors;
  };
  CHECK_FALSE(searches({.radius = 29}));
  CHECK_FALSE(searches({.neighbors = 300}));
  CHECK(searches({.radius = 20}));
  CHECK(searches({.neighbors = 299}));
}

}  // namespace
}  // namespace idwgrid::test
