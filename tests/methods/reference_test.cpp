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

TEST_CASE("the reference keeps the nearest points, and breaks ties by x and then y") {
  const std::vector<Point> cross = {{0, 1, 1}, {1, 0, 10}, {0, -1, 100}, {-1, 0, 1000}, {3, 0, 5}};
  CHECK_THAT(at_origin(cross, {.neighbors = 1}), is(1000));
  CHECK_THAT(at_origin(cross, {.neighbors = 2}), is(550));
  CHECK_THAT(at_origin(cross, {.neighbors = 3}), is(367));
  // The two at one location share the one place left.
  CHECK_THAT(at_origin({{1, 0, 0}, {2, 0, 10}, {2, 0, 30}}, {.neighbors = 2}), is(4));
  CHECK_THAT(at_origin({{0, 0, 10}, {0, 0, 30}, {2, 0, 99}}, {.neighbors = 1}), is(20));
}

TEST_CASE("the reference's areas include their boundaries, and need enough points") {
  const std::vector<Point> points = {{3, 4, 10}, {0, -6, 20}, {-4, 4, 30}};
  CHECK_THAT(at_origin(points, {.radius = 5}), is(10));
  CHECK(std::isnan(at_origin(points, {.radius = 5, .min_points = 2})));
  CHECK(std::isnan(at_origin({{0, 0, 1}}, {.min_points = 2})));
  CHECK_THAT(at_origin(points, {.ellipse = {{6, 1, 90}}}), is(20));
  CHECK_THAT(at_origin(points, {.ellipse = {{6, 1, 135}}}), is(30));
}

TEST_CASE("the reference's sectors count from east, and a boundary goes east or north") {
  const auto shares_a_sector = [](Point near, Point far, std::size_t sectors) {
    return at_origin({near, far}, {.sectors = sectors, .per_sector = 1}) == near.z;
  };
  CHECK(shares_a_sector({1, 0, 1}, {0, 2, 2}, 4));
  CHECK(shares_a_sector({-1, 0, 1}, {-2, 1, 2}, 4));
  CHECK(shares_a_sector({0, -1, 1}, {2, -1, 2}, 4));
  CHECK_FALSE(shares_a_sector({1, 0, 1}, {2, -1, 2}, 4));
  CHECK(shares_a_sector({1, 1, 1}, {3, 1, 2}, 8));
  CHECK_FALSE(shares_a_sector({1, 1, 1}, {1, 3, 2}, 8));
  CHECK(shares_a_sector({-1, 1, 1}, {-2, -1, 2}, 3));
}

TEST_CASE("the reference's statistics describe the selected points") {
  using enum Statistic;
  const Model model = {.neighbors = 2,
                       .statistics = {count, nearest, mean_distance, min, max, stddev}};
  const Interpolator surface(points_of({{1, 0, 10}, {0, 3, 20}, {9, 0, 99}}), model,
                             {.method = Method::reference});
  const Raster raster = surface.on(Grid(-0.5, 0.5, {1, 1}, {1, 1}));
  CHECK(raster.band_names() ==
        std::vector<std::string>{"z", "count", "nearest", "mean-distance", "min", "max", "stddev"});
  CHECK_THAT(raster.read(),
             Catch::Matchers::Approx(std::vector<double>{11, 2, 1, 2, 10, 20, 5}).epsilon(1e-14));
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
