// Every method that sums over all points, on the input that is hardest for its arithmetic.
#include <cmath>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

const Grid grid = utm_grid(75, 58);

TEST_CASE("the promise holds at any power") {
  const double power = GENERATE(0, 0.5, 1, 2, 2.5, 3, 6, 12, 16.5, 120, 1000.5);
  Random random(1);
  check_promise({survey(random, 200, grid), {.power = power}}, Targets(grid), all_points_ways());
}

TEST_CASE("the promise holds in double precision") {
  const double power = GENERATE(2, 2.5, 3);
  Random random(2);
  check_promise({survey(random, 200, grid), {.power = power}, 0}, Targets(grid),
                ways_of({Method::weights, Method::direct}));
}

TEST_CASE("the promise holds with smoothing") {
  const double smoothing = GENERATE(1e-30, 1e-9, 0.05, 1e4);
  Random random(3);
  check_promise({survey(random, 200, grid), {.smoothing = smoothing}}, Targets(grid),
                all_points_ways());
}

TEST_CASE("points a thousandth of a cell from a centre keep their digits") {
  // Far along a wide grid, where an offset from the corner would have lost them.
  const Grid wide = utm_grid(30000, 1, {0.1, 0.37});
  Random random(4);
  PointSet points = points_of({});
  for (std::size_t column = 29950; column < wide.columns(); ++column) {
    const Point centre = cell_centre(wide, column, 0);
    add(points, {centre.x + 1e-4, centre.y, 0});
    add(points, {centre.x - random.between(0, 1e-4), centre.y + random.between(0, 1e-4), 1});
  }
  check_promise({points}, Targets(wide), all_points_ways());
  check_promise({points, {}, 0}, Targets(wide), ways_of({Method::direct}));
}

TEST_CASE("points far outside the grid count") {
  const double distance = GENERATE(1e3, 1e7, 1e20);
  Random random(5);
  PointSet points = points_of({});
  scatter(points, random, 20, {distance, -distance, 2 * distance, distance});
  check_promise({points}, Targets(grid), all_points_ways());
  scatter(points, random, 20, grid.extent());
  check_promise({points}, Targets(grid), all_points_ways());
}

TEST_CASE("the tolerance is a share of the values' range, however narrow or wide") {
  const auto [low, high] = GENERATE(std::pair(1000.001, 1000.002), std::pair(7.6, 7.6),
                                    std::pair(-1e300, 1e300), std::pair(1e-300, 2e-300));
  Random random(6);
  PointSet points = points_of({});
  scatter(points, random, 100, grid.extent(), low, high);
  check_promise({points}, Targets(grid), all_points_ways());
}

TEST_CASE("a million points don't drift") {
  const Grid small = utm_grid(9, 8);
  Random random(7);
  // One near point, and then a cluster whose every term is below its last place.
  const Point centre = cell_centre(small, 4, 4);
  PointSet points = points_of({{centre.x + 0.003, centre.y, 0}});
  scatter(points, random, 1000002, {centre.x + 13, centre.y, centre.x + 13.001, centre.y + 0.001},
          0.99, 1);
  check_promise({points}, Targets(small), all_points_ways());
  check_promise({points, {}, 0}, Targets(utm_grid(2, 1)),
                ways_of({Method::weights, Method::direct}));
}

TEST_CASE("slices of the points merge at a high power") {
  Random random(8);
  const Grid small = utm_grid(GENERATE(1U, 50U), 30);
  check_promise({scattered(random, 33000, small.extent()), {.power = 120}}, Targets(small),
                ways_of({Method::direct}));
}

TEST_CASE("each band has its own range and its own missing values") {
  Random random(9);
  PointSet points = survey(random, 150, grid);
  for (const double missing : {0.0, 0.3, 0.0, 1.0}) add_band(points, random, missing);
  check_promise({points}, Targets(grid), all_points_ways());
}

TEST_CASE("more bands than one pass takes are all computed") {
  Random random(10);
  PointSet points = survey(random, 20, grid);
  while (points.bands.size() <= Sources::max_bands) add_band(points, random);
  check_promise({points}, Targets(grid),
                {{Method::direct, device_or_host()}, {Method::direct, {}}});
}

TEST_CASE("places take the same values, and can leave a point out") {
  const double power = GENERATE(2, 120);
  Random random(11);
  PointSet points = survey(random, 600, grid);
  add_band(points, random, 0.2);
  const PointSet places = survey(random, GENERATE(1U, 700U), grid);
  std::vector<std::size_t> any_point;
  while (any_point.size() < places.size()) any_point.push_back(random.below(points.size() + 9));
  const Scene scene = {points, {.power = power}};
  check_promise(scene, Targets(Places{places.x, places.y}), all_points_ways());
  check_promise(scene, Targets(Places{places.x, places.y, any_point}), all_points_ways());
  const auto itself = each_index(points.size());
  check_promise(scene, Targets(Places{points.x, points.y, itself}), all_points_ways());
}

TEST_CASE("a place that leaves out the only point has no value") {
  const PointSet lone = points_of({{3, 4, 7}});
  const auto itself = each_index(1);
  for (const Way& way : all_points_ways()) {
    CAPTURE(way);
    CHECK(std::isnan(compute({lone}, Targets(Places{lone.x, lone.y, itself}), way).values.front()));
  }
}

TEST_CASE("the promise holds on seeded surveys") {
  const std::uint64_t seed = GENERATE(range(0U, 40U));
  CAPTURE(seed);
  Random random(seed);
  const double cell = std::pow(10, random.between(-2, 3));
  const Grid any = utm_grid(1 + random.below(90), 1 + random.below(90),
                            {cell, cell * random.pick({1.0, 0.3, 7.0})});
  const Scene scene = {survey(random, 1 + random.below(400), any),
                       {.power = random.pick({2.0, 3.0, random.between(0, 7)}),
                        .smoothing = random.pick({0.0, 0.0, cell})},
                       random.pick({1e-3, 1e-5, 1e-9})};
  check_promise(scene, Targets(any), all_points_ways());
}

TEST_CASE("every all-points kernel is right on a tiny job", "[oclgrind]") {
  Random random(12);
  const double power = GENERATE(2, 120);
  const Grid tiny = utm_grid(GENERATE(2U, 70U), 33);
  const Scene scene = {survey(random, 67, tiny), {.power = power}};
  check_promise(scene, Targets(tiny), ways_of({Method::direct}));
  check_promise(scene, Targets(utm_grid(3, 2)), all_points_ways());
  const auto itself = each_index(5);
  const Places places = {{scene.points.x.data(), 5}, {scene.points.y.data(), 5}, itself};
  check_promise(scene, Targets(places), all_points_ways());
}

TEST_CASE("sums over slices are right on a tiny job", "[oclgrind]") {
  Random random(13);
  const Grid tiny = utm_grid(1, 1);
  check_promise({scattered(random, 32769, tiny.extent())}, Targets(tiny),
                {{Method::direct, device_or_host()}});
}

}  // namespace
}  // namespace idwgrid::test
