#include "geometry/metric.hpp"

#include <numbers>

#include "catch.hpp"
#include "support/scenes.hpp"

namespace idwgrid::test {
namespace {

const Metric globe({.distance = Distance::sphere}, {});

/// By the angle between unit vectors, which shares nothing with the haversine.
double great_circle(Position a, Position b) {
  const long double radian = std::numbers::pi_v<long double> / 180;
  const long double turn = (b.x - a.x) * radian;
  const long double from = a.y * radian;
  const long double to = b.y * radian;
  const long double north =
      std::cos(from) * std::sin(to) - std::sin(from) * std::cos(to) * std::cos(turn);
  const long double ahead =
      std::sin(from) * std::sin(to) + std::cos(from) * std::cos(to) * std::cos(turn);
  return static_cast<double>(std::atan2(std::hypot(std::cos(to) * std::sin(turn), north), ahead)) *
         6371008.8;
}

TEST_CASE("distances on the sphere are great circles, from a metre to half way round") {
  Random random(1);
  double worst = 0;
  for (int i = 0; i < 2000; ++i) {
    const Position a = {random.between(-180, 180), random.pick({90.0, random.between(-90, 90)})};
    const double step = std::pow(10, random.between(-5, 2.4));
    const Position b = {a.x + step * random.between(-1, 1),
                        std::max(a.y - step * random.between(0.1, 0.6), -80.0)};
    worst = std::max(worst, std::abs(std::sqrt(globe.squared(a, b)) / great_circle(a, b) - 1));
  }
  CHECK(worst < 1e-11);
  const Position home = {10, 20};
  const Position nearly_opposite = {-170.000001, -20};
  CHECK_THAT(std::sqrt(globe.squared(home, nearly_opposite)),
             Catch::Matchers::WithinRel(great_circle(home, nearly_opposite), 1e-14));
}

TEST_CASE("anisotropy makes distances along its direction count less") {
  const Metric metric({.anisotropy = {{4, 90}}}, {});
  CHECK(metric.squared({1, 1}, {1, 9}) == 4);
  CHECK(metric.squared({1, 1}, {4, 1}) == 9);
  const Metric diagonal({.anisotropy = {{2, 45}}}, {});
  CHECK_THAT(diagonal.squared({}, {2, 2}), Catch::Matchers::WithinRel(2.0, 1e-15));
  CHECK_THAT(diagonal.squared({}, {2, -2}), Catch::Matchers::WithinRel(8.0, 1e-15));
}

TEST_CASE("gaps and spans bound the distances between boxes") {
  const Metric metric = GENERATE(Metric(), globe, Metric({.anisotropy = {{7, 30}}}, {}),
                                 Metric({.anisotropy = {{0.2, 100}}}, {}));
  Random random(2);
  const auto any_box = [&] {
    const Position corner = {random.between(-180, 180), random.between(-90, 90)};
    const double size = random.pick({0.0, 1.0, 60.0});
    return Bounds{corner.x, corner.y, corner.x + size, std::min(corner.y + size, 90.0)};
  };
  const auto within = [&](const Bounds& box) {
    return Position{random.pick({box.west, box.east, random.between(box.west, box.east)}),
                    random.pick({box.south, box.north, random.between(box.south, box.north)})};
  };
  int faults = 0;
  for (int i = 0; i < 20000; ++i) {
    const Bounds a = any_box();
    const Bounds b = any_box();
    const double squared = metric.squared(within(a), within(b));
    faults += metric.squared_gap(a, b) <= squared && squared <= metric.squared_span(a, b) ? 0 : 1;
  }
  CHECK(faults == 0);
}

}  // namespace
}  // namespace idwgrid::test
