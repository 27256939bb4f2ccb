// One large value costs the others none of their digits.
#include <cmath>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"
#include "task/arithmetic.hpp"

namespace idwgrid::test {
namespace {

TEST_CASE("a large value that is no neighbour changes nothing, in values or statistics") {
  const double large = GENERATE(1e20, -1e20, 3.4e38, -1.7e308);
  const Scene scene = {points_of({{0, 0, 1}, {10, 0, 2}, {0, 10, 3}, {1000, 1000, large}}),
                       {.neighbors = 3, .statistics = {Statistic::max, Statistic::stddev}},
                       0};
  for (const Method method : {Method::reference, Method::neighbors}) {
    const std::vector<double> cells =
        compute(scene, Targets(Grid(0, 10, {5, 5}, {2, 2})), {method, {}}).values;
    // The squared distances are 12.5, 62.5 and 112.5.
    CHECK(cells[0] == Approx(154.0 / 59).epsilon(1e-11));
    CHECK(cells[2] == Approx(10.0 / 7).epsilon(1e-11));
    CHECK(cells[4] == 3);
    CHECK(cells[8] == Approx(std::sqrt(2.0 / 3)).epsilon(1e-11));
  }
}

TEST_CASE("every method keeps the small values beside a large one") {
  const Grid grid = utm_grid(70, 40, {1, 1});
  Random random(1);
  Scene scene = {points_of({})};
  scatter(scene.points, random, 600, grid.extent(), 0.004, 0.006);
  const double large = GENERATE(1e6, -1e12, 1e45);
  CAPTURE(large);
  // Far enough to weigh about as much as the rest.
  add(scene.points,
      {grid.extent().west - std::min(std::sqrt(std::abs(large)), 1e7), grid.extent().north, large});
  // Double precision takes kernels of its own, which are slow to compile.
  const std::vector<Way> few = {{Method::tree, {}}, {Method::direct, device_or_host()}};
  check_promise(scene, Targets(grid), large > 1e38 ? few : all_points_ways());
  scene.model.neighbors = 12;
  check_promise(scene, Targets(grid),
                {{Method::neighbors, {}}, {Method::neighbors, device_or_host()}});
}

TEST_CASE("steep powers keep a far value that is large, or that has only zeros before it") {
  const Grid grid = utm_grid(120, 30, {1, 1});
  Random random(2);
  Scene scene = {points_of({}), {.power = GENERATE(12.0, 20.0)}};
  const double small = GENERATE(0, 1);
  scatter(scene.points, random, 400, grid.extent(), small, 2 * small);
  add(scene.points, {grid.extent().west, grid.extent().north, 1e25});
  check_promise(scene, Targets(grid), {{Method::tree, {}}, {Method::weights, {}}});
  if (scene.model.power == 20)
    check_promise(scene, Targets(grid), {{Method::tree, device_or_host()}});
}

TEST_CASE("leaving out a large value leaves that of the others at its location") {
  const PointSet points = points_of({{0, 0, 1}, {0, 0, 1e20}, {0, 0, 2}, {9, 9, 5}});
  const auto itself = each_index(4);
  for (const double smoothing : {0, 1}) {
    const Interpolator surface(points, {.smoothing = smoothing, .neighbors = 2});
    CHECK(surface.at({points.x, points.y, itself})[1] == Approx(1.5));
  }
}

TEST_CASE("ordinary values keep single precision") {
  const Grid grid = utm_grid(2000, 2000, {1, 1});
  Random random(3);
  PointSet points = points_of({});
  const double low = GENERATE(-50, 0, 300);
  scatter(points, random, 20000, grid.extent(), low, 800);
  points.bands[0].values[0] = low;
  const Targets targets(grid);
  for (const double power : {1, 2, 3, 4}) {
    const Interpolator surface(points, {.power = power});
    const Arithmetic arithmetic =
        choose_arithmetic(tasks_for(surface, targets).front(), first_device());
    CAPTURE(low, power);
    CHECK_FALSE(arithmetic.double_precision);
    CHECK_FALSE(arithmetic.scaled);
    CHECK(arithmetic.sharing == (power == 2 ? 4 : 1));
  }
}

}  // namespace
}  // namespace idwgrid::test
