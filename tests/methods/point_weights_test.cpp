// A weight for each point, and a power for each band.
#include <cmath>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

void add_weights(PointSet& points, Random& random, double digits) {
  while (points.weights.size() < points.size()) {
    points.weights.push_back(random.below(9) == 0 ? 0
                                                  : std::pow(10, random.between(-digits, digits)));
  }
}

TEST_CASE("the reference multiplies by a point's weight, and a weight of 0 drops it") {
  PointSet points = points_of({{1, 0, 10}, {0, 2, 40}, {0, 0, 99}, {0, 0.5, 77}});
  points.weights = {1, 4, 0, 0};
  const auto value = [&](const Model& model) {
    return Interpolator(points, model, {.method = Method::reference})
        .on(Grid(-0.5, 0.5, {1, 1}, {1, 1}))
        .read()[0];
  };
  CHECK(value({}) == 25);
  CHECK(value({.neighbors = 1}) == 10);
  points.y[3] = 0;
  points.weights = {1, 4, 3, 1};
  CHECK(value({}) == 93.5);
  points.weights[0] = -1;
  CHECK_THROWS_AS(value({}), InputError);
}

TEST_CASE("every method keeps the promise with weights, however uneven") {
  const Grid grid = utm_grid(75, 58);
  Random random(1);
  Scene scene = {survey(random, 400, grid)};
  add_weights(scene.points, random, GENERATE(3, 40));
  check_promise(scene, Targets(grid), all_points_ways());
  scene.model.power = 120;
  check_promise(scene, Targets(grid),
                {{Method::tree, {}}, {Method::weights, {}}, {Method::weights, device_or_host()}});
  scene.model = {.neighbors = 12};
  check_promise(scene, Targets(grid),
                {{Method::neighbors, {}}, {Method::neighbors, device_or_host()}});
}

TEST_CASE("leaving out a point that outweighs the rest at its location leaves their value") {
  Random random(2);
  Scene scene = {survey(random, 300, utm_grid(50, 50)), {.smoothing = GENERATE(0.0, 1.0)}, 1e-11};
  scatter(scene.points, random, 5, {7, 7, 7, 7});
  add_weights(scene.points, random, 40);
  const auto itself = each_index(scene.points.size());
  const Targets targets(Places{scene.points.x, scene.points.y, itself});
  check_promise(scene, targets, {{Method::direct, {}}, {Method::tree, {}}});
  scene.model.neighbors = 4;
  check_promise(scene, targets, {{Method::neighbors, {}}});
}

TEST_CASE("merged points take the mean of their weights, and dropped ones no part") {
  PointSet points = points_of({{0, 0, 10}, {1, 1, 5}, {0, 0, 20}, {0, 0, 99}});
  points.weights = {1, 0, 3, 0};
  const PointSet merged = merge_duplicates(points, Duplicates::mean);
  CHECK(merged.weights == std::vector<double>{2, 0});
  CHECK(merged.bands[0].values[0] == 15);
}

TEST_CASE("each band can have its own power") {
  PointSet points = points_of({{1, 0, 10}, {0, -2, 40}});
  points.bands.resize(3, points.bands[0]);
  const Engine engine = {.method = GENERATE(Method::reference, Method::automatic)};
  const Interpolator surface(points, {.band_powers = {2, 1, 2}}, engine);
  CHECK_THAT(surface.on(Grid(-0.5, 0.5, {1, 1}, {1, 1})).read(),
             Catch::Matchers::Approx(std::vector<double>{16, 20, 16}).epsilon(1e-12));
  CHECK_THROWS_AS(surface.with({.band_powers = {2}}, engine), UsageError);
}

}  // namespace
}  // namespace idwgrid::test
