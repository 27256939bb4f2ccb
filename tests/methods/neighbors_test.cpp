// Random values make any wrongly selected point show.
#include <algorithm>
#include <cmath>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

const Grid plot = utm_grid(45, 37, {1, 1});

/// Those that take the model; only a few tests pay for compiling the other kind's shape.
std::vector<Way> ways_for(const Model& model) {
  if (model.neighbors > 64) return {{Method::neighbors, {}}};
  return {{Method::neighbors, {}}, {Method::neighbors, device_or_host()}};
}

void check_selection(const Scene& scene, const Targets& targets) {
  const Model& model = scene.model;
  CAPTURE(model.neighbors, model.radius.value_or(0), model.ellipse.has_value(), model.sectors);
  check_promise(scene, targets, ways_for(model));
}

/// Lengths suit cells of 1, and land exactly on the points of a lattice.
std::vector<Model> local_models() {
  return {{.neighbors = 1},
          {.neighbors = 12},
          {.neighbors = 200},
          {.radius = 5, .min_points = 4},
          {.neighbors = 12, .radius = 5, .min_points = 12},
          {.ellipse = {{10, 5, 90}}},
          {.ellipse = {{4, 9, 30}}},
          {.neighbors = 12, .ellipse = {{15, 3, -45}}},
          {.sectors = 4, .per_sector = 3},
          {.neighbors = 10, .sectors = 8},
          {.radius = 13, .min_points = 3, .sectors = 3, .per_sector = 2},
          {.neighbors = 5, .ellipse = {{20, 8, 10}}, .sectors = 2, .per_sector = 4}};
}

/// Every `step` cells, starting `shift` from the corner, over the grid's western two thirds.
PointSet lattice(Random& random, const Grid& grid, int step, double shift) {
  std::vector<Point> points;
  for (int row = -4; row < 40; row += step) {
    for (int column = 0; column < 30; column += step) {
      for (int copy = random.pick({1, 1, 1, 1, 3}); copy > 0; --copy) {
        points.push_back({grid.extent().west + column + shift, grid.extent().north - row - shift,
                          random.between(0, 1)});
      }
    }
  }
  for (std::size_t i = points.size(); i > 1; --i) std::swap(points[i - 1], points[random.below(i)]);
  return points_of(points);
}

TEST_CASE("every selection takes the reference's points on a shuffled lattice") {
  const Grid exact(500000, 5400000, {1, 1}, {45, 37});
  Random random(1);
  const PointSet points = lattice(random, exact, 2, GENERATE(0.5, 0.0));
  for (const Model& model : local_models()) check_selection({points, model}, Targets(exact));
}

TEST_CASE("a GPU's own search keeps the rules for ties, repeated points, sectors and barriers") {
  // Tenths are inexact, so the lattice's ties are within rounding, and not exact.
  const Grid grid = utm_grid(45, 37, GENERATE(CellSize{1, 1}, CellSize{0.1, 0.1}));
  Random random(11);
  Scene scene = {points_of({})};
  for (std::size_t i = 0; i < 230; ++i) {
    const std::size_t site = i < 180 ? i * 7 % 180 : random.below(180);
    const Point at = cell_centre(grid, site % 15 * 3, site / 15 * 3);
    add(scene.points, {at.x, at.y, random.between(0, 1)});
  }
  const Point from = cell_centre(grid, 3, 3);
  const Point to = cell_centre(grid, 30, 21);
  const std::vector<Line> wall = {{{from.x, to.x, to.x}, {from.y, to.y, from.y}}};
  for (const Model& model :
       {Model{.neighbors = 9}, Model{.neighbors = 12}, Model{.neighbors = 12, .barriers = wall},
        Model{.neighbors = 7, .sectors = 4, .per_sector = 3},
        Model{.sectors = 8, .per_sector = 2, .barriers = wall}}) {
    CAPTURE(model.neighbors, model.sectors, model.barriers.size());
    scene.model = model;
    check_promise(scene, Targets(grid), {{Method::neighbors, device_or_host(as_gpu)}});
  }
}

TEST_CASE("points a rounding apart rank as the reference ranks them") {
  // Tenths are inexact, so a lattice's ties become differences in the last place.
  const Grid tenths = utm_grid(45, 37);
  Random random(2);
  PointSet points = points_of({});
  for (std::size_t i = 0; i < 180; ++i) {
    Point point = cell_centre(tenths, i % 15 * 3, i / 15 * 3);
    add(points, {point.x + random.pick({0.0, 1e-9}), point.y, random.between(0, 1)});
  }
  check_selection({points, {.neighbors = 12}}, Targets(tenths));
  check_selection({points, {.radius = 0.5}}, Targets(tenths));
}

TEST_CASE("every selection keeps the promise on seeded surveys") {
  const std::uint64_t seed = GENERATE(range(0U, 48U));
  CAPTURE(seed);
  Random random(seed);
  const Grid any =
      utm_grid(1 + random.below(50), 1 + random.below(50), {1, random.pick({1.0, 0.3, 4.0})});
  Model model = local_models().at(seed % local_models().size());
  model.smoothing = random.pick({0.0, 0.0, 2.0});
  check_selection({survey(random, 1 + random.below(random.pick({20U, 900U})), any), model},
                  Targets(any));
}

TEST_CASE("neighbours take any power, tolerance and bands, in both kinds of device's shapes") {
  Random random(3);
  PointSet points = survey(random, 300, plot);
  check_promise({points, {.neighbors = 64}}, Targets(plot), ways_of({Method::neighbors}));
  check_selection({points, {.power = 0, .neighbors = 3}}, Targets(plot));
  check_selection({points, {.power = 120, .radius = 9}}, Targets(plot));
  check_selection({points, {.power = 2.5, .neighbors = 7}, 0}, Targets(plot));
  check_selection({points}, Targets(plot));
  for (const double missing : {0.0, 0.4, 1.0}) add_band(points, random, missing);
  check_selection({points, {.neighbors = 12}}, Targets(plot));
}

TEST_CASE("neighbours are right across voids, beside crowds and far from all points") {
  const Grid wide = utm_grid(120, 9, {1, 1});
  const Bounds extent = wide.extent();
  Random random(4);
  PointSet points = points_of({{extent.west + 1e6, extent.north, 1}});
  check_selection({points, {.neighbors = 12}}, Targets(wide));
  scatter(points, random, 200,
          {extent.west - 3000, extent.south, extent.west - 2990, extent.north});
  check_selection({points, {.neighbors = 12}}, Targets(wide));
  scatter(points, random, 9000, {extent.east - 9, extent.south, extent.east - 9, extent.south});
  scatter(points, random, 1500, {extent.west + 7, extent.south, extent.west + 8, extent.south + 1});
  check_selection({points, {.neighbors = 12}}, Targets(wide));
  check_selection({points, {.radius = 5}}, Targets(wide));
}

TEST_CASE("neighbours are right inside a dense ring, all of which is nearly as near") {
  // Cells of 1 share one long list. Those of 7 take theirs from the rim of their block.
  const auto [cell, model] =
      GENERATE(std::pair(1.0, Model{.neighbors = 12}), std::pair(7.0, Model{.neighbors = 12}),
               std::pair(7.0, Model{.neighbors = 3, .radius = 80}),
               std::pair(7.0, Model{.neighbors = 12, .anisotropy = {{1.2, 30}}}));
  const Grid grid = utm_grid(16, 16, {cell, cell});
  const Position middle = centre_of(grid.extent());
  Random random(7);
  PointSet ring = points_of({});
  for (int i = 0; i < 12'000; ++i) {
    const Position way = direction_at(random.between(0, 360));
    const double radius = random.between(100, 101);
    add(ring, {middle.x + radius * way.x, middle.y + radius * way.y, random.between(0, 1)});
  }
  check_promise({ring, model}, Targets(grid), {{Method::neighbors}});
}

TEST_CASE("lists too long for the memory are made in parts") {
  opencl::Traits traits = first_device().traits();
  traits.largest_buffer = 40000;
  Random random(5);
  // The points lie beside the grid, where the estimate of their density misses them.
  const Bounds extent = plot.extent();
  const PointSet points =
      scattered(random, 900, {extent.east, extent.south, extent.east + 1, extent.north});
  check_promise({points, {.radius = 60}}, Targets(plot),
                {{Method::neighbors, first_device().imitating(traits)}});
}

TEST_CASE("places have neighbours too, and a point left out takes none of their places") {
  const Model model = GENERATE(Model{.neighbors = 12}, Model{.neighbors = 1, .radius = 3},
                               Model{.sectors = 4, .per_sector = 2});
  Random random(6);
  const Scene scene = {
      GENERATE(true, false) ? survey(random, 700, plot) : lattice(random, plot, 2, 0), model};
  const PointSet& points = scene.points;
  std::vector<std::size_t> left_out = each_index(points.size());
  for (int i = 0; i < 50; ++i)
    left_out[random.below(points.size())] = random.below(points.size() + 9);
  check_selection(scene, Targets(Places{points.x, points.y, left_out}));
  const PointSet places = survey(random, 300, plot);
  check_selection(scene, Targets(Places{places.x, places.y}));
}

TEST_CASE("each of very many places takes the value of the point on it") {
  Random random(10);
  const PointSet points = scattered(random, 70000, plot.extent());
  const Scene scene = {points, {.neighbors = 12}};
  check_promise(scene, Targets(Places{points.x, points.y}), ways_for(scene.model),
                points.bands[0].values);
}

TEST_CASE("a place takes the value of a point that only rounding parts from it") {
  Random random(11);
  const PointSet points = scattered(random, 500, utm_grid(90, 90, {1, 1}).extent());
  std::vector<double> y = points.y;
  // At this northing a double's step is 0.9 nm, and a point within 5.4 nm lies on a place.
  for (double& one : y) one += random.between(-4e-9, 4e-9);
  const Scene scene = {points, {.power = 0.1, .neighbors = 12}};
  check_promise(scene, Targets(Places{points.x, y}), ways_for(scene.model), points.bands[0].values);
}

TEST_CASE("statistics and the largest gap are the reference's, with any method") {
  Random random(7);
  PointSet points = lattice(random, plot, 3, 0.5);
  for (const double missing : {0.5, 1.0}) add_band(points, random, missing);
  using enum Statistic;
  std::vector<Model> models = local_models();
  models.insert(models.end(), {Model{}, Model{.min_points = 150}});
  const bool with_gap = GENERATE(false, true);
  for (Model model : models) {
    model.statistics = {stddev, count, max, nearest, min};
    if (with_gap) {
      model.max_gap = 5;
      model.statistics.push_back(mean_distance);
    }
    const Interpolator surface(points, model, {.tolerance = 1e-10, .device = "host"});
    const std::vector<double> found = surface.on(plot).read();
    const std::vector<double> exact =
        surface.with(model, {.method = Method::reference}).on(plot).read();
    REQUIRE(found.size() == plot.whole().cells() * 3 * (1 + model.statistics.size()));
    CHECK(std::ranges::equal(found, exact, [](double a, double b) {
      return std::abs(a - b) < 1e-8 || (std::isnan(a) && std::isnan(b));
    }));
  }
}

TEST_CASE("the largest gap changes no cell that it leaves") {
  Random random(8);
  const PointSet points = scattered(random, 30, plot.extent());
  for (const Way& way : all_points_ways()) {
    CAPTURE(way);
    const std::vector<double> full = compute({points}, Targets(plot), way).values;
    const Scene scene = {points, {.max_gap = 4}};
    const std::vector<double> cut = compute(scene, Targets(plot), way).values;
    CHECK(share_of_promise(scene, cut, exact_values(scene, Targets(plot))) <= 1);
    CHECK(
        std::ranges::equal(full, cut, [](double a, double b) { return a == b || std::isnan(b); }));
  }
}

TEST_CASE("the neighbours' kernels are right on a tiny job", "[oclgrind]") {
  const Model model =
      GENERATE(Model{.neighbors = 3}, Model{.radius = 0.5}, Model{.sectors = 3, .per_sector = 2});
  Random random(9);
  const Grid tiny = utm_grid(11, 9);
  const Scene scene = {survey(random, 40, tiny), model};
  check_promise(scene, Targets(tiny), ways_of({Method::neighbors}));
  const auto itself = each_index(scene.points.size());
  check_selection(scene, Targets(Places{scene.points.x, scene.points.y, itself}));
}

}  // namespace
}  // namespace idwgrid::test
