// Points, targets, model, tolerance, method, memory and tile size, all drawn together.
//
// A device compiles kernels for each kind of job, which takes far longer than the job. So what
// shapes a kernel is drawn from `kind`, which many jobs may share, and the rest from `random`.
#include <algorithm>
#include <cmath>

#include "catch.hpp"
#include "model/names.hpp"
#include "model/variogram.hpp"
#include "support/scenes.hpp"
#include "support/vectors.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

Grid draw_grid(Random& random, bool is_sphere) {
  const GridSize size = {1 + random.below(random.pick({4U, 70U})), 1 + random.below(60)};
  if (is_sphere && random.below(3) == 0) {
    return {random.pick({-180.0, 0.0, 17.3}), 90, {random.pick({10.0, 12.0}), 10}, {36, 18}};
  }
  if (is_sphere) {
    const double cell = random.pick({1e-6, 0.01, 1.5});
    return {random.pick({-20.0, 179.9, 300.0}),
            random.pick({90.0, 45.0, 0.0}),
            {cell * random.pick({1, 3}), cell},
            size};
  }
  const double cell = random.pick({1.0, 0.1, std::pow(10, random.between(-3, 4))});
  return {random.pick({0.0, 500000.0}),
          random.pick({0.0, 5400000.0}),
          {cell, cell * random.pick({1.0, 1.0, 0.3, 8.0})},
          size};
}

Window draw_part(Random& random, const Grid& grid) {
  if (random.below(3) > 0) return grid.whole();
  const std::size_t column = random.below(grid.columns());
  const std::size_t row = random.below(grid.rows());
  return {column, row, 1 + random.below(grid.columns() - column),
          1 + random.below(grid.rows() - row)};
}

/// Tame, lognormal, mostly 0, or with a few that dwarf the rest.
void draw_tails(Random& kind, Random& random, std::vector<double>& values) {
  const int tails = kind.pick({0, 0, 1, 2, 3, 3});
  const double digits = kind.pick({6, 12, 20, 38, 150});
  for (double& z : values) {
    if (tails == 1)
      z *= std::exp(random.between(-8, 8) + random.between(-8, 8) + random.between(-8, 8));
    if (tails == 2 && random.below(20) > 0) z = 0;
    if (tails == 3) z += 0.005;
  }
  for (int count = tails == 3 ? random.pick({1, 1, 3}) : 0; count > 0; --count) {
    values[random.below(values.size())] = random.pick({1, 1, -1}) * std::pow(10, digits);
  }
}

PointSet draw_points(Random& kind, Random& random, const Grid& grid, bool is_sphere) {
  PointSet points = survey(random, 1 + random.below(random.pick({10U, 400U})), grid);
  if (random.below(4) == 0) {
    // On the cells' centres and edges, where ties are.
    const Bounds extent = grid.extent();
    const auto snapped = [](double at, double from, double step) {
      return from + step * std::round((at - from) / step);
    };
    for (double& x : points.x) x = snapped(x, extent.west, 1.5 * grid.cell().width);
    for (double& y : points.y) y = snapped(y, extent.north, 1.5 * grid.cell().height);
  }
  points.geographic = is_sphere;
  for (double& y : points.y) y = is_sphere ? std::clamp(y, -90.0, 90.0) : y;
  for (int more = kind.pick({0, 0, 0, 1, 4}); more > 0; --more)
    add_band(points, random, kind.pick({0.0, 0.0, 0.5}));
  const double digits = kind.pick({0, 0, 0, 2, 30});
  while (digits > 0 && points.weights.size() < points.size()) {
    points.weights.push_back(std::pow(10, random.between(-digits, digits)));
  }
  return points;
}

Model draw_model(Random& kind, Random& random, const Grid& grid, bool is_sphere, bool is_local,
                 bool is_plane) {
  const double cell = grid.cell().height * (is_sphere ? 111e3 : 1);
  Model model = {.power = kind.pick({2.0, 2.0, 0.0, 1.0, 3.0, 40.0, random.between(0, 16)}),
                 .smoothing = random.pick({0.0, 0.0, 0.0, 1e-6 * cell, 3 * cell})};
  if (!is_sphere && kind.below(4) == 0)
    model.anisotropy = {random.pick({0.2, 3.0, 50.0}), random.between(-180, 180)};
  if (random.below(6) == 0) model.max_gap = 5 * cell;
  if (!is_local) return model;

  model.neighbors = kind.pick({0U, 1U, 12U, 12U, 70U});
  const int area = kind.pick({0, 0, 1, 2});
  if (area == 1) model.radius = cell * random.pick({1.5, 7.5, 200.0});
  if (area == 2)
    model.ellipse = {12 * cell, cell * random.pick({3, 12}), random.pick({0.0, 90.0, 17.0})};
  if (random.below(6) == 0) {
    model.sectors = random.pick({2U, 4U, 7U});
    model.per_sector = 2;
  }
  model.min_points = std::min<std::size_t>(random.pick({1U, 1U, 3U}), Selection(model).limit());
  if (is_plane) {
    model.fit = Fit::plane;
    model.sectors = model.per_sector = 0;
  }
  for (int lines = random.pick({0, 0, is_sphere ? 2 : 0, 3}); lines > 0; --lines) {
    Line& line = model.barriers.emplace_back();
    for (int vertex = 0; vertex < 4; ++vertex) {
      const Point at = cell_centre(grid, random.below(grid.columns()), random.below(grid.rows()));
      line.x.push_back(at.x);
      line.y.push_back(at.y);
    }
    const Line closing = {{line.x.front(), line.x.back()}, {line.y.front(), line.y.back()}};
    if (random.below(3) > 0) model.barriers.push_back(closing);
  }
  return model;
}

/// False where the processor refuses the job.
bool check_random_job(std::uint64_t kind_seed, std::uint64_t seed, const Processor& processor) {
  CAPTURE(kind_seed, seed);
  Random kind(~kind_seed);
  Random random(seed);
  const bool is_sphere = kind.below(5) == 0;
  const Method method = kind.pick({Method::weights, Method::direct, Method::tree, Method::tree,
                                   Method::neighbors, Method::neighbors, Method::neighbors});
  const Grid grid = draw_grid(random, is_sphere);
  Scene scene = {
      draw_points(kind, random, grid, is_sphere),
      draw_model(kind, random, grid, is_sphere, method == Method::neighbors, kind_seed % 3 == 2),
      kind.pick({random.pick({1e-2, 1e-5, 1e-5}), 1e-5, 1e-5, 1e-9}),
      std::size_t{random.pick({16U, 1024U})} << 20U,
      {random.pick({13U, 32U, 256U, 1000U}), random.pick({7U, 32U, 256U})}};
  const auto itself = each_index(scene.points.size());
  const bool on_grid = kind.below(4) > 0;
  for (Band& band : scene.points.bands) draw_tails(kind, random, band.values);
  if (on_grid && random.below(5) == 0) {
    using enum Statistic;
    scene.model.statistics = {count, nearest, mean_distance, min, max, stddev};
  }
  const Targets targets =
      on_grid ? Targets(grid, draw_part(random, grid), Metric(scene.model, scene.points))
              : targets_for(scene, Places{scene.points.x, scene.points.y, itself});
  std::vector<double> values;
  try {
    values = compute(scene, targets, {method, processor}).values;
  } catch (const DeviceError& error) {
    if (std::string(error.what()).find("method can't run on") == std::string::npos) throw;
    return false;
  }
  CAPTURE(name_of(method), is_sphere, scene.model.power, scene.tolerance);
  CHECK(share_of_promise(scene, values, exact_values(scene, targets), &targets) <= 1);
  return true;
}

/// Kriging, or another fit with its errors, under a fitted variogram or a drawn one.
void check_random_kriging(std::uint64_t kind_seed, std::uint64_t seed, const Processor& processor) {
  CAPTURE(kind_seed, seed);
  Random kind(~kind_seed);
  Random random(seed);
  const bool is_sphere = random.below(5) == 0;
  const Grid grid = draw_grid(random, is_sphere);
  Scene scene = {draw_points(random, random, grid, is_sphere),
                 {.fit = Fit::kriging},
                 kind.pick({1e-5, 1e-5, 1e-9}),
                 std::size_t{random.pick({16U, 1024U})} << 20U,
                 {random.pick({13U, 1000U}), random.pick({7U, 256U})}};
  Model& model = scene.model;
  for (Band& band : scene.points.bands) {
    for (std::size_t i = 0; seed % 2 == 0 && i < scene.points.size(); ++i) {
      band.values[i] =
          1e-4 * band.values[i] + std::sin(scene.points.x[i] / grid.cell().width / 9) *
                                      std::cos(scene.points.y[i] / grid.cell().height / 7);
    }
    draw_tails(random, random, band.values);
  }
  const double cell = grid.cell().height * (is_sphere ? 111e3 : 1);
  if (random.below(3) > 0) {
    model.variograms = {{random.pick({0.05, 1.0, 1.96, random.between(0.05, 1.96)}),
                         random.pick({0.0, cell, 30 * cell}), random.pick({0.0, 1e-3, 1.0}), cell}};
    model.variograms[0].limit =
        kind.pick({0.0, 1e-3, 0.1}) * std::abs(scene.points.bands[0].values[0]);
    if (!std::isfinite(model.variograms[0].limit)) model.variograms[0].limit = 0;
  }
  if (!is_sphere && random.below(4) == 0)
    model.anisotropy = {random.pick({0.2, 3.0}), random.between(-180, 180)};
  if (random.below(6) == 0) model.max_gap = 5 * cell;
  if (kind.below(2) == 0) model.statistics = {Statistic::error};
  const bool on_grid = random.below(4) > 0;
  if (on_grid && random.below(6) == 0 && !is_sphere) model.statistics.push_back(Statistic::nearest);
  const bool is_mean = !processor && error_part_of(model) > 0 && on_grid && random.below(4) == 0;
  if (is_mean) model.fit = Fit::mean;

  // The reference solves four systems for each place, so a few of them will do.
  const std::size_t count = std::min<std::size_t>(scene.points.size(), 40);
  const auto itself = each_index(count);
  const Places places = {std::span(scene.points.x).first(count),
                         std::span(scene.points.y).first(count),
                         std::span(itself).first(random.pick({std::size_t{0}, count}))};
  Window part = draw_part(random, grid);
  part.columns = std::min<std::size_t>(part.columns, 20);
  part.rows = std::min<std::size_t>(part.rows, 10);
  const Targets targets =
      on_grid ? Targets(grid, part, Metric(model, scene.points)) : targets_for(scene, places);
  CAPTURE(is_sphere, on_grid, is_mean, scene.points.size(), text_of(model.variograms));
  check_promise(scene, targets, {{Method::automatic, processor}});
}

/// Checks `count` jobs of the first kind from `kind` on that the device takes.
void check_jobs_on_device(std::uint64_t kind, std::size_t count,
                          const opencl::Device& device = first_device()) {
  std::size_t taken = 0;
  for (std::uint64_t tried = 0; taken < count; ++tried) {
    REQUIRE(tried < 10 * count + 100);
    if (taken == 0 && tried % 10 == 9) kind += 1U << 20U;
    taken += check_random_job(kind, (kind << 16U) + tried, device) ? 1 : 0;
  }
}

TEST_CASE("random jobs keep the promise on the host, with each kind of vector") {
  std::uint64_t seed = 0;
  for_each_vector_kind([&](const std::string& vectors) {
    CAPTURE(vectors);
    for (const std::uint64_t last = seed + (seed == 0 ? 400 : 150); seed < last; ++seed)
      CHECK(check_random_job(seed, seed, {}));
  });
}

TEST_CASE("random kriging keeps the promise on the host, with each kind of vector") {
  std::uint64_t seed = 0;
  for_each_vector_kind([&](const std::string& vectors) {
    CAPTURE(vectors);
    for (const std::uint64_t last = seed + 20; seed < last; ++seed)
      check_random_kriging(seed, seed, {});
  });
}

TEST_CASE("random kriging keeps the promise on a device") {
  // These kinds are without errors and with them.
  const std::uint64_t kind = GENERATE(1, 2);
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    check_random_kriging(kind, 100 * kind + seed, first_device());
}

TEST_CASE("500 random kriging jobs keep the promise", "[.long]") {
  for (std::uint64_t job = 0; job < 500; ++job) {
    const std::uint64_t seed = std::uint64_t{Catch::rngSeed()} * 1000 + job;
    check_random_kriging(seed, seed, job % 2 == 0 ? Processor() : device_or_host());
  }
}

TEST_CASE("a plane whose neighbours all tie with the first beyond takes the mean's own selection") {
  CHECK(check_random_job(98, 6423303, {}));
  CHECK(check_random_job(125, 8192212, {}));
}

TEST_CASE("random jobs keep the promise on a device") {
  // These kinds are the tree, a radius, and stored weights.
  check_jobs_on_device(GENERATE(4, 33, 25), 30);
}

TEST_CASE("a plane keeps the promise where a large value's taper rounds to 0") {
  const opencl::Device device = as_gpu();
  CHECK(check_random_job(23, 1507381, device));
}

TEST_CASE("a plane keeps the promise where a point on the taper's edge sets the slope") {
  const std::uint64_t seed = GENERATE(88091, 112748, 184643);
  CHECK(check_random_job(seed, seed, GENERATE(false, true) ? device_or_host() : Processor()));
}

TEST_CASE("250 random jobs of one kind keep the promise on a device", "[.long]") {
  check_jobs_on_device(Catch::rngSeed(), 250);
}

TEST_CASE("250 random jobs of one kind keep the promise in a GPU's shapes", "[.long]") {
  check_jobs_on_device(Catch::rngSeed(), 250, as_gpu());
}

TEST_CASE("1000 random jobs keep the promise on the host", "[.long]") {
  for_each_vector_kind([](const std::string& vectors) {
    CAPTURE(vectors);
    for (std::uint64_t job = 0; job < 1000; ++job) {
      const std::uint64_t seed = std::uint64_t{Catch::rngSeed()} * 1000 + job;
      CHECK(check_random_job(seed, seed, {}));
    }
  });
}

}  // namespace
}  // namespace idwgrid::test
