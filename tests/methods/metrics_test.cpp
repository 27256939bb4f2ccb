// Every method on the sphere, and with anisotropy.
#include <algorithm>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

std::vector<Way> on_both(std::initializer_list<Method> methods) {
  std::vector<Way> ways;
  for (const Method method : methods)
    ways.insert(ways.end(), {{method, {}}, {method, device_or_host()}});
  return ways;
}

/// A survey of the grid, with longitudes in any turn.
PointSet on_earth(Random& random, std::size_t count, const Grid& grid) {
  PointSet points = survey(random, count, grid);
  for (double& y : points.y) y = std::clamp(y, -90.0, 90.0);
  for (double& x : points.x) x += random.pick({0, 0, 360, -360});
  points.geographic = true;
  return points;
}

/// A field in Europe, across 180 degrees, round the north pole, and the world with both its poles.
Grid any_part_of_earth() {
  return GENERATE(Grid(7.1, 51.3, {1e-5, 1e-5}, {50, 41}), Grid(177, -16, {0.1, 0.1}, {60, 35}),
                  Grid(0, 90.05, {6, 0.1}, {60, 33}), Grid(-183, 93, {6, 6}, {61, 31}));
}

TEST_CASE("the reference on the sphere takes degrees for what they are") {
  const auto value_at = [](const std::vector<Point>& given, double x, double y) {
    const Interpolator surface(points_of(given), {.distance = Distance::sphere},
                               {.method = Method::reference});
    return surface.on(Grid(x - 0.5, y + 0.5, {1, 1}, {1, 1})).read().front();
  };
  CHECK_THAT(value_at({{1, 60, 0}, {0, 61, 10}}, 0, 60), Catch::Matchers::WithinAbs(1.99997, 1e-5));
  CHECK_THAT(value_at({{179, 0, 10}, {-179, 0, 20}}, 179.5, 0),
             Catch::Matchers::WithinAbs(11, 1e-12));
  CHECK(value_at({{10, 90, 10}, {-70, 90, 20}, {0, 89, 99}}, 123, 90) == 15);
  CHECK_THROWS_AS(value_at({{0, 91, 1}}, 0, 0), InputError);
  CHECK_THROWS_AS(value_at({{0, 0, 1}}, 0, 91), UsageError);
}

TEST_CASE("all points keep the promise on the sphere") {
  const Grid grid = any_part_of_earth();
  Random random(grid.rows());
  Scene scene = {on_earth(random, 200, grid)};
  check_promise(scene, targets_for(scene, grid),
                on_both({Method::direct, Method::tree, Method::weights}));
  scene.tolerance = 0;
  const Targets targets = targets_for(scene, grid);
  check_promise(scene, targets, {{Method::direct, {}}});
  const Way on_device = {Method::direct, first_device()};
  if (grid.cell().height == 6) {
    CHECK_THROWS_AS(compute(scene, targets, on_device), DeviceError);
  } else {
    check_promise(scene, targets, {on_device});
  }
}

TEST_CASE("the series for a continent's arcs gives every digit") {
  const double cell = GENERATE(0.4, 0.7);
  const Grid grid(-10, 15, {cell, cell}, {40, 40});
  Random random(1);
  Scene scene = {points_of({}), {.power = 1, .distance = Distance::sphere}, 0};
  scatter(scene.points, random, 30, grid.extent());
  check_promise(scene, targets_for(scene, grid), on_both({Method::direct}));
}

TEST_CASE("neighbours keep the promise on the sphere") {
  const Grid grid = any_part_of_earth();
  Random random(grid.rows());
  Scene scene = {on_earth(random, 700, grid)};
  const double radius = 4 * grid.cell().height * 111e3;
  for (const Model& model : {Model{.neighbors = 12}, Model{.radius = radius}}) {
    scene.model = model;
    check_promise(scene, targets_for(scene, grid), on_both({Method::neighbors}));
  }
  for (const Model& model :
       {Model{.sectors = 8, .per_sector = 1},
        Model{.neighbors = 5, .ellipse = {{2 * radius, radius, 30}}, .max_gap = radius / 2}}) {
    scene.model = model;
    check_promise(scene, targets_for(scene, grid), {{Method::neighbors, {}}});
  }
}

TEST_CASE("the tree keeps the promise for heavy clusters anywhere on the sphere") {
  const Grid grid =
      GENERATE(Grid(-180, 90, {1, 1}, {360, 180}), Grid(0, 90, {1.5, 0.05}, {240, 100}));
  Random random(grid.rows());
  for (int trial = 0; trial < 5; ++trial) {
    Scene scene = {points_of({}), {.distance = Distance::sphere}, 1e-6};
    for (const double value : {0.0, 1.0}) {
      const Point at =
          cell_centre(grid, random.below(grid.columns()), 6 + random.below(grid.rows() - 6));
      scatter(scene.points, random, 90, {at.x + 0.1, at.y, at.x + 0.101, at.y + 0.001}, value,
              value);
      add(scene.points, {at.x + random.pick({1, 8}), at.y + 5 * grid.cell().height, value});
    }
    const Targets targets = targets_for(scene, grid);
    const std::vector<double> exact =
        compute(scene, targets, {Method::direct, device_or_host()}).values;
    scene.tolerance = 1e-5;
    check_promise(scene, targets, {{Method::tree, device_or_host()}}, exact);
  }
}

TEST_CASE("places on the sphere can leave points out") {
  const Model model = GENERATE(Model{}, Model{.neighbors = 12});
  Random random(1);
  const Scene scene = {on_earth(random, 900, Grid(-180, 90, {6, 6}, {60, 30})), model};
  const auto itself = each_index(scene.points.size());
  check_promise(scene, targets_for(scene, Places{scene.points.x, scene.points.y, itself}),
                on_both({model.neighbors > 0 ? Method::neighbors : Method::tree}));
}

TEST_CASE("every method keeps the promise with anisotropy") {
  const Anisotropy anisotropy = GENERATE(Anisotropy{3, 30}, Anisotropy{0.4, 0}, Anisotropy{2, -45});
  Random random(2);
  const Grid grid = utm_grid(130, 70, {1, 1.5});
  Scene scene = {survey(random, 300, grid), {.anisotropy = anisotropy}};
  const Targets targets = targets_for(scene, grid);
  check_promise(scene, targets, on_both({Method::direct, Method::tree}));
  for (Model model : {Model{.neighbors = 12}, Model{.neighbors = 12, .radius = 20, .max_gap = 9}}) {
    model.anisotropy = anisotropy;
    scene.model = model;
    check_promise(scene, targets, on_both({Method::neighbors}));
  }
}

TEST_CASE("the tree keeps the promise for heavy clusters under strong anisotropy") {
  Random random(3);
  const Grid grid = utm_grid(200, 200, {1, 1});
  for (int trial = 0; trial < 12; ++trial) {
    const Anisotropy anisotropy = {random.pick({2.0, 10.0}), random.between(0, 180)};
    Scene scene = {points_of({}), {.anisotropy = anisotropy}, 0};
    for (const double value : {0.0, 1.0}) {
      const Point at = cell_centre(grid, random.below(250), random.below(250));
      scatter(scene.points, random, 90, {at.x + 0.1, at.y, at.x + 0.101, at.y + 0.001}, value,
              value);
      add(scene.points, {at.x + 9, at.y + 9, value});
    }
    const Targets targets = targets_for(scene, grid);
    const std::vector<double> exact = compute(scene, targets, {Method::direct, {}}).values;
    scene.tolerance = 1e-5;
    check_promise(scene, targets, {{Method::tree, device_or_host()}}, exact);
  }
}

TEST_CASE("the other metrics' kernels are right on a tiny job", "[oclgrind]") {
  Random random(4);
  const Grid tiny(178, 60, {0.5, 0.5}, {9, 5});
  Scene scene = {survey(random, 20, tiny),
                 GENERATE(Model{.distance = Distance::sphere}, Model{.anisotropy = {{3, 30}}})};
  check_promise(scene, targets_for(scene, tiny), {{Method::tree, device_or_host()}});
  scene.model.neighbors = 12;
  check_promise(scene, targets_for(scene, tiny), {{Method::neighbors, device_or_host()}});
}

}  // namespace
}  // namespace idwgrid::test
