#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "catch.hpp"
#include "estimators/kriging/sites.hpp"
#include "model/point_summary.hpp"
#include "model/variogram.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

/// With so long a lag there is next to no smoothing, and the variogram is the distance itself.
const Variogram straight = {.exponent = 1, .lag = 1e-3};

Model kriging_with(std::vector<Variogram> variograms = {}) {
  return {
      .statistics = {Statistic::error}, .fit = Fit::kriging, .variograms = std::move(variograms)};
}

/// The values, and then the errors, in double precision.
std::vector<double> kriged_at(const PointSet& points, const Model& model,
                              const std::vector<double>& x, const std::vector<double>& y,
                              Method method = Method::automatic) {
  return Interpolator(points, model, {.tolerance = 0, .method = method, .device = "host"})
      .at({x, y});
}

double normal(Random& random) {
  return std::sqrt(-2 * std::log(random.between(1e-12, 1))) *
         std::cos(random.between(0, 2 * std::numbers::pi));
}

double hills(double x, double y) {
  return 10 * std::sin(x / 15) * std::cos(y / 20);
}

PointSet noisy_hills(Random& random, std::size_t count, double noise) {
  PointSet points = scattered(random, count, {0, 0, 100, 100});
  for (std::size_t i = 0; i < count; ++i)
    points.bands[0].values[i] = hills(points.x[i], points.y[i]) + noise * normal(random);
  return points;
}

double greatest_difference(std::span<const double> one, std::span<const double> other) {
  double greatest = 0;
  for (std::size_t i = 0; i < one.size(); ++i) {
    const double difference = std::abs(one[i] - other[i]);
    greatest = std::isnan(difference) ? HUGE_VAL : std::max(greatest, difference);
  }
  return greatest;
}

TEST_CASE("under a straight variogram, kriging along a line is a Brownian bridge") {
  const Method method = GENERATE(Method::reference, Method::automatic);
  // The steps' squares over twice their lengths are 2, 1, 4 and 1, and five sites leave two spare.
  const PointSet points = points_of({{0, 0, 0}, {1, 0, 2}, {3, 0, 4}, {5, 0, 0}, {13, 0, 4}});
  const std::vector<double> found =
      kriged_at(points, kriging_with({straight}), {2, 7, 20}, {0, 0, 0}, method);
  const double factor = (2.0 + 1 + 4 + 1) / 2;
  const std::vector<double> expected = {3,
                                        1,
                                        4,
                                        std::sqrt(factor * 2 * 1 * 1 / 2),
                                        std::sqrt(factor * 2 * 2 * 6 / 8),
                                        std::sqrt(factor * 2 * 7)};
  CHECK(greatest_difference(found, expected) < 1e-5);
}

TEST_CASE(
    "where the nugget is all, kriging gives the weighted mean, and repeats add their weights") {
  const Method method = GENERATE(Method::reference, Method::automatic);
  PointSet points = points_of({{0, 0, 1}, {1, 0, 2}, {0, 1, 6}, {0, 1, 10}});
  points.weights = {3, 1, 1, 3};
  const double value = kriged_at(points, kriging_with({{.nugget = 1e10}}), {0}, {0}, method)[0];
  CHECK(std::abs(value - (3 + 2 + 6 + 30) / 8.0) < 1e-6);
  points.weights[1] = 1e50;
  CHECK(std::abs(kriged_at(points, kriging_with({{.nugget = 1}}), {1}, {0}, method)[0] - 2) < 1e-6);
}

TEST_CASE("a cluster counts for little more than one point") {
  PointSet points = points_of({{100, 0, 0}});
  for (int i = 0; i < 30; ++i) add(points, {0.001 * i, 0.002 * (i % 3), 10});
  CHECK(std::abs(kriged_at(points, kriging_with({straight}), {50}, {30})[0] - 5) < 0.01);
}

TEST_CASE("few, constant, repeated and collinear points give a sensible map") {
  const std::vector<double> x = {0, 5, 40};
  const std::vector<double> y = {0, 3, -70};
  const std::vector<double> alone = kriged_at(points_of({{1, 2, 7}}), kriging_with(), x, y);
  CHECK(std::vector(alone.begin(), alone.begin() + 3) == std::vector<double>(3, 7));
  CHECK(std::isnan(alone[3]));

  const PointSet two = points_of({{0, 0, 1}, {0, 0, 3}, {10, 6, 4}});
  CHECK(greatest_difference(std::vector{2.0, 3.0}, kriged_at(two, kriging_with(), x, y)) < 1e-6);

  Random random(1);
  PointSet level = scattered(random, 200, {0, 0, 10, 10});
  std::ranges::fill(level.bands[0].values, 0.1);
  CHECK(kriged_at(level, kriging_with(), x, y) == std::vector{0.1, 0.1, 0.1, 0.0, 0.0, 0.0});

  PointSet line = points_of({{0, 0, 0}});
  for (int i = 1; i < 100; ++i) add(line, {0.1 * i, 0, 0.1 * i});
  const std::vector<double> beside = kriged_at(line, kriging_with(), {2.55, 4.95}, {0, 1});
  CHECK(greatest_difference(std::vector{2.55, 4.95}, beside) < 0.02);
}

TEST_CASE("a blunder of 1e12 spoils only the patches that hold it") {
  Random random(2);
  PointSet points = noisy_hills(random, 1200, 0.1);
  // Near the middle of every large cell, so that it is offered far and wide.
  add(points, {8.01, 8.01, 1e12});
  const PointSet places = scattered(random, 200, {35, 0, 100, 100});
  std::vector<double> truth(places.size());
  std::ranges::transform(places.x, places.y, truth.begin(), hills);
  CHECK(greatest_difference(truth, kriged_at(points, kriging_with(), places.x, places.y)) < 0.6);
}

TEST_CASE("the fit finds the noise and the grain, and the errors hold about 95% of new readings") {
  Random random(3);
  const PointSet points = noisy_hills(random, 1000, 0.5);
  const PointSet checks = noisy_hills(random, 1000, 0.5);
  const Fit fit = GENERATE(Fit::kriging, Fit::mean);
  const Model model = {
      .neighbors = fit == Fit::mean ? 12U : 0U, .statistics = {Statistic::error}, .fit = fit};
  const std::vector<double> found = kriged_at(points, model, checks.x, checks.y);
  double inside = 0;
  double squares = 0;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    const double miss = found[i] - checks.bands[0].values[i];
    inside += std::abs(miss) < 1.96 * found[checks.size() + i] ? 1 : 0;
    squares += miss * miss;
  }
  CHECK(inside > 920);
  CHECK(inside < 980);
  if (fit == Fit::mean) return;
  CHECK(std::sqrt(squares / 1000) < 0.56);

  // Ridges that run at 30 degrees.
  PointSet ridges = points;
  for (std::size_t i = 0; i < ridges.size(); ++i) {
    const double across = ridges.y[i] * std::sqrt(0.75) - ridges.x[i] / 2;
    ridges.bands[0].values[i] += 8 * std::sin(across / 2);
  }
  const Anisotropy grain = fit_variograms(Interpolator(ridges, model)).at(0).anisotropy;
  CHECK(grain.ratio > 2);
  CHECK(std::abs(grain.angle - 30) <= 3);
  const Model overridden = {.anisotropy = Anisotropy{1.5, 100}, .fit = Fit::kriging};
  CHECK(fit_variograms(Interpolator(ridges, overridden)).at(0).anisotropy == Anisotropy{1.5, 100});
}

TEST_CASE("the fit sees the fall to a shore, and doesn't take the shore for level ground") {
  // A bed that is flat at a depth of 5, but for the last 30 m of its radius of 100.
  const auto depth = [](double x, double y) {
    return 5 * std::tanh((100 - std::hypot(x, y)) / 15);
  };
  Random random(9);
  PointSet soundings = points_of({{0, 0, 5}});
  while (soundings.size() < 80) {
    const double x = random.between(-90, 90);
    const double y = random.between(-90, 90);
    if (std::hypot(x, y) < 92) add(soundings, {x, y, depth(x, y) + 0.1 * normal(random)});
  }
  Model model = kriging_with();
  Line& shore = model.fixed.emplace_back().lines.emplace_back();
  for (int degrees = 0; degrees <= 360; degrees += 5) {
    shore.x.push_back(100 * direction_at(degrees).x);
    shore.y.push_back(100 * direction_at(degrees).y);
  }
  const PointSet places = scattered(random, 400, {-70, -70, 70, 70});
  const auto squares_under = [&](const Model& own) {
    const std::vector<double> found = kriged_at(soundings, own, places.x, places.y);
    double squares = 0;
    for (std::size_t i = 0; i < places.size(); ++i)
      squares += std::pow(found[i] - depth(places.x[i], places.y[i]), 2);
    return squares;
  };
  Model unaware = model;
  unaware.variograms = fit_variograms(Interpolator(soundings, kriging_with()));
  CHECK(squares_under(model) < squares_under(unaware));
  CHECK(fit_variograms(Interpolator(soundings, model)).at(0).nugget < 1);
}

TEST_CASE("a pile that the fit has not seen keeps its shape, on smooth ground and on noisy") {
  const auto pile = [](double x, double y) {
    return std::max(0.0, 3 - 0.4 * std::hypot(x - 50, y - 50));
  };
  const auto [slope, noise] = GENERATE(std::pair(0.02, 1e-3), std::pair(0.0, 0.03));
  Random random(5);
  PointSet yard = scattered(random, 1500, {0, 0, 100, 100});
  for (std::size_t i = 0; i < yard.size(); ++i)
    yard.bands[0].values[i] = slope * yard.x[i] + noise * normal(random);
  Model model = kriging_with(fit_variograms(Interpolator(yard, kriging_with())));
  for (std::size_t i = 0; i < yard.size(); ++i)
    yard.bands[0].values[i] += pile(yard.x[i], yard.y[i]);
  const PointSet places = scattered(random, 100, {40, 40, 60, 60});
  const auto rmse = [&, tilt = slope](const Model& own) {
    const std::vector<double> found = kriged_at(yard, own, places.x, places.y);
    double squares = 0;
    for (std::size_t i = 0; i < places.size(); ++i)
      squares += std::pow(found[i] - tilt * places.x[i] - pile(places.x[i], places.y[i]), 2);
    return std::sqrt(squares / 100);
  };
  const double of_tin = rmse({.fit = Fit::tin});
  CHECK(rmse(model) < 1.5 * of_tin);
  const Grid grid(36, 64, {2, 2}, {14, 14});
  check_promise({yard, model}, Targets(grid),
                {{Method::automatic, {}}, {Method::automatic, device_or_host()}});
  model.variograms[0].limit = 0;
  CHECK(rmse(model) > 2.5 * of_tin);
}

TEST_CASE("kriging holds breaklines and the edges of flats on ground that is perfectly smooth") {
  const auto ground = [](double x, double y) { return 10 + 0.05 * x + 0.0002 * y * y; };
  Random random(3);
  PointSet spots = points_of({});
  while (spots.size() < 100) {
    const double x = random.between(0, 100);
    const double y = random.between(0, 100);
    if (std::abs(x - 50) > 4) add(spots, {x, y, ground(x, y)});
  }
  Model model = kriging_with();
  SECTION("a ditch, 1 deep") {
    for (const double x : {48.0, 50.0, 52.0}) {
      Line& line = model.breaklines.emplace_back();
      for (int y = 0; y <= 100; y += 10) {
        line.x.push_back(x);
        line.y.push_back(y);
        line.z.push_back(ground(x, y) - (x == 50 ? 1 : 0));
      }
    }
    const std::vector<double> x = {48, 49, 50, 52, 55};
    const std::vector<double> depths = {0, 0.5, 1, 0, 0};
    const std::vector<double> found = kriged_at(spots, model, x, std::vector(5, 43.0));
    for (std::size_t i = 0; i < x.size(); ++i)
      CHECK(std::abs(ground(x[i], 43) - depths[i] - found[i]) < 0.15);
  }
  SECTION("a pond, 2 below its banks") {
    model.fixed = {{{{{47, 53, 53, 47, 47}, {30, 30, 70, 70, 30}}}, 11, true}};
    const std::vector<double> found = kriged_at(spots, model, {46.99, 53.01}, {41.3, 57.7});
    CHECK(std::abs(found[0] - 11) < 0.05);
    CHECK(std::abs(found[1] - 11) < 0.05);
  }
  model.variograms = fit_variograms(Interpolator(spots, kriging_with()));
  CHECK_THROWS_WITH(check_variograms_hold_lines(model), mentions("too smooth"));
}

TEST_CASE(
    "a kriged map depends neither on the rows' order, the threads, the extent nor the cells") {
  Random random(4);
  const Grid grid = utm_grid(30, 24, {1, 1});
  const PointSet points = survey(random, 300, grid);
  const Model model = {.fit = Fit::kriging};
  const Interpolator surface(points, model, {.device = "host"});
  const std::vector<double> cells = surface.on(grid).read();

  std::vector<std::uint32_t> rows(points.size());
  std::iota(rows.rbegin(), rows.rend(), 0);
  const Interpolator reversed(rows_of(points, rows), model, {.device = "host", .threads = 1});
  CHECK(fit_variograms(reversed) == fit_variograms(surface));
  CHECK(reversed.on(grid).read() == cells);

  // Every third of these finer cells has the centre of a coarse one.
  const Bounds extent = grid.extent();
  const Grid fine(extent.west + 5, extent.north - 2, {1 / 3.0, 1 / 3.0}, {30, 30});
  const std::vector<double> part = surface.on(fine).read();
  for (std::size_t i = 0; i < 100; ++i)
    CHECK(std::abs(part[(i / 10 * 3 + 1) * 30 + i % 10 * 3 + 1] -
                   cells[(i / 10 + 2) * 30 + i % 10 + 5]) < 1e-5);
}

TEST_CASE("knots of every size, and a place far beyond them, get the reference's patches") {
  Random random(6);
  PointSet points = scattered(random, 200, {-20, -10, 40, 30});
  for (const std::size_t count : {8, 9, 30, 48, 49, 130}) {
    const Position at = {random.between(-20, 40), random.between(-10, 30)};
    scatter(points, random, count, {at.x, at.y, at.x + 1e-3, at.y + 1e-3});
  }
  PointSet places = points_of({{GENERATE(0.0, 1e7), 5, 0}});
  for (std::size_t i = 190; i < points.size(); i += 9)
    add(places, {points.x[i] + 1e-4, points.y[i], 0});
  const Scene scene = {points, {.fit = Fit::kriging, .variograms = {{1, 0, 0.1, 1}}}};
  check_promise(scene, Targets(Places{places.x, places.y}), {{Method::patches, {}}});
}

TEST_CASE("kriging keeps the promise among the rough readings of a receiver that stood still") {
  Random random(8);
  PointSet points = scattered(random, 200, {-500, -500, 500, 500});
  for (double& z : points.bands[0].values) z = random.between(-10, 10);
  const double side = GENERATE(0.003, 0.03, 0.1, 0.3);
  scatter(points, random, 70, {5, 5, 5 + side, 5 + side}, 0, GENERATE(0.3, 1.0, 3.0));
  // This is what smooth hills give. A rough patch sheds nearly all of that smoothing.
  const Variogram smooth = {1.9, 1300, 0.04, 60};
  Scene scene = {points, {.fit = Fit::kriging, .variograms = {smooth}}};
  scene.model.variograms[0].limit = GENERATE(0.1, 1.0);
  const Grid grid(5, 5 + side, {side / 3, side / 3}, {3, 3});
  check_promise(scene, targets_for(scene, grid), {{Method::patches, {}}});
}

TEST_CASE("the points that tiles keep give kriging the same patches as all do") {
  const bool on_sphere = GENERATE(false, true);
  Random random(5);
  PointSet points = scattered(random, 5000, {-3, 40, 60, 80});
  scatter(points, random, 2000, {7, 49, 7.01, 49.01});
  points.geographic = on_sphere;
  const Grid grid(6, 50.5, {0.25, 0.25}, {8, 8});
  const kriging::Box region = kriging::box_around(grid.extent(), on_sphere);
  PointSet kept;
  for (const std::uint32_t parity : {0U, 1U}) {
    std::vector<std::uint32_t> rows;
    for (std::uint32_t row = parity; row < points.size(); row += 2) rows.push_back(row);
    const PointSet half = rows_of(points, rows);
    const std::size_t band = 0;
    const kriging::Sites sites(half, {&band, 1}, on_sphere, 1, true);
    append_points(kept, rows_of(half, sites.points_needed([&](const kriging::Box& box) {
                    return box.gap(region);
                  })));
  }
  kept.geographic = on_sphere;
  CHECK(kept.size() < points.size() - 1000);
  const Model model = kriging_with({{.nugget = 0.1, .lag = on_sphere ? 1e4 : 0.1}});
  const auto cells = [&](const PointSet& own) {
    return Interpolator(own, model, {.tolerance = 0, .device = "host"}).on(grid).read();
  };
  CHECK(greatest_difference(cells(kept), cells(points)) < 1e-14);
}

TEST_CASE("a point that is left out has no bearing on its own value") {
  Random random(6);
  PointSet points = noisy_hills(random, 200, 0.1);
  const std::vector<std::size_t> itself = each_index(points.size());
  const auto predicted = [&] {
    return Interpolator(points, kriging_with({{.exponent = 1.5, .nugget = 0.1, .lag = 5}}),
                        {.device = "host"})
        .at({points.x, points.y, itself});
  };
  const std::vector<double> before = predicted();
  points.bands[0].values[17] += 3;
  const std::vector<double> after = predicted();
  CHECK(std::abs(after[17] - before[17]) < 1e-12);
  CHECK(greatest_difference(before, after) > 0.1);
}

TEST_CASE("over a million sites, which all threads sort together, come into Z order") {
  // Whole coordinates from 0 have the order of their interleaved bits.
  const auto key_of = [](const kriging::Entry& entry) {
    std::uint64_t key = 0;
    for (unsigned bit = 0; bit < 6; ++bit)
      key |= (static_cast<std::uint64_t>(entry.spot[bit % 2]) >> bit / 2 & 1U) << bit;
    return key;
  };
  Random random(3);
  std::vector<kriging::Entry> entries(1'100'000);
  for (std::size_t i = 0; i < entries.size(); ++i)
    entries[i] = {{static_cast<double>(random.below(3)), static_cast<double>(random.below(5))}, i};
  kriging::sort_in_z_order(entries, 2, 0);
  std::vector<bool> is_there(entries.size());
  for (const kriging::Entry& entry : entries) is_there[entry.index] = true;
  CHECK(std::ranges::count(is_there, false) == 0);
  CHECK(std::ranges::is_sorted(entries, {}, key_of));
}

TEST_CASE("a device gives the same kriged bits in many small launches as in one") {
  Random random(9);
  const Grid grid = utm_grid(90, 70, {1, 1});
  const Scene scene = {survey(random, 5000, grid), kriging_with({{1.3, 0.05, 0.01, 1}})};
  const auto cells_within = [&](std::size_t memory) {
    return Interpolator(scene.points, scene.model,
                        {.device = first_device_name(), .memory = memory})
        .on(grid)
        .read();
  };
  const std::vector<double> whole = cells_within(std::size_t{1} << 30U);
  CHECK((cells_within(least_memory) == whole));
  const Interpolator exact(scene.points, scene.model, {.tolerance = 0, .device = "host"});
  CHECK(share_of_promise(scene, whole, exact.on(grid).read()) <= 1);
}

TEST_CASE("a variogram's text reads back, and other text is refused") {
  const std::vector<Variogram> two = {{1.5, 0.1, 1e-7, 3, {}, 0.2}, {0.3, 0, 2, 1e6, {2.5, -40}}};
  CHECK(variograms_from(text_of(two)) == two);
  for (const char* text :
       {"", "exponent=1", "spherical", "exponent=1,smoothing=0,nugget=0,lag=1,ratio=2",
        "exponent=1,smoothing=0,nugget=0,lag=1m"})
    CHECK_FALSE(variograms_from(text));
  CHECK_THROWS_AS(Interpolator(points_of({{0, 0, 1}}), kriging_with({{.exponent = 2}})),
                  UsageError);
}

TEST_CASE("the same variogram at another lag gives the same map") {
  Random random(7);
  const PointSet points = noisy_hills(random, 60, 1);
  const Variogram given = {0.8, 2, 0.3, 5, {}, 0.1};
  CHECK(greatest_difference(kriged_at(points, kriging_with({given}), {20}, {30}),
                            kriged_at(points, kriging_with({at_lag(given, 40)}), {20}, {30})) <
        1e-7);
}

TEST_CASE("kriging's kernel agrees with the reference", "[oclgrind]") {
  Random random(8);
  const Grid grid = utm_grid(4, 3);
  const Scene scene = {scattered(random, 9, grid.extent()),
                       kriging_with({{1.3, 0.05, 0.01, 0.1, {2, 30}}})};
  check_promise(scene, targets_for(scene, grid), {{Method::patches, device_or_host()}});
}

}  // namespace
}  // namespace idwgrid::test
