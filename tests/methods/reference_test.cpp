// The oracle against hand arithmetic.
#include <cmath>
#include <limits>

#include "catch.hpp"
#include "support/scenes.hpp"

namespace idwgrid::test {
namespace {

double at_origin(const std::vector<Point>& points, const Model& model = {}) {
  const Interpolator surface(points_of(points), model, {.method = Method::reference});
  return surface.on(Grid(-0.5, 0.5, {1, 1}, {1, 1})).read().front();
}

auto is(double value) {
  return Catch::Matchers::WithinAbs(value, 1e-13);
}

TEST_CASE("the reference weighs by distance to the power") {
  const std::vector<Point> points = {{1, 0, 10}, {0, -2, 40}};
  CHECK_THAT(at_origin(points), is(16));
  CHECK_THAT(at_origin(points, {.power = 1}), is(20));
  CHECK_THAT(at_origin(points, {.power = 0}), is(25));
  CHECK_THAT(at_origin(points, {.smoothing = 2}), is(280.0 / 13));
  CHECK_THAT(at_origin({{1000, 0, 1}, {-2000, 0, 2}}, {.power = 120}), is(1));
}

TEST_CASE("the reference gives points on a location their mean") {
  const std::vector<Point> points = {{0, 0, 10}, {0, 0, 20}, {1, 0, 90}};
  CHECK(at_origin(points) == 15);
  CHECK_THAT(at_origin(points, {.power = 0}), is(40));
  CHECK_THAT(at_origin(points, {.smoothing = 1}), is(30));
}

TEST_CASE("the reference gives a missing value no part") {
  CHECK(at_origin({{-1, 0, 10}, {1, 0, 20}, {0, 0, std::numeric_limits<double>::quiet_NaN()}}) ==
        15);
}

}  // namespace
}  // namespace idwgrid::test
