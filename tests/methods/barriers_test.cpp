#include <cmath>
#include <numbers>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

double seen_from_origin(const std::vector<Point>& points, const Line& barrier,
                        std::size_t neighbors = 0) {
  const Interpolator surface(points_of(points), {.neighbors = neighbors, .barriers = {barrier}},
                             {.method = Method::reference});
  return surface.on(Grid(-0.5, 0.5, {1, 1}, {1, 1})).read().front();
}

std::vector<Way> barrier_ways(const Model& model) {
  if (model.neighbors == 0 && !model.radius) return {{Method::neighbors, {}}};
  return {{Method::neighbors, {}}, {Method::neighbors, device_or_host()}};
}

TEST_CASE("the reference hides a point behind a barrier or a vertex, but not one on it") {
  const std::vector<Point> points = {{2, 0, 10}, {-2, 0, 30}, {-3, 0, 90}};
  CHECK(seen_from_origin(points, {{1, 1}, {-1, 1}}, 1) == 30);
  CHECK(seen_from_origin(points, {{-1, -1}, {-1, 1}}) == 10);
  CHECK(seen_from_origin(points, {{-1, -1}, {0, 1}}) == 10);
  CHECK(seen_from_origin(points, {{-1.5, -1, -1.5}, {-1, 0, 1}}) == 10);
  CHECK(seen_from_origin(points, {{-1, -1}, {0.001, 1}}, 2) == 20);
  CHECK(seen_from_origin(points, {{-2, -2}, {-1, 1}}) == 20);
  CHECK(seen_from_origin(points, {{0, 0}, {-1, 1}}, 2) == 20);
  CHECK(std::isnan(seen_from_origin(points, {{-1, 1, 1, -1, -1}, {-1, -1, 1, 1, -1}})));
}

TEST_CASE("a closed barrier keeps its inside and its outside apart") {
  // On a lattice, many sight lines pass exactly through the diamond's vertices.
  const Grid grid(500000, 5400041, {1, 1}, {41, 41});
  const auto offset = [](double x, double y) { return std::abs(x - 20) + std::abs(y - 20) - 12; };
  PointSet points = points_of({});
  for (int x = 0; x <= 40; x += 3) {
    for (int y = 0; y <= 40; y += 3) {
      if (offset(x, y) != 0)
        add(points, {500000.5 + x, 5400000.5 + y, offset(x, y) < 0 ? 0.0 : 1.0});
    }
  }
  Line ring;
  for (int step = 0; step <= 48; ++step) {
    ring.x.push_back(500020.5 + std::abs(step - 24) - 12);
    ring.y.push_back(5400020.5 + std::abs((step + 12) % 48 - 24) - 12);
  }
  const Model model = {.neighbors = GENERATE(0U, 12U), .barriers = {ring}};
  for (const Way& way : barrier_ways(model)) {
    const std::vector<double> cells = compute({points, model}, Targets(grid), way).values;
    int leaks = 0;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const std::size_t row = cell / 41;
      const double side = offset(static_cast<double>(cell % 41), static_cast<double>(row));
      leaks += side == 0 || std::abs(cells[cell] - (side < 0 ? 0 : 1)) < 1e-6 ? 0 : 1;
    }
    CHECK(leaks == 0);
  }
}

TEST_CASE("on the sphere, lines of sight and barriers go the short way in any frame") {
  struct Case {
    Line barrier;
    double value;
  };
  // From (179, 1) the points lie 2.236 and 29.016 degrees away.
  const Case one =
      GENERATE(Case{{{20, 20}, {-35, 35}}, 99.41}, Case{{{180, 180}, {-35, 35}}, 0},
               Case{{{-180, -180}, {-35, 35}}, 0}, Case{{{170, -170}, {20, 30}}, 99.41},
               Case{{{179.5, -179.5}, {-5, 5}}, 0}, Case{{{-200, 160}, {-9, 9}}, 100});
  const double west = GENERATE(-180, 0, 178, 180);
  CAPTURE(one.barrier.x, west);
  Scene scene = {points_of({{-179, 0, 100}, {150, 0, 0}}),
                 {.neighbors = 12, .barriers = {one.barrier}}};
  scene.points.geographic = true;
  const Grid grid(west, 2, {2, 2}, {180, 1});
  const auto column = static_cast<std::size_t>(std::fmod(178 - west + 360, 360) / 2);
  const std::vector<double> x = {west, 179};
  const std::vector<double> y = {50, 1};
  for (const Way& way : {Way{Method::reference, {}}, Way{Method::neighbors, {}}}) {
    CHECK(compute(scene, targets_for(scene, grid), way).values[column] ==
          Approx(one.value).margin(0.005));
    CHECK(compute(scene, targets_for(scene, Places{x, y}), way).values[1] ==
          Approx(one.value).margin(0.005));
  }
}

TEST_CASE("rings and lines all over the globe hide the reference's points") {
  const std::uint64_t seed = GENERATE(range(0U, 6U));
  CAPTURE(seed);
  Random random(seed);
  const Grid globe(random.pick({-180.0, 0.0}), 80, {6, 8}, {60, 20});
  Scene scene = {scattered(random, 300, {-180, -80, 180, 80}), {.neighbors = 12}};
  scene.points.geographic = true;
  for (const double x : {180.0, 0.0, random.between(-180, 180)}) {
    const double y = random.between(-40, 40);
    scene.model.barriers.push_back({{x - 30, std::remainder(x + 25, 360), x + 40, x - 20, x - 30},
                                    {y - 30, y - 25, y + 30, y + 20, y - 30}});
  }
  scene.model.barriers.push_back({{0, 120, -120, 0}, {-55, -50, -60, -55}});
  check_promise(scene, targets_for(scene, globe), {{Method::neighbors, {}}});
  if (seed == 0)
    check_promise(scene, targets_for(scene, globe), {{Method::neighbors, device_or_host()}});
}

TEST_CASE("barriers hide the reference's points on seeded surveys") {
  const std::uint64_t seed = GENERATE(range(0U, 24U));
  CAPTURE(seed);
  Random random(seed);
  const bool is_sphere = seed % 8 == 7;
  const Grid grid = is_sphere ? Grid(178, 60, {0.1, 0.1}, {40, 30}) : utm_grid(40, 30, {1, 1});
  Model model =
      random.pick({Model{.neighbors = 12}, Model{.neighbors = 12},
                   Model{.radius = is_sphere ? 5e4 : 7}, Model{.sectors = 4, .per_sector = 2}});
  model.distance = is_sphere ? Distance::sphere : Distance::planar;
  for (int count = random.pick({2, 9}); count > 0; --count) {
    // Rings and arcs, some too small to hold enough points.
    const Point centre = cell_centre(grid, random.below(40), random.below(30));
    const double radius = grid.cell().width * random.pick({1.5, 4.0, 25.0});
    const int sides = random.pick({3, 4, 40});
    const int last = random.pick({sides, sides / 2});
    Line& line = model.barriers.emplace_back();
    for (int vertex = 0; vertex <= last; ++vertex) {
      const double angle = 2 * std::numbers::pi * (vertex % sides) / sides;
      line.x.push_back(centre.x + radius * std::cos(angle));
      line.y.push_back(centre.y + radius * std::sin(angle));
    }
  }
  Scene scene = {survey(random, 400, grid), model};
  check_promise(scene, targets_for(scene, grid), barrier_ways(model));
  const auto itself = each_index(scene.points.size());
  check_promise(scene, targets_for(scene, Places{scene.points.x, scene.points.y, itself}),
                {{Method::neighbors, {}}});
}

TEST_CASE("small squares that overlap and share corners hide the reference's points") {
  Random random(GENERATE(range(0U, 4U)));
  const Grid grid = utm_grid(32, 24, {0.75, 0.75});
  Scene scene = {survey(random, 150, grid), {.neighbors = 12}};
  for (int count = 0; count < 40; ++count) {
    const double x = grid.extent().west + static_cast<double>(random.below(24));
    const double y = grid.extent().south + static_cast<double>(random.below(18));
    scene.model.barriers.push_back({{x, x + 2, x + 2, x, x}, {y, y, y + 2, y + 2, y}});
  }
  check_promise(scene, targets_for(scene, grid), {{Method::neighbors, {}}});
}

}  // namespace
}  // namespace idwgrid::test
