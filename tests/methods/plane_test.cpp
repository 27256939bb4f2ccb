#include <algorithm>
#include <cmath>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

/// By the reference, which the host must agree with.
double plane_at_origin(const PointSet& points, Model model) {
  model.fit = Fit::plane;
  const std::vector<double> zero = {0};
  const auto by = [&](Method method) {
    const Engine engine{.tolerance = 0, .method = method, .device = "host"};
    return Interpolator(points, model, engine).at({zero, zero})[0];
  };
  CHECK(std::abs(by(Method::automatic) - by(Method::reference)) < 1e-11);
  return by(Method::reference);
}

}  // namespace

TEST_CASE("the plane follows its formula") {
  // R is 4, so the weights are 9/16 and 1/16: m = 0.7, s = 1.3, and the covariances 0.81 and -2.43.
  const PointSet points{{1, -2, 4}, {0, 0, 0}, {{"z", {1, 10, -50}}}};
  const double ridge = 1.3 * (0.02 + std::pow(0.49 / 1.3, 2) * 0.49 / 16);
  const double wanted = 1.9 + 2.43 / (0.81 + ridge) * 0.7;
  CHECK(std::abs(plane_at_origin(points, {.neighbors = 2}) - wanted) < 1e-13);
  CHECK(std::abs(plane_at_origin(points, {.radius = 4}) - wanted) < 1e-13);
  CHECK(std::abs(plane_at_origin(points, {.ellipse = Ellipse{4, 1, 0}}) - wanted) < 1e-13);
}

TEST_CASE("with no point beyond the limit there is no taper") {
  // The weights are 1 and 1/4: m = 0.4, s = 1.6, and the covariances 1.44 and -4.32.
  const PointSet points{{1, -2}, {0, 0}, {{"z", {1, 10}}}};
  const double wanted = 2.8 + 4.32 / (1.44 + 0.032) * 0.4;
  CHECK(std::abs(plane_at_origin(points, {.neighbors = 2}) - wanted) < 1e-13);
}

TEST_CASE("neighbours that are all as far as the first beyond give their mean") {
  const PointSet points{{-1, 0, 0, 1}, {0, -1, 1, 0}, {{"z", {1, 2, 6, 50}}}};
  CHECK(std::abs(plane_at_origin(points, {.neighbors = 3}) - 3) < 1e-13);
}

TEST_CASE("the plane stays within the points' range, and passes through them") {
  CHECK(plane_at_origin({{1, 2}, {0, 0}, {{"z", {5, 9}}}}, {}) == 5);
  CHECK(plane_at_origin({{0, 2, 1}, {0, 0, 3}, {{"z", {7, 9, 1}}}}, {}) == 7);
}

TEST_CASE("the plane keeps a slope that the mean turns into steps, and has no cracks") {
  Random random(5);
  PointSet points{.bands = {{"z"}}};
  for (int i = 0; i < 900; ++i) {
    points.x.push_back(random.between(-10, 20));
    points.y.push_back(random.between(-15, 15));
    points.bands[0].values.push_back(points.x.back());
  }
  constexpr double step = 0.001;
  const Grid line(0, step / 2, {step, step}, {10'000, 1});
  const auto worst = [&](Fit fit) {
    const Engine engine{.device = "host"};
    const auto cells = Interpolator(points, {.neighbors = 16, .fit = fit}, engine).on(line).read();
    std::array<double, 2> error_and_jump{};
    for (std::size_t i = 1; i < cells.size(); ++i) {
      error_and_jump = {std::max(error_and_jump[0], std::abs(cells[i] - cell_centre(line, i, 0).x)),
                        std::max(error_and_jump[1], std::abs(cells[i] - cells[i - 1]))};
    }
    return error_and_jump;
  };
  CHECK(worst(Fit::plane)[0] < worst(Fit::mean)[0] / 3);
  CHECK(worst(Fit::plane)[1] < 2 * step);
  CHECK(worst(Fit::mean)[1] > 20 * step);
}

TEST_CASE("the two banks of a void meet in one step, which is steepest in the middle") {
  // Banks at heights 0 and 1 lie 40 apart, with their points 2 apart.
  PointSet points{.bands = {{"z"}}};
  for (const double side : {-1, 1}) {
    for (int i = 0; i < 21 * 4; ++i) {
      points.x.push_back(side * (20 + 2 * (i % 4)));
      points.y.push_back(2 * std::floor(i / 4.0) - 20.3);
      points.bands[0].values.push_back(side > 0 ? 1 : 0);
    }
  }
  const Grid from_middle(0, 0, {0.05, 0.05}, {100, 1});
  const Interpolator surface(points, {.neighbors = 16, .fit = Fit::plane}, {.device = "host"});
  const auto cells = surface.on(from_middle).read();
  double steepest = 0;
  for (std::size_t i = 1; i < cells.size(); ++i)
    steepest = std::max<double>(steepest, cells[i] - cells[i - 1]);
  CHECK(cells.back() > 0.99);
  CHECK(steepest < 1.25 * (cells[1] - cells[0]));
}

TEST_CASE("statistics and min_points count the plane's neighbours, not the point beyond") {
  const PointSet points{{1, -2, 4}, {0, 0, 0}, {{"z", {1, 10, -50}}}};
  const std::vector<double> zero = {0};
  Model model{.neighbors = 2, .statistics = {Statistic::count, Statistic::min}, .fit = Fit::plane};
  const std::vector<double> found = Interpolator(points, model).at({zero, zero});
  CHECK((found[1] == 2 && found[2] == 1));
  model.min_points = 3;
  CHECK_THROWS_AS(Interpolator(points, model), UsageError);
}

TEST_CASE("the plane keeps the promise on every processor", "[oclgrind]") {
  Random random(11);
  const Grid grid(500000, 5400000, {1, 1}, {24, 16});
  const Scene scene{survey(random, 200, grid), {.neighbors = 16, .fit = Fit::plane}};
  check_promise(scene, targets_for(scene, grid), ways_of({Method::neighbors}));
}

}  // namespace idwgrid::test
