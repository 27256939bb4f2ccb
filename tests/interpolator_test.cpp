// The public calls.
#include <algorithm>
#include <cmath>
#include <future>
#include <limits>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"
#include "task/method.hpp"

namespace idwgrid::test {
namespace {

const Grid wide_grid = utm_grid(300, 270);

Interpolator some_surface(const Engine& engine) {
  Random random(1);
  PointSet points = survey(random, 300, wide_grid);
  add_band(points, random, 0.1);
  return Interpolator(points, {}, engine);
}

TEST_CASE("windows read from several threads hold the bits of the whole") {
  const Engine engine = {.method = Method::direct,
                         .device = GENERATE(as<std::string>{}, "host", first_device_name())};
  const Raster raster = some_surface(engine).on(wide_grid);
  const std::vector<double> whole = raster.read();
  const auto matches = [&](Window window) {
    std::vector<double> cells(2 * window.cells());
    raster.read(window, cells);
    for (std::size_t line = 0; line < 2 * window.rows; ++line) {
      const std::size_t row =
          line / window.rows * wide_grid.rows() + window.row + line % window.rows;
      const double* own = &cells[line * window.columns];
      if (!std::equal(own, own + window.columns, &whole[row * wide_grid.columns() + window.column]))
        return false;
    }
    return true;
  };
  std::vector<std::future<bool>> results;
  for (const Window& window :
       {Window{0, 0, 1, 1}, Window{299, 3, 1, 267}, Window{13, 250, 280, 11}}) {
    results.push_back(std::async(std::launch::async, matches, window));
  }
  for (auto& result : results) CHECK(result.get());
}

TEST_CASE("the number of threads changes no bit") {
  const Engine engine = {.method = Method::direct,
                         .device = GENERATE(as<std::string>{}, "host", first_device_name())};
  Engine alone = engine;
  alone.threads = 1;
  CHECK(some_surface(alone).on(wide_grid).read() == some_surface(engine).on(wide_grid).read());
}

TEST_CASE("new values give the bits that a new interpolator gives") {
  const Engine engine = {.method = GENERATE(Method::tree, Method::neighbors), .device = "host"};
  const Model model = {.neighbors = engine.method == Method::tree ? 0U : 5U};
  Random random(2);
  PointSet points = survey(random, 900, wide_grid);
  Interpolator surface(points, model, engine);
  const Grid moved(wide_grid.extent().west + 0.33, wide_grid.extent().north, {1, 1}, {20, 30});
  for (const double missing : {0.0, 0.0, 0.2, 0.2, 0.0}) {
    points.bands.resize(random.below(2));
    add_band(points, random, missing);
    surface = surface.with_values(points.bands);
    const Interpolator fresh(points, model, engine);
    const Grid grid = random.pick({moved, utm_grid(20, 30)});
    CHECK(surface.on(grid).read() == fresh.on(grid).read());
    const Places places = {std::span(points.x).first(50), std::span(points.y).last(50)};
    CHECK(surface.at(places) == fresh.at(places));
  }
  CHECK_THROWS_AS(surface.with_values({{"short", {1}}}), InputError);
}

TEST_CASE("new values share the index of the locations, unless others are missing") {
  Random random(3);
  PointSet points = survey(random, 200, wide_grid);
  const Interpolator first(points, {.neighbors = 4}, {.device = "host"});
  const Targets targets(wide_grid);
  const auto index_of = [&](const Interpolator& surface) {
    const Task task = tasks_for(surface, targets).front();
    return task.indexes.tree(task.sources, {12, true}, 0);
  };
  const std::weak_ptr index = index_of(first);
  const auto with_band = [&](double missing) {
    points.bands.clear();
    add_band(points, random, missing);
    const Interpolator other = first.with_values(points.bands);
    std::ignore = other.on(wide_grid);
    return other;
  };
  const Interpolator second = with_band(0);
  CHECK_FALSE(index.expired());
  CHECK(index_of(second) == index.lock());
  with_band(0.1);
  CHECK(index.expired());
}

TEST_CASE("floats stay within the values' range") {
  const Raster raster =
      Interpolator(points_of({{0.5, 0.5, 7.6}, {1.5, 0.5, 100.3}})).on(Grid(0, 1, {1, 1}, {2, 1}));
  std::vector<float> cells(2);
  raster.read(raster.grid().whole(), cells);
  CHECK(cells == std::vector{std::nextafter(7.6F, 8.0F), std::nextafter(100.3F, 0.0F)});
}

TEST_CASE("progress rises to 1, and can cancel") {
  const Raster raster =
      some_surface({.method = GENERATE(Method::reference, Method::weights)}).on(utm_grid(90, 90));
  std::vector<double> reports;
  CHECK_FALSE(raster
                  .read([&](double done) {
                    reports.push_back(done);
                    return true;
                  })
                  .empty());
  CHECK(std::ranges::is_sorted(reports));
  CHECK(reports.back() == 1);
  CHECK_THROWS_AS(raster.read([](double) { return false; }), Cancelled);
}

TEST_CASE("progress is asked, and can cancel, within a batch of slow cells") {
  // Mean distances to all the points make the first batch take many seconds.
  Random random(1);
  const Grid grid = utm_grid(300, 300);
  const Interpolator surface(scattered(random, 50000, grid.extent()),
                             {.statistics = {Statistic::mean_distance}},
                             {.method = Method::tree, .device = "host", .threads = 1});
  std::vector<double> reports;
  const auto cancel_second = [&](double done) {
    reports.push_back(done);
    return reports.size() < 2;
  };
  CHECK_THROWS_AS(surface.on(grid).read(cancel_second), Cancelled);
  CHECK(reports == std::vector<double>{0, 0});
}

TEST_CASE("wrong arguments are typed errors") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const PointSet one = points_of({{0, 0, 1}});
  CHECK_THROWS_AS(Interpolator(points_of({})), InputError);
  CHECK_THROWS_AS(Interpolator(points_of({{0, 0, std::nan("")}})), InputError);
  CHECK_THROWS_AS(Interpolator(points_of({{0, 0, infinity}})), InputError);
  CHECK_THROWS_AS(Interpolator(points_of({{std::nan(""), 0, 1}})), InputError);
  CHECK_THROWS_AS(Interpolator(PointSet{{0, 1}, {0}, one.bands}), InputError);
  CHECK_THROWS_AS(Interpolator(one, {.power = -1}), UsageError);
  CHECK_THROWS_AS(Interpolator(one, {.smoothing = infinity}), UsageError);
  CHECK_THROWS_AS(Interpolator(one, {}, {.tolerance = -1}), UsageError);
  CHECK_THROWS_AS(Interpolator(one, {}, {.device = "fastest"}), UsageError);
  CHECK_THROWS_AS(Interpolator(one, {}, {.method = Method::reference, .device = "gpu"}),
                  UsageError);
  CHECK_THROWS_AS(Interpolator(one).at({one.x, {}}), InputError);

  std::vector<double> cells(4);
  CHECK_THROWS_AS(Interpolator(one).on(wide_grid).read({299, 0, 2, 2}, cells), UsageError);
  CHECK_THROWS_AS(Interpolator(one).on(wide_grid).read({0, 0, 3, 2}, cells), UsageError);
}

}  // namespace
}  // namespace idwgrid::test
