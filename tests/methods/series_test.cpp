#include "search/series/series.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "catch.hpp"
#include "idwgrid/kept_weights.hpp"
#include "search/series/lanes.hpp"
#include "support/scenes.hpp"
#include "support/vectors.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

struct RandomSeries {
  Scene scene;
  Grid grid = utm_grid(7, 6, {10, 10});
  std::vector<std::size_t> leave_out;

  [[nodiscard]] Places stations() const { return {scene.points.x, scene.points.y, leave_out}; }
};

/// Stations at random and on a lattice through cell centres and corners, some of them repeated.
RandomSeries random_series(std::uint64_t seed, std::size_t bands) {
  Random random(seed);
  RandomSeries series;
  PointSet& points = series.scene.points;
  points = points_of({});
  points.geographic = seed % 3 == 0;
  if (points.geographic) {
    series.grid =
        Grid::covering(seed % 2 == 0 ? Bounds{175, 84, 182, 90} : Bounds{-180, -90, 180, 90},
                       seed % 2 == 0 ? 1 : 45);
  }
  const Bounds area = series.grid.extent();
  const double cell = series.grid.cell().width;
  const double length = points.geographic ? cell * 111'000 : cell;
  scatter(points, random, random.pick<std::size_t>({1, 5, 45, 110}), area);
  for (std::size_t i = random.pick<std::size_t>({0, 30}); i > 0; --i) {
    const double shift = i % 4 == 0 ? 0.5 : 0;
    add(points, {area.west + (static_cast<double>(random.below(7)) + shift) * cell,
                 area.north - (static_cast<double>(random.below(4)) + shift) * cell, 1});
  }
  if (random.below(2) == 0) {
    for (std::size_t i = 0; i < points.size(); ++i)
      points.weights.push_back(i % 7 == 3 ? 0 : random.pick({1e-6, 0.5, 1.0, 3.0}));
  }
  while (points.bands.size() < bands) {
    Band& band = points.bands.emplace_back();
    const double missing = random.pick({0.0, 0.1, 0.1, 0.5, 0.9, 1.0});
    const double base = random.pick({0.0, -0.5, 1e6});
    for (std::size_t i = 0; i < points.size(); ++i) {
      const double value = i == 2 && base == 0 ? 1e9 : base + random.between(0, 1);
      band.values.push_back(random.between(0, 1) < missing ? std::nan("") : value);
    }
  }

  Model& model = series.scene.model;
  model.power = random.pick({0.0, 1.0, 2.0, 2.0, 3.5, 150.0});
  model.smoothing = random.pick({0.0, 0.0, length / 3});
  model.neighbors = random.pick<std::size_t>({0, 0, 1, 3, 8});
  if (random.below(3) == 0) model.radius = 2 * length;
  if (model.neighbors != 1) model.min_points = random.pick<std::size_t>({1, 1, 3});
  if (!points.geographic && random.below(5) == 0) {
    model.anisotropy = {random.pick({0.3, 4.0}), 30};
  } else if (!model.radius && random.below(6) == 0) {
    model.ellipse = {3 * length, length, 45};
  } else if (model.neighbors > 0 && random.below(3) == 0) {
    model.max_gap = length;
  }
  if (model.neighbors > 1 && model.power < 4 && random.below(2) == 0) model.fit = Fit::plane;
  if (model.neighbors > 1 && model.fit == Fit::mean && seed > 200 && random.below(2) == 0)
    model.sectors = random.pick<std::size_t>({3, 4, 8});
  if (!model.max_gap && random.below(4) == 0) {
    const double x = area.west + 1.3 * cell;
    const double y = area.north - 3.2 * cell;
    model.barriers = {
        {{x, x + 2.9 * cell, x + 0.7 * cell, x}, {y, y + 0.4 * cell, y + 2.9 * cell, y}}};
  }
  series.scene.tolerance = model.power < 4 ? random.pick({1e-5, 1e-10}) : 1e-5;
  series.leave_out = each_index(points.size());
  return series;
}

/// By the series' own method, whatever the planner would choose. Nothing where it refuses.
std::optional<std::vector<double>> in_one_pass(const Scene& scene, const Targets& targets) {
  const Interpolator surface(scene.points, scene.model, {.tolerance = scene.tolerance});
  Task task = series::task_for(surface, targets);
  task.memory = scene.memory / 2;
  const MethodEntry& method =
      task.sums_all_points() ? series::product_method : series::selecting_method;
  if (undeclared(task.model, method.options, {"max-gap"}) ||
      !method.offer(task, {}).refusal.empty())
    return std::nullopt;
  std::vector values(targets.size() * scene.points.bands.size(), std::nan(""));
  method.prepare(task, {})->evaluate(targets.whole(),
                                     {std::span(values), targets.whole(), task.sources.bands()});
  return values;
}

TEST_CASE("every band of a series with gaps equals that band gridded alone") {
  std::size_t taken = 0;
  for (std::uint64_t seed = 1; seed <= 120; ++seed) {
    CAPTURE(seed);
    RandomSeries series = random_series(seed, 19);
    Scene& scene = series.scene;
    // Room for one block of bands at a time.
    if (seed % 4 == 0) scene.memory = 4 * scene.points.size() * 3 * series::block_bands * 8;
    const Targets targets =
        seed % 5 < 3 ? targets_for(scene, series.grid) : targets_for(scene, series.stations());
    if (!in_one_pass(scene, targets)) continue;
    ++taken;
    const std::vector<double> exact = exact_values(scene, targets);
    for_each_vector_kind([&](const char* kind) {
      CAPTURE(kind);
      CHECK(share_of_promise(scene, in_one_pass(scene, targets).value(), exact, &targets) <= 1);
    });
  }
  CHECK(taken > 100);
}

TEST_CASE(
    "a band whose nearest stations are all silent takes farther ones, and breaks their ties") {
  Random random(2);
  const Grid grid = utm_grid(19, 11, {10, 10});
  Scene scene{points_of({})};
  // The stations lie on every other cell, so most of their distances tie.
  for (std::size_t i = 0; i < 60; ++i) add(scene.points, cell_centre(grid, i % 10 * 2, i / 10 * 2));
  for (int band = 0; band < 16; ++band) add_band(scene.points, random, 0.05);
  for (std::size_t i = 0; i < 60; ++i) {
    if (i % 10 < 4) scene.points.bands[3].values[i] = std::nan("");
  }
  scene.model.neighbors = GENERATE(1, 3, 6);
  scene.model.fit = GENERATE(Fit::mean, Fit::plane);
  const std::vector<std::size_t> itself = each_index(60);
  for (const Targets& targets :
       {targets_for(scene, grid),
        targets_for(scene, Places{scene.points.x, scene.points.y, itself})}) {
    const std::vector<double> exact = exact_values(scene, targets);
    CHECK(share_of_promise(scene, in_one_pass(scene, targets).value(), exact, &targets) <= 1);
  }
}

TEST_CASE("the engine takes a series in one pass, and reads any window of it") {
  Random random(1);
  const Grid grid = utm_grid(12, 9);
  Scene scene{scattered(random, 40, grid.extent())};
  for (int band = 0; band < 40; ++band) add_band(scene.points, random, 0.2);
  // One band has no value at all, and another the same one wherever it has any.
  std::ranges::fill(scene.points.bands[2].values, std::nan(""));
  for (double& value : scene.points.bands[5].values) value = 0 * value + 7;
  scene.model.neighbors = GENERATE(0, 5);
  if (scene.model.neighbors > 0) scene.model.max_gap = 1.5 * grid.cell().width;
  scene.tile = {5, 4};
  const Targets targets = targets_for(scene, grid);
  const auto tasks_under = [&](const Engine& engine) {
    return plan_tasks(Interpolator(scene.points, scene.model, engine), targets, {}, false).size();
  };
  CHECK(tasks_under({.device = "auto"}) == 1);
  CHECK(tasks_under({.device = "cpu"}) > 30);
  check_promise(scene, targets, {Way{}});

  scene.model.statistics = {Statistic::count};
  CHECK(tasks_under({.device = "auto"}) > 30);
}

TEST_CASE("kept weights give what gridding the new values afresh does") {
  for (std::uint64_t seed = 201; seed <= 320; ++seed) {
    CAPTURE(seed);
    const RandomSeries series = random_series(seed, seed % 8 == 0 ? 30 : 5);
    const Scene& scene = series.scene;
    if (!Selection(scene.model).is_local()) continue;
    const Interpolator surface(scene.points, scene.model, {.tolerance = scene.tolerance});
    const bool on_grid = seed % 5 < 3;
    const KeptWeights kept =
        on_grid ? KeptWeights(surface, series.grid) : KeptWeights(surface, series.stations());
    const Targets targets =
        on_grid ? targets_for(scene, series.grid) : targets_for(scene, series.stations());
    std::vector<double> values;
    for (const Band& band : scene.points.bands)
      values.insert(values.end(), band.values.begin(), band.values.end());
    const std::vector<double> exact = exact_values(scene, targets);
    std::vector<double> results(exact.size());
    kept.apply(values, results);
    CHECK(share_of_promise(scene, results, exact, &targets) <= 1);

    // The first band has no gaps.
    const auto matrix = kept.matrix();
    const Eigen::VectorXd product =
        matrix * Eigen::Map<Eigen::VectorXd>(values.data(), matrix.cols());
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;
    for (std::size_t i = 0; i < kept.points(); ++i) {
      if (!has_weight(scene.points, i)) continue;
      lowest = std::min(lowest, values[i]);
      highest = std::max(highest, values[i]);
    }
    for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
      const double expected = exact[static_cast<std::size_t>(row)];
      REQUIRE((matrix.row(row).nonZeros() == 0) == std::isnan(expected));
      if (std::isnan(expected)) continue;
      REQUIRE(std::abs(std::clamp(product[row], lowest, highest) - expected) <= scene.tolerance);
    }
  }
}

TEST_CASE("the next nearest point takes the place of a missing one in kept weights") {
  const std::vector<double> zero = {0};
  const KeptWeights kept(
      Interpolator(points_of({{1, 0, 0}, {0, 2, 0}, {-4, 0, 0}}), {.neighbors = 2}),
      Places{zero, zero});
  CHECK(kept.matrix().nonZeros() == 2);
  CHECK(kept.matrix().coeff(0, 1) == 0.2);
  std::vector<double> result(1);
  kept.apply(std::vector{std::nan(""), 10.0, 60.0}, result);
  CHECK(std::abs(result[0] - 20) < 1e-12);

  CHECK_THROWS_AS(kept.apply(std::vector{1.0, 2.0}, result), InputError);
  CHECK_THROWS_AS(kept.apply(std::vector{1.0, 2.0, HUGE_VAL}, result), InputError);
  CHECK_THROWS_AS(kept.apply(std::vector<double>(6), result), UsageError);
}

TEST_CASE("weights are kept only for local models that they can describe") {
  const PointSet points = points_of({{1, 0, 0}, {0, 2, 0}});
  for (const Model& model : {Model{}, Model{.neighbors = 4, .statistics = {Statistic::count}}})
    CHECK_THROWS_AS(KeptWeights(Interpolator(points, model), utm_grid(2, 2)), UsageError);
}

}  // namespace
}  // namespace idwgrid::test
