#include "idwgrid/validation.hpp"

#include <algorithm>
#include <cmath>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

/// A smooth field, and the same with noise.
PointSet two_fields(std::size_t count) {
  Random random(1);
  PointSet points = scattered(random, count, {0, 0, 100, 100});
  points.bands.push_back(points.bands[0]);
  for (std::size_t i = 0; i < count; ++i) {
    points.bands[0].values[i] = std::sin(points.x[i] / 9) + std::cos(points.y[i] / 14);
    points.bands[1].values[i] = points.bands[0].values[i] + random.between(-2, 2);
  }
  return points;
}

TEST_CASE("a score is over the pairs that have both values") {
  const std::vector<double> observed = {1, 2, std::nan(""), 4};
  const Score found = score(observed, std::vector<double>{2, -5, 9, std::nan("")});
  CHECK(found.count == 2);
  CHECK(found.rmse == 5);
  CHECK(found.mae == 4);
  CHECK(found.bias == 3);
  CHECK(std::isnan(score({}, {}).rmse));
}

TEST_CASE("models that share a search predict what the reference does for each") {
  Random random(2);
  PointSet points = survey(random, 300, utm_grid(50, 50, {1, 1}));
  for (const double missing : {0.0, 0.3, 1.0}) add_band(points, random, missing);
  const std::vector<Model> models = {{.neighbors = 3},
                                     {.power = 1.5, .neighbors = 20},
                                     {},
                                     {.power = 0, .neighbors = 8},
                                     {.smoothing = 2, .neighbors = 20},
                                     {.neighbors = 8, .radius = 4, .min_points = 3},
                                     {.neighbors = 4, .radius = 4},
                                     {.neighbors = 8, .sectors = 4},
                                     {.neighbors = 16, .sectors = 4},
                                     {.neighbors = 5, .band_powers = {1, 2, 3, 4}}};
  const auto predicted =
      cross_validate(Interpolator(points), models, {.leave_out = LeaveOut::points});
  const auto itself = each_index(points.size());
  for (std::size_t i = 0; i < models.size(); ++i) {
    CAPTURE(i);
    const Scene scene = {points, models[i]};
    CHECK(share_of_promise(scene, predicted[i],
                           exact_values(scene, Targets(Places{points.x, points.y, itself}))) <= 1);
  }
}

TEST_CASE("a fold for each point is leave-one-out, and fewer folds follow their seed") {
  const Interpolator surface(two_fields(40), {}, {.tolerance = 0});
  const std::vector<Model> models = {{}, {.neighbors = 5}};
  const auto alone = cross_validate(surface, models);
  const auto each = cross_validate(surface, models, {.count = 40});
  CHECK_THAT(each[0], Catch::Matchers::Approx(alone[0]).epsilon(0).margin(1e-11));
  CHECK_THAT(each[1], Catch::Matchers::Approx(alone[1]).epsilon(0).margin(1e-11));
  CHECK(cross_validate(surface, models, {4, 7}) == cross_validate(surface, models, {4, 7}));
  CHECK(cross_validate(surface, models, {4, 7}) != cross_validate(surface, models, {4, 8}));
  CHECK_THROWS_AS(cross_validate(surface, models, {.count = 41}), UsageError);
}

TEST_CASE("each band's best power is the one that trying every hundredth finds") {
  const Model model = {.neighbors = GENERATE(0U, 12U)};
  const Interpolator surface(two_fields(60), model, {.tolerance = 0});
  std::vector<Model> models(801, model);
  for (std::size_t i = 0; i < models.size(); ++i) models[i].power = static_cast<double>(i) / 100;
  const auto predicted = cross_validate(surface, models);
  std::vector<double> expected;
  for (const Band& band : surface.points().bands) {
    const auto least =
        std::ranges::min_element(predicted, {}, [&](const std::vector<double>& values) {
          return score(band.values, std::span(values).subspan(60 * expected.size(), 60)).rmse;
        });
    expected.push_back(models[least - predicted.begin()].power);
  }
  CHECK(best_powers(surface) == expected);
  CHECK(expected[0] > expected[1]);
}

TEST_CASE("the power from a sample of many points is as good as any other for all of them") {
  const Interpolator surface(two_fields(8200));
  std::vector<Model> models = {{.band_powers = best_powers(surface)}};
  for (const double power : {1.5, 2.2, 3.0, 3.5, 4.5, 6.0}) models.push_back({.power = power});
  const auto predicted = cross_validate(surface, models);
  for (std::size_t band = 0; band < 2; ++band) {
    const auto rmse = [&](std::span<const double> values) {
      return score(surface.points().bands[band].values, values.subspan(8200 * band, 8200)).rmse;
    };
    for (const std::vector<double>& other : predicted)
      CHECK(rmse(predicted[0]) <= 1.005 * rmse(other));
  }
}

TEST_CASE("where the power makes no difference, the best is 2") {
  CHECK(best_powers(Interpolator(points_of({{0, 0, 1}}))) == std::vector<double>{2});
  CHECK(best_powers(Interpolator(two_fields(9), {.neighbors = 1})) == std::vector<double>{2, 2});
}

}  // namespace
}  // namespace idwgrid::test
