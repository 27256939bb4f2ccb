// Fixed lines, and lines that become points. tin_test.cpp has the lines of a TIN.
#include "model/lines.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

struct LinedScene {
  PointSet points;
  Model model;
  /// They go among the points.
  std::vector<Line> contours;
};

PointSet with_contours(const LinedScene& scene) {
  PointSet points = scene.points;
  if (scene.contours.empty()) return points;
  points.lines.resize(points.size());
  std::uint32_t feature = 0;
  for (const Line& line : scene.contours) {
    const bool is_ring = line.x.front() == line.x.back() && line.y.front() == line.y.back();
    ++feature;
    for (std::size_t i = is_ring ? 1 : 0; i < line.x.size(); ++i) {
      points.x.push_back(line.x[i]);
      points.y.push_back(line.y[i]);
      for (Band& band : points.bands) band.values.push_back(line.z[i]);
      if (!points.weights.empty()) points.weights.push_back(2);
      points.lines.push_back({feature, 0, is_ring});
    }
  }
  return points;
}

Interpolator lined_surface(const LinedScene& scene, const Engine& engine = {.device = "host"}) {
  return Interpolator(with_contours(scene), scene.model, engine);
}

double lined_value(const LinedScene& scene, double x, double y) {
  const Places place = {{&x, 1}, {&y, 1}};
  const double exact = lined_surface(scene, {.method = Method::reference}).at(place)[0];
  const double quick = lined_surface(scene, {.tolerance = 1e-12, .device = "host"}).at(place)[0];
  CHECK((std::isnan(exact) ? std::isnan(quick) : std::abs(quick - exact) < 1e-10));
  return exact;
}

/// Infinite where a value is missing on one side only.
double widest_difference(const std::vector<double>& one, const std::vector<double>& other) {
  REQUIRE(one.size() == other.size());
  double widest = 0;
  for (std::size_t i = 0; i < one.size(); ++i) {
    if (std::isnan(one[i]) != std::isnan(other[i])) return HUGE_VAL;
    if (!std::isnan(one[i])) widest = std::max(widest, std::abs(one[i] - other[i]));
  }
  return widest;
}

Line level_ring(double radius, double z) {
  Line ring;
  for (int i = 0; i <= 60; ++i) {
    ring.x.push_back(radius * std::cos((i % 60) * std::numbers::pi / 30));
    ring.y.push_back(radius * std::sin((i % 60) * std::numbers::pi / 30));
    ring.z.push_back(z);
  }
  return ring;
}

/// They cross each other and themselves, and some are rings. Values run from 0 to 1.
std::vector<Line> wandering_lines(Random& random, const Bounds& area) {
  std::vector<Line> lines(1 + random.below(3));
  for (Line& line : lines) {
    const double step = (area.east - area.west) * random.pick({0.03, 0.1, 0.4});
    Position at = {random.between(area.west, area.east), random.between(area.south, area.north)};
    double heading = random.between(0, 7);
    for (std::size_t left = 3 + random.below(9); left > 0; --left) {
      line.x.push_back(at.x);
      line.y.push_back(at.y);
      line.z.push_back(random.between(0, 1));
      heading += random.between(-1, 1.5);
      at = {at.x + step * std::cos(heading), at.y + step * std::sin(heading)};
    }
    if (random.below(3) > 0) continue;
    for (std::vector<double>* column : {&line.x, &line.y, &line.z})
      column->push_back(column->front());
  }
  return lines;
}

/// The same lines with more vertices, cut into pieces, some of them backwards.
std::vector<Line> redrawn(const std::vector<Line>& lines, Random& random) {
  std::vector<Line> pieces;
  for (const Line& line : lines) {
    const auto add_vertex = [&](std::size_t i, double share) {
      pieces.back().x.push_back(std::lerp(line.x[i - 1], line.x[i], share));
      pieces.back().y.push_back(std::lerp(line.y[i - 1], line.y[i], share));
      pieces.back().z.push_back(std::lerp(line.z[i - 1], line.z[i], share));
    };
    for (std::size_t i = 1; i < line.x.size(); ++i) {
      const double cut = random.between(0.3, 0.7);
      pieces.emplace_back();
      for (const double share : {0.0, 0.01, 0.2, cut}) add_vertex(i, share);
      pieces.emplace_back();
      for (const double share : {1.0, 0.8, cut}) add_vertex(i, share);
    }
  }
  return pieces;
}

/// Fixed lines, contours or both, with the options of the mean and the plane.
LinedScene random_lined_scene(Random& random, const Bounds& area, bool on_sphere) {
  const double side = (area.east - area.west) * (on_sphere ? 7e4 : 1);
  const std::size_t kinds = 1 + random.below(3);
  const bool has_fixed = (kinds & 1U) != 0;
  const bool has_contours = (kinds & 2U) != 0;
  LinedScene scene;
  PointSet& points = scene.points;
  Model& model = scene.model;
  points = scattered(random, random.pick<std::size_t>({has_contours ? 0U : 2U, 12, 150}), area);
  points.geographic = on_sphere;
  if (points.size() > 2 && random.below(2) == 0) {
    std::vector<double>& values = points.bands.emplace_back().values;
    for (std::size_t i = 0; i < points.size(); ++i)
      values.push_back(i % 9 == 1 ? std::nan("") : random.between(0, 1));
  }
  for (std::size_t i = random.below(2) * points.size(); i < points.size(); ++i)
    points.weights.push_back(random.between(0.5, 3));

  for (std::size_t file = has_fixed ? 1 + random.below(2) : 0; file > 0; --file) {
    model.fixed.push_back({wandering_lines(random, area), random.between(0, 1)});
  }
  if (has_contours) {
    scene.contours = wandering_lines(random, area);
    model.line_spacing = side * random.pick({0.0, 0.01, 0.1});
  }
  if (random.below(4) == 0) model.barriers = wandering_lines(random, area);
  model.fit = random.pick({Fit::mean, Fit::plane});
  model.neighbors = random.pick<std::size_t>({0, 0, 5, 16});
  model.power = random.pick({2.0, 2.0, 1.0, 3.5});
  model.smoothing = random.pick({0.0, 0.0, side / 30});
  if (random.below(4) == 0) model.radius = side * 0.3;
  if (random.below(4) == 0) model.max_gap = side * 0.15;
  if (!on_sphere && random.below(4) == 0) model.anisotropy = {2, 30};
  if (random.below(4) == 0) {
    model.min_points = 2;
    model.statistics = {Statistic::count};
  }
  return scene;
}

/// Every third straddles the 180th meridian.
Grid grid_for_lines(std::uint64_t seed) {
  return seed % 3 == 0 ? Grid(179.6, 50, {0.1, 0.1}, {9, 7}) : Grid(1000, 2000, {10, 10}, {9, 7});
}

}  // namespace

TEST_CASE("a file's fixed lines weigh as one point where they come nearest") {
  LinedScene scene = {points_of({{0, 2, 10}, {0, 9, 40}}),
                      {.neighbors = 1, .fixed = {{{{{-9, 9}, {-1, -1}}, {{-9, 9}, {3, 3}}}, 0}}}};
  CHECK(std::abs(lined_value(scene, 0, 0) - 2.5 / 1.25) < 1e-14);
  CHECK(lined_value(scene, 4, -1) == 0);
  scene.model.fixed.push_back({{{{2, 2}, {-5, 5}}}, 4});
  CHECK(std::abs(lined_value(scene, 0, 0) - 3.5 / 1.5) < 1e-14);
  scene.model.radius = 1.5;
  CHECK(lined_value(scene, 0, 0) == 0);
  CHECK(std::isnan(lined_value(scene, 20, 20)));
}

TEST_CASE("a fixed point is an ordinary point, and no index leaves it out") {
  const LinedScene scene = {points_of({{2, 0, 10}}),
                            {.neighbors = 1, .fixed = {{{{{1}, {0}}}, 3}}}};
  const std::vector<double> zero = {0};
  const std::vector<std::size_t> past_the_last = {1};
  CHECK(lined_value(scene, 0, 0) == 3);
  CHECK(lined_surface(scene).at({zero, zero, past_the_last})[0] == 3);
}

TEST_CASE("on the sphere a fixed line is as far as its nearest point by great circle") {
  // From 60 degrees north, the meridian 90 degrees away is nearest at the pole.
  LinedScene scene = {points_of({{0, 0, 5}}), {.fixed = {{{{{90, 90}, {0, 90}}}, 0}}}};
  scene.points.geographic = true;
  CHECK(std::abs(lined_value(scene, 0, 60) - 1) < 1e-12);
}

TEST_CASE("lines among the points become points at equal lengths, behind the given ones") {
  // Two parts that meet make one line of length 12. The ring is far shorter than the spacing.
  const LinedScene scene = {
      points_of({{9, 9, 1}}),
      {.line_spacing = 4.2},
      {{{0, 6}, {0, 0}, {0, 6}}, {{6, 6}, {6, 0}, {12, 6}}, level_ring(0.1, 50)}};
  const PointSet given = with_contours(scene);
  const auto [points, model] = lines_as_points(given, scene.model).value();
  CHECK_FALSE(model.line_spacing);
  REQUIRE(points.size() == given.size() + 7);
  const std::vector<double>& z = points.bands[0].values;
  CHECK(z[0] == 1);
  CHECK(std::ranges::count_if(z, [](double each) { return std::isnan(each); }) == 64);
  const auto added = [&](const std::vector<double>& column) {
    return std::vector(column.end() - 7, column.end() - 3);
  };
  CHECK(widest_difference(added(points.x), {0, 4, 6, 6}) < 1e-14);
  CHECK(widest_difference(added(points.y), {0, 0, 2, 6}) < 1e-14);
  CHECK(widest_difference(added(z), {0, 4, 8, 12}) < 1e-14);
  CHECK(std::ranges::count(z, 50) == 3);
}

TEST_CASE("a shore alone makes no map of a band without readings") {
  PointSet points = points_of({{1, 1, 4}, {5, 2, 6}, {3, 4, 5}});
  points.bands.push_back({"dry", std::vector(3, std::nan(""))});
  const Model model = {.fit = GENERATE(Fit::mean, Fit::plane, Fit::kriging, Fit::tin),
                       .fixed = {{{{{0, 8}, {6, 6}}, {{7}, {0}}}, 1}}};
  const std::vector<double> at = {3};
  for (const Method method : {Method::automatic, Method::reference}) {
    const auto values =
        Interpolator(points, model, {.method = method, .device = "host"}).at({at, at});
    CHECK(values[0] > 1);
    CHECK(std::isnan(values[1]));
  }
}

TEST_CASE("bands with gaps and powers of their own each blend with two shores") {
  Random random(5);
  const Grid grid = utm_grid(23, 15, {1, 1});
  const auto [west, south, east, north] = grid.extent();
  PointSet points = scattered(random, 40, grid.extent());
  for (int band = 1; band < 5; ++band) add_band(points, random, 0.2);
  // The shores cross at the centre of a cell, and a point lies on one of them at another's.
  std::tie(points.x[0], points.y[0]) = std::pair(west + 9.5, south + 3.5);
  const Model model = {.neighbors = GENERATE(0U, 6U),
                       .band_powers = {2, 0, 3.5, 3.5, 40},
                       .fixed = {{{{{west, east}, {south + 3.5, south + 3.5}}}, 0.25},
                                 {{{{west + 4.5, west + 4.5}, {south, north}}}, 0.75}}};
  const Interpolator exact(points, model, {.method = Method::reference});
  const Interpolator quick(points, model, {.tolerance = 1e-11, .device = "host"});
  const auto [lowest, highest] = value_range(points, 0, model);
  CHECK(widest_difference(quick.on(grid).read(), exact.on(grid).read()) <=
        1e-11 * (highest - lowest));
}

TEST_CASE("for kriging, shores and breaklines become exact points, with a breakline's corners") {
  const Model lined = {.fit = Fit::kriging,
                       .fixed = {{{{{0, 8}, {5, 5}}, {{3}, {9}}}, -1}},
                       .breaklines = {{{0, 0.25, 0.25}, {0, 0, 1}, {7, 7, 7}}}};
  const PointSet given = points_of({{9, 9, 1}});
  CHECK_FALSE(lines_as_points(given, lined));
  const auto [points, model] = lines_as_points(given, lined, 8).value();
  CHECK_FALSE(has_lines(model));
  CHECK(points.x == std::vector<double>{9, 0, 4, 8, 3, 0, 0.25, 0.25, 0.25});
  CHECK(points.y == std::vector<double>{9, 5, 5, 5, 9, 0, 0, 0.5, 1});
  CHECK(points.bands[0].values == std::vector<double>{1, -1, -1, -1, -1, 7, 7, 7, 7});
  CHECK(points.weights[0] == 1);
  CHECK(std::ranges::count(points.weights, 1e50) == 8);
}

TEST_CASE("contours of a cone give its slope, and a spot height its top") {
  LinedScene scene = {points_of({{0, 0, 100}}), {.fit = Fit::plane, .line_spacing = 0}};
  for (int ring = 1; ring <= 8; ++ring)
    scene.contours.push_back(level_ring(20 * ring, 100 - 10 * ring));
  const auto spacing = [&] {
    return *with_line_spacing(scene.model, with_contours(scene)).line_spacing;
  };
  CHECK(std::abs(spacing() - 20) <= 1);
  scene.model.fit = GENERATE(Fit::kriging, Fit::tin);
  CHECK(std::abs(3 * spacing() - 20) <= 1);
  // The mean of the nearest vertices would be over 1 m out at all but the first two.
  const std::vector<double> x = {0, 80, 65, 75, 85, 97};
  const std::vector<double> found = lined_surface(scene).at({x, std::vector<double>(x.size())});
  CHECK(widest_difference(found, {100, 60, 67.5, 62.5, 57.5, 51.5}) < 0.4);
}

TEST_CASE("a flat polygon has its level all over, but for its islands, and hides its points") {
  const Line shore = {{0, 8, 8, 0}, {0, 0, 8, 8}};
  const Line island = {{1, 3, 3, 1, 1}, {1, 1, 3, 3, 1}};
  LinedScene scene = {points_of({{5, 5, 100}, {2, 2, 9}, {12, 5, 7}}),
                      {.fixed = {{{shore, island}, 4, true}}}};
  for (const Fit fit : {Fit::mean, Fit::plane, Fit::tin}) {
    scene.model.fit = fit;
    CHECK(lined_value(scene, 5, 5) == 4);
    CHECK(lined_value(scene, 0.5, 7) == 4);
    CHECK(lined_value(scene, 2, 2) == 9);
    CHECK(std::abs(lined_value(scene, 8.001, 5) - 4) < 1e-3);
  }
  CHECK(lined_value(scene, 10, 5) == 5.5);
  // The shore and one point are 2 away, and the island's point is the root of 73.
  scene.model.fit = Fit::mean;
  CHECK(std::abs(lined_value(scene, 10, 5) - (11.0 / 4 + 9.0 / 73) / (0.5 + 1.0 / 73)) < 1e-12);
}

TEST_CASE("lines of every kind keep the tolerance, on cells and with points left out") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Grid grid = grid_for_lines(seed);
    const LinedScene scene = random_lined_scene(random, grid.extent(), seed % 3 == 0);
    const double tolerance = random.pick({1e-3, 1e-5, 1e-9, 1e-12});
    const Interpolator exact = lined_surface(scene, {.method = Method::reference});
    const Interpolator quick = lined_surface(scene, {.tolerance = tolerance, .device = "host"});
    const auto [lowest, highest] = value_range(exact.points(), 0, scene.model);
    const double allowed = tolerance * (highest - lowest);
    CHECK(widest_difference(quick.on(grid).read(), exact.on(grid).read()) <= allowed);
    if (!scene.model.statistics.empty()) continue;

    const PointSet& points = exact.points();
    const std::size_t count = std::min<std::size_t>(points.size(), 12);
    const std::vector<std::size_t> indices = each_index(points.size());
    for (const std::size_t first : {std::size_t{0}, points.size() - count}) {
      const Places places = {std::span(points.x).subspan(first, count),
                             std::span(points.y).subspan(first, count),
                             std::span(indices).subspan(first, count)};
      CHECK(widest_difference(quick.at(places), exact.at(places)) <= allowed);
    }
  }
}

TEST_CASE("lines that meet cell centres, points and each other exactly keep the tolerance too") {
  const Grid grid(-5, 75, {10, 10}, {9, 8});
  const auto snap = [](std::vector<double>& column) {
    for (double& at : column) at = 10 * std::round(at / 10);
  };
  for (std::uint64_t seed = 200; seed < 240; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    LinedScene scene = random_lined_scene(random, grid.extent(), false);
    // Which of two equally near points a barrier hides is left open.
    if (!scene.model.fixed.empty()) scene.model.barriers = {};
    for (auto* lines : {&scene.contours, &scene.model.barriers}) {
      for (Line& line : *lines) {
        snap(line.x);
        snap(line.y);
      }
    }
    if (scene.points.size() < 100) {
      snap(scene.points.x);
      snap(scene.points.y);
    }
    const Interpolator exact = lined_surface(scene, {.method = Method::reference});
    const auto [lowest, highest] = value_range(exact.points(), 0, scene.model);
    CHECK(widest_difference(lined_surface(scene).on(grid).read(), exact.on(grid).read()) <=
          1e-5 * (highest - lowest));
  }
}

TEST_CASE("a device sums the points, and the host adds the fixed lines") {
  Random random(3);
  const Grid grid = utm_grid(20, 12);
  LinedScene scene = {scattered(random, 400, grid.extent()),
                      {.fixed = {{wandering_lines(random, grid.extent()), -1}}}};
  const Point centre = cell_centre(grid, 3, 4);
  add(scene.points, {centre.x, centre.y, 1});
  const std::string device = first_device().traits().info.name;
  const Raster raster = lined_surface(scene, {.device = "0"}).on(grid);
  CHECK(raster.plan().device == device);
  CHECK(widest_difference(raster.read(),
                          lined_surface(scene, {.method = Method::reference}).on(grid).read()) <=
        2e-5);
}

TEST_CASE("no value depends on how lines are drawn or cut, nor on the grid that asks for it") {
  for (std::uint64_t seed = 100; seed < 140; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Grid grid = grid_for_lines(seed);
    const LinedScene scene = random_lined_scene(random, grid.extent(), seed % 3 == 0);
    const Engine engine = {.tolerance = 1e-10, .device = "host"};
    const Raster whole = lined_surface(scene, engine).on(grid);

    LinedScene other = scene;
    other.contours = redrawn(scene.contours, random);
    for (Fixed& fixed : other.model.fixed) fixed.lines = redrawn(fixed.lines, random);
    CHECK(widest_difference(lined_surface(other, engine).on(grid).read(), whole.read()) < 1e-8);

    // Cells three times the size, whose centres are those of every third cell.
    const CellSize cell = grid.cell();
    const Grid tile(grid.extent().west + 3 * cell.width, grid.extent().north - cell.height,
                    {3 * cell.width, 3 * cell.height}, {2, 2});
    const std::vector<double> all = whole.read();
    std::vector<double> expected;
    for (std::size_t band = 0; band < whole.band_names().size(); ++band) {
      for (const std::size_t index : {22U, 25U, 49U, 52U})
        expected.push_back(all[63 * band + index]);
    }
    CHECK(widest_difference(lined_surface(scene, engine).on(tile).read(), expected) < 1e-8);
  }
}

TEST_CASE("merging duplicates leaves lines as they are") {
  const LinedScene scene = {points_of({{0, 0, 1}, {0, 0, 3}}), {}, {{{0, 4}, {0, 0}, {8, 9}}}};
  const PointSet merged = merge_duplicates(with_contours(scene), Duplicates::mean);
  CHECK(merged.bands[0].values == std::vector<double>{2, 8, 9});
  CHECK(merged.lines == std::vector<LinePart>{{}, {1}, {1}});
}

TEST_CASE("options that don't go with lines are refused, naming both") {
  const std::vector<Line> lines = {{{0, 1}, {0, 1}, {0, 1}}};
  const std::vector<std::tuple<Model, const char*, const char*>> cases = {
      {{.breaklines = lines}, "breaklines", "fit"},
      {{.ellipse = Ellipse{2, 1}, .fit = Fit::plane, .breaklines = lines}, "tin", "ellipse"},
      {{.fit = Fit::plane, .breaklines = {{{0, 1}, {0, 1}}}}, "breakline", "height"}};
  PointSet points = points_of({{0, 0, 1}});
  for (const auto& [model, one, other] : cases) {
    CHECK_THROWS_WITH(Interpolator(points, model), mentions(one) && mentions(other));
  }
  points.bands.push_back({"other", {2}});
  CHECK_THROWS_WITH(Interpolator(points, {.fit = Fit::plane, .breaklines = lines}),
                    mentions("breaklines") && mentions("2 bands"));
}

}  // namespace idwgrid::test
