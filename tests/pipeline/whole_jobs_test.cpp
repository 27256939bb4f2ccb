// Whole jobs that draw their stages, bands, lines and model together. In tiles of a few hundred
// points and in memory, they must give what the definitions give through the reference.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <numbers>

#include "catch.hpp"
#include "pipeline/pipeline.hpp"
#include "support/scenes.hpp"

namespace idwgrid::test {
namespace {

/// The seeds from here on draw kriging, errors and chances of exceeding.
constexpr int plain_jobs = 35;

struct WholeJob {
  Grid grid;
  PointSet points;
  Model model;
  Stages stages;

  /// A slope with ripples, and without a value in one corner.
  [[nodiscard]] std::vector<double> covariate(std::span<const double> x,
                                              std::span<const double> y) const {
    std::vector<double> heights;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double east = std::remainder(x[i] - grid.extent().west, 360);
      const double south = grid.extent().north - y[i];
      heights.push_back(east + south < 0.3 ? std::nan("") : east + std::sin(3 * south));
    }
    return heights;
  }
};

/// With a void that is wider than a tile, a tight cluster, repeats, and now and then weights.
PointSet uneven_survey(Random& random, const Grid& grid) {
  const Bounds area = grid.extent();
  PointSet even = scattered(random, 3500, area);
  const Position spot = {random.between(area.west, area.east), area.north - 0.4};
  scatter(even, random, 900, {spot.x, spot.y, spot.x + 1e-3, spot.y + 1e-3});
  const Position lake = {random.between(area.west, area.east), centre_of(area).y - 0.5};
  const bool has_weights = random.below(3) == 0;
  PointSet points;
  for (std::size_t i = 0; i < even.size(); ++i) {
    if (std::sqrt(squared_distance(lake, {even.x[i], even.y[i]})) < 1) continue;
    append_point(points, even, i % 9 == 1 ? i - 1 : i);
    points.bands[0].values.back() = even.bands[0].values[i];
    if (has_weights) points.weights.push_back(random.pick({0.0, 0.5, 1.0, 3.0}));
  }
  return points;
}

WholeJob drawn_job(std::uint64_t seed) {
  Random random(seed);
  const bool on_sphere = seed % 3 == 2;
  // On the sphere it lies across 180 degrees, and the points are written from -180 to 180.
  WholeJob job{Grid(on_sphere ? 178 : 5000, on_sphere ? 62 : 9000, {0.3, 0.3}, {17, 13})};
  const Bounds area = job.grid.extent();
  PointSet& points = job.points = uneven_survey(random, job.grid);
  points.geographic = on_sphere;
  for (double& x : points.x) x -= on_sphere && x > 180 ? 360 : 0;
  if (random.below(2) == 0) add_band(points, random, random.pick({0.3, 0.995}));

  Stages& stages = job.stages;
  stages.transform = std::array{Transform::none, Transform::log, Transform::rain, Transform::none,
                                Transform::bearing}[seed % 5];
  const bool is_bearing = stages.transform == Transform::bearing;
  for (Band& band : points.bands) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      double& z = band.values[i];
      z = std::fmod(std::abs(z), 1) + std::sin(2 * points.y[i]);
      if (stages.transform == Transform::log) z = std::exp(z);
      if (stages.transform == Transform::rain || seed % 5 == 3) z = std::max(z, 0.0);
      if (is_bearing) z = std::fmod(340 + 30 * z, 360);
    }
  }
  if (random.below(3) == 0) stages.thin = random.pick({0.02, 0.3});
  if (!is_bearing && random.below(2) == 0) {
    stages.covariate = "height";
    if (random.below(2) == 0) stages.gradients = {0.4};
  }
  if (!is_bearing && random.below(4) == 0) stages.clamp = {0.2, 1.1};

  const double unit = on_sphere ? 1e5 : 1;
  const double power = random.pick({1.0, 2.0, 3.5});
  const std::vector<Model> models = {
      {.power = power},
      {.power = power, .neighbors = 1 + random.below(12)},
      {.power = power, .radius = 0.3 * unit, .min_points = 2, .statistics = {Statistic::count}},
      {.neighbors = 8, .fit = Fit::plane},
      {.power = 30, .max_gap = 0.5 * unit},
      {.neighbors = 8, .radius = 0.6 * unit, .sectors = 4},
      {.neighbors = 5, .statistics = {Statistic::nearest}},
  };
  const std::vector<Model> with_errors = {
      {.fit = Fit::kriging},
      {.statistics = {Statistic::nearest, Statistic::error}, .fit = Fit::kriging},
      {.neighbors = 6, .statistics = {Statistic::error, Statistic::count}},
      {.max_gap = 0.5 * unit, .fit = Fit::kriging},
  };
  const bool has_variogram = seed >= plain_jobs;
  job.model = has_variogram ? with_errors[seed % with_errors.size()] : models[seed % models.size()];
  if (has_variogram && !is_bearing && seed % 4 >= 2) stages.exceed = 0.7;
  // Fitting takes most of such a job's time.
  if (has_variogram && seed % 3 != 0)
    job.model.variograms = {{1.3, 0.05 * unit, random.pick({0.01, 0.5}), 0.1 * unit}};
  if (!on_sphere && random.below(4) == 0) job.model.anisotropy = {1.3, 30};
  if (stages.transform <= Transform::log && !stages.has_covariate() && seed % 2 == 0)
    job.model.fixed = {{{{{area.west, area.east}, {area.south + 1, area.south + 2}}}, 0.5}};
  return job;
}

PointSource source_of(const PointSet& points, std::size_t room) {
  constexpr std::size_t batch_rows = 700;
  const auto batch = [points](std::size_t index) {
    PointSet rows;
    for (std::size_t i = index * batch_rows; i < points.size() && rows.size() < batch_rows; ++i)
      append_point(rows, points, i);
    return rows;
  };
  PointSource source{std::filesystem::temp_directory_path() / "out.tif", room,
                     points.size() / batch_rows + 1, batch, points.size()};
  source.survey({});
  return source;
}

double median_by_sorting(std::vector<double> numbers) {
  std::erase_if(numbers, [](double number) { return std::isnan(number); });
  if (numbers.empty()) return std::nan("");
  std::ranges::sort(numbers);
  return (numbers[(numbers.size() - 1) / 2] + numbers[numbers.size() / 2]) / 2;
}

/// The medians of each square. Bearings here all lie within a quarter turn of 0.
PointSet thinned_by_definition(const PointSet& points, const Stages& stages) {
  std::map<std::pair<double, double>, PointSet> squares;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto lacks = [&](const Band& band) { return std::isnan(band.values[i]); };
    if ((!points.weights.empty() && points.weights[i] == 0) ||
        std::ranges::all_of(points.bands, lacks))
      continue;
    append_point(
        squares[{std::floor(points.x[i] / stages.thin), std::floor(points.y[i] / stages.thin)}],
        points, i);
  }
  PointSet thinned{.bands = std::vector<Band>(points.bands.size()),
                   .geographic = points.geographic};
  for (auto& [square, own] : squares) {
    thinned.x.push_back(median_by_sorting(own.x));
    thinned.y.push_back(median_by_sorting(own.y));
    if (!own.weights.empty()) thinned.weights.push_back(median_by_sorting(own.weights));
    for (std::size_t band = 0; band < own.bands.size(); ++band) {
      for (double& z : own.bands[band].values)
        z = stages.transform == Transform::bearing ? std::remainder(z, 360) : z;
      thinned.bands[band].values.push_back(median_by_sorting(own.bands[band].values));
    }
  }
  return thinned;
}

/// One band's value at each place, as the manual defines the stages, with what `fitted` has fitted.
std::vector<double> by_definition(const WholeJob& job, std::size_t band, const Pipeline& fitted,
                                  const PointSet& places) {
  const Stages& stages = job.stages;
  const double gradient = stages.has_covariate() ? fitted.stages().gradients[band] : 0;
  const std::size_t bands = job.points.bands.size();
  const PointSet all = stages.has_covariate()
                           ? with_covariate(job.points, job.covariate(job.points.x, job.points.y))
                           : job.points;
  const PointSet points = stages.thin > 0 ? thinned_by_definition(all, stages) : all;
  const bool is_log = stages.transform == Transform::log;
  const auto idw = [&](double (*change)(double), double slope, std::size_t set = 0) {
    PointSet own = points;
    own.bands = {points.bands[band]};
    for (std::size_t i = 0; i < own.size(); ++i) {
      double& z = own.bands[0].values[i];
      if (!std::isnan(z))
        z = change(z) - (slope == 0 ? 0 : slope * points.bands[bands + band].values[i]);
    }
    Model model = job.model;
    model.statistics = {};
    model.variograms = fitted.variograms();
    model = model_of_band(model,
                          (set * bands + band) % std::max<std::size_t>(model.variograms.size(), 1));
    for (Fixed& fixed : model.fixed) fixed.value = change(fixed.value);
    return Interpolator(own, model, {.method = Method::reference}).at({places.x, places.y});
  };
  constexpr double degree = std::numbers::pi / 180;
  const std::vector<double> heights = job.covariate(places.x, places.y);
  const bool is_rain = stages.transform == Transform::rain;
  std::vector<double> values = idw(
      is_log    ? +[](double z) { return std::log(z); }
      : is_rain ? +[](double z) { return z > 0 ? z : std::nan(""); }
                : +[](double z) { return z; },
      gradient);
  if (stages.transform == Transform::bearing) {
    const std::vector<double> east = idw([](double z) { return std::cos(z * degree); }, 0);
    values = idw([](double z) { return std::sin(z * degree); }, 0, 1);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = std::atan2(values[i], east[i]) / degree;
    return values;
  }
  const std::vector<double> wet =
      is_rain ? idw([](double z) { return z > 0 ? 1.0 : 0.0; }, 0, 1) : values;
  const std::vector<double> plain = is_rain ? idw([](double z) { return z; }, 0, 2) : values;
  const PointSummary readings = summaries_of(job.points)[band];
  const bool has_floor = readings.negatives == 0 && readings.zeros > 1;
  const Clamp limits = stages.clamp.value_or(has_floor ? Clamp{0} : Clamp{});
  for (std::size_t i = 0; i < values.size(); ++i) {
    double& z = values[i];
    const double height = stages.has_covariate() ? heights[i] : 0;
    z = is_log ? std::exp(z + gradient * height) : z + gradient * height;
    if (is_rain) {
      if (std::isnan(z)) z = plain[i] / wet[i];
      z = (wet[i] < 0.5 - 1e-9 ? 0 : std::max(z, 0.0)) + 0 * (height + wet[i]);
    }
    if (!std::isnan(z)) z = std::clamp(z, limits.lowest, limits.highest);
  }
  return values;
}

void require_close(std::span<const double> found, std::span<const double> wanted,
                   Transform transform) {
  REQUIRE(found.size() == wanted.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (std::isnan(found[i]) && std::isnan(wanted[i])) continue;
    CAPTURE(i, found[i], wanted[i]);
    REQUIRE(std::abs(difference(found[i], wanted[i], transform)) <= 1e-6);
  }
}

PointSet centres_of_cells(const Grid& grid) {
  PointSet centres = points_of({});
  for (std::size_t cell = 0; cell < grid.whole().cells(); ++cell)
    add(centres, cell_centre(grid, cell % grid.columns(), cell / grid.columns()));
  return centres;
}

const Engine closely_on_host{.tolerance = 1e-9, .device = "host"};

}  // namespace

TEST_CASE("a whole job gives the same in tiles, in memory and by the reference") {
  const std::uint64_t seed = GENERATE(range(0, plain_jobs + 8));
  CAPTURE(seed);
  const WholeJob job = drawn_job(seed);
  const CovariateAt covariate = std::bind_front(&WholeJob::covariate, &job);
  const Interpolator readings(job.points, job.model, closely_on_host);
  const std::vector<double> in_memory = interpolate(readings, job.stages, job.grid, covariate);

  const PointSource source = source_of(
      job.stages.has_covariate() ? with_covariate(job.points, covariate(job.points.x, job.points.y))
                                 : job.points,
      2000);
  const Pipeline stored(readings, source, job.stages, {});
  Pipeline tiled = stored;
  Verifier verifier = tiled.verifier(job.grid, spread_sample(job.grid.whole().cells(), 6));
  tiled.divide(job.grid, {});
  // Thinning may leave few enough for memory. At a steep power, so small a sample can't rule out
  // any point.
  CHECK((tiled.is_in_tiles() || job.stages.thin == 0.3 || job.model.power == 30));
  const auto capture = [&]<typename Cell>(const Window& window, std::span<Cell> cells) {
    verifier.capture<Cell>(window, cells);
  };
  std::vector<double> in_tiles(in_memory.size());
  tiled.restored(followed_by(tiled.on(job.grid).source, capture), covariate)
      .read(job.grid.whole(), std::span(in_tiles), {});
  require_close(in_tiles, in_memory, job.stages.transform);
  CHECK(verifier.worst_error({}) <= 1e-9);

  const PointSet centres = centres_of_cells(job.grid);
  for (std::size_t band = 0; band < job.points.bands.size(); ++band) {
    CAPTURE(band);
    require_close(std::span(in_memory).subspan(band * centres.size(), centres.size()),
                  by_definition(job, band, tiled, centres), job.stages.transform);
  }

  Random random(seed);
  const PointSet places = scattered(random, 30, job.grid.extent());
  tiled = stored;
  tiled.divide(places.bounds(), {});
  Plan plan;
  // With variograms, the reference also answers for the errors and the chances.
  Model fitted = job.model;
  fitted.variograms = stored.variograms();
  const Interpolator exact = readings.with(fitted, {.method = Method::reference});
  require_close(tiled.at({places.x, places.y}, covariate(places.x, places.y), plan, {}),
                interpolate(seed < plain_jobs ? readings : exact, stored.stages(),
                            Places{places.x, places.y}, covariate),
                job.stages.transform);
}

TEST_CASE("bands in tiles give the same cells through windows of any size") {
  Random random(4);
  const Grid grid(5000, 9000, {0.01, 0.01}, {290, 270});
  PointSet points = scattered(random, 3000, grid.extent());
  points.bands.push_back({"empty", std::vector(points.size(), std::nan(""))});
  add_band(points, random, 0.5);
  const Interpolator readings(points, {.neighbors = 2, .statistics = {Statistic::count}},
                              closely_on_host);
  Pipeline tiled(readings, source_of(points, 2000), {}, {});
  tiled.divide(grid, {});
  REQUIRE(tiled.is_in_tiles());
  const CellSource source = tiled.on(grid).source;
  std::vector<double> cells(grid.whole().cells() * source.band_names.size());
  // The small ones are read from squares on disk, and some lie across four of those.
  const GridSize size = GENERATE(GridSize{48, 40}, GridSize{290, 7}, GridSize{200, 150});
  for_each_piece(grid.whole(), size, [&](const Window& window) {
    std::vector<double> own(window.cells() * source.band_names.size());
    source.read(window, std::span(own), {});
    paste<double>(window, own, grid.whole(), cells);
  });
  const auto is_close = [](double one, double other) {
    return std::isnan(one) ? std::isnan(other) : std::abs(one - other) <= 1e-6;
  };
  CHECK(std::ranges::equal(cells, readings.on(grid).read(), is_close));
}

TEST_CASE("verifying from disk notices a cell that is off by twice the tolerance") {
  const WholeJob job = drawn_job(GENERATE(0, 15));
  const Interpolator readings(job.points, job.model, {.device = "host"});
  std::vector<double> cells = readings.with(job.model, closely_on_host).on(job.grid).read();
  const PointSource source = source_of(job.points, 1400);
  cells[40] += 2e-5 * (source.summaries[0].highest - source.summaries[0].lowest);
  Verifier verifier = Pipeline(readings, source, {}, {}).verifier(job.grid, {40});
  verifier.capture<double>(job.grid.whole(), cells);
  CHECK_THROWS_WITH(verifier.worst_error({}), mentions("verification failed"));
}

TEST_CASE("the sample for fitting is the same from all the points and from batches of them") {
  Random random(3);
  PointSet points = scattered(random, 6000, {0, 0, 100, 80});
  // So many bands that each may have 4,096 values. The last has too few to lose any.
  points.bands.resize(250, points.bands[0]);
  std::fill(points.bands.back().values.begin() + 9, points.bands.back().values.end(), std::nan(""));
  const std::vector<PointSummary> bands = summaries_of(points);
  PointSet whole = fitting_sample(points, bands);
  CHECK(summaries_of(whole).front().count == 4096);
  CHECK(summaries_of(whole).back().count == 9);

  PointSet joined;
  for (const std::uint32_t first : {1U, 0U}) {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t i = 0; i < points.size(); ++i) {
      if ((i % 6 == 0 ? 0 : 1) == first) rows.push_back(i);
    }
    append_points(joined, fitting_sample(rows_of(points, rows), bands));
  }
  joined = fitting_sample(joined, bands);
  std::ranges::sort(whole.x);
  std::ranges::sort(joined.x);
  CHECK(joined.x == whole.x);
}

TEST_CASE("a tile among tight clusters holds only the few of their points that a cell may take") {
  Random random(1);
  const Grid grid = utm_grid(40, 40, {1, 1});
  const Position middle = centre_of(grid.extent());
  const Model model = GENERATE(Model{}, Model{.neighbors = 12});
  PointSet cluster = points_of({});
  for (int i = 0; i < (model.neighbors > 0 ? 3 : 1); ++i) {
    const Position at = {middle.x + 7 * i, middle.y - 3 * i * i};
    scatter(cluster, random, model.neighbors > 0 ? 7000 : 20'000,
            {at.x, at.y, at.x + 0.003, at.y + 0.003});
  }
  const PointSource source = source_of(cluster, 2000);
  const TileJob job(model, {}, grid, source.summaries[0]);
  const std::vector<RasterTile> tiles = Tiler(job, source.samples[0], 1000).tiles(grid.whole());
  CHECK(tiles.size() < 30);
  std::size_t most = 0;
  job.cut(cluster, tiles,
          [&](std::size_t, const TilePiece& piece) { most = std::max(most, piece.points.size()); });
  CHECK(most > 0);
  CHECK(most < 2000);
}

}  // namespace idwgrid::test
