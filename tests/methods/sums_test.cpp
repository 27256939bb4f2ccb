// What the methods that sum over all points give and take beside values and points: each target's
// sum of weights, and proxies for points that are held elsewhere.
#include <algorithm>
#include <cmath>

#include "catch.hpp"
#include "sums/tree/design.hpp"
#include "sums/tree/summariser.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

Computation computation_by(const Way& way, const Scene& scene, const Targets& targets,
                           const OtherPoints& others = {}) {
  const Engine engine = {
      .tolerance = scene.tolerance, .method = way.method, .device = way.processor ? "0" : "host"};
  return {Interpolator(scene.points, scene.model, engine), targets,
          [way](unsigned) { return std::vector{way.processor.value()}; }, others,
          Computation::WeightSums::wanted};
}

double exact_log_weight(const Scene& scene, const Targets& targets, std::size_t target) {
  const PointSet& points = scene.points;
  const Position at =
      targets.position(target % targets.whole().columns, target / targets.whole().columns);
  std::vector<double> logs;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i == targets.left_out(target)) continue;
    const double squared = targets.metric().squared(at, targets.in_frame(points.x[i], points.y[i]));
    if (squared <= std::pow(targets.coincidence_radius(), 2)) return HUGE_VAL;
    logs.push_back(std::log(points.weights[i]) - scene.model.power / 2 * std::log(squared));
  }
  const double greatest = std::ranges::max(logs);
  double sum = 0;
  for (const double term : logs) sum += std::exp(term - greatest);
  return greatest + std::log(sum);
}

/// What one tile of the grid holds: its near points, and proxies for the rest.
struct SummarisedTile {
  Scene near;
  std::vector<double> proxies;
  SourceBand range;

  SummarisedTile(const Scene& scene, const Grid& grid, const Window& tile) : near(scene) {
    const PointSet& all = scene.points;
    const auto [lowest, highest] = std::ranges::minmax(all.bands[0].values);
    range = {0, lowest, highest};
    const Point first = cell_centre(grid, tile.column, tile.row);
    const Point last = cell_centre(grid, tile.column + tile.columns - 1, tile.row + tile.rows - 1);
    const Bounds region = {first.x, last.y, last.x, first.y};
    near.points = {.bands = {{}}};
    near.tolerance *= 0.98;
    Summariser::of(scene.model, targets_for(scene, grid), range, 0.02 * scene.tolerance)
        .value()
        .summarise(all, std::span(&region, 1), 0, [&](std::size_t index, Summary summary) {
          if (index > 0) return;
          proxies = std::move(summary.proxies);
          for (const std::uint32_t row : summary.near) {
            add(near.points, {all.x[row], all.y[row], all.bands[0].values[row]});
            if (!all.weights.empty()) near.points.weights.push_back(all.weights[row]);
          }
        });
  }
};

/// Checks the tile against the reference over all the points, and returns how many stayed points.
std::size_t check_summarised(const Scene& scene, const Grid& grid, const Window& tile,
                             const std::vector<Way>& ways) {
  const SummarisedTile held(scene, grid, tile);
  const Targets targets(grid, tile, Metric(scene.model, scene.points));
  const std::vector<double> exact = exact_values(scene, targets);
  for (const Way& way : ways) {
    CAPTURE(way, scene.model.power, scene.tolerance);
    const std::vector<double> values =
        computation_by(way, held.near, targets, {std::span(&held.range, 1), held.proxies})
            .read_all();
    CHECK(share_of_promise(scene, values, exact, &targets) <= 1);
  }
  return held.near.points.size();
}

const std::vector<Way> summing_on_host = {
    {Method::weights, {}}, {Method::direct, {}}, {Method::tree, {}}};

}  // namespace

TEST_CASE("each method gives the sum of weights, even where that is beyond a double") {
  Random random(1);
  const Grid grid = utm_grid(37, 11);
  Scene scene = {scattered(random, 200, grid.extent()), {.power = GENERATE(2.0, 400.0)}};
  add(scene.points, cell_centre(grid, 3, 4));
  while (scene.points.weights.size() < scene.points.size())
    scene.points.weights.push_back(random.between(1e3, 1e4));
  const std::vector<std::size_t> own = each_index(scene.points.size());
  const bool is_grid = GENERATE(true, false);
  const Targets targets = is_grid ? targets_for(scene, grid)
                                  : targets_for(scene, Places{scene.points.x, scene.points.y, own});

  for (const Way& way : all_points_ways()) {
    CAPTURE(way, is_grid, scene.model.power);
    std::vector<double> values(targets.size());
    std::vector<double> logs(targets.size(), std::nan(""));
    computation_by(way, scene, targets).read(targets.whole(), std::span(values), {}, logs);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      const double exact = exact_log_weight(scene, targets, i);
      wrong += logs[i] == exact || std::abs(logs[i] - exact) <= 2 * scene.tolerance ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a tile's near points and proxies give the values of all the points") {
  Random random(2);
  const Grid grid = utm_grid(256, 256);
  Scene scene = {survey(random, 12000, grid)};
  const Window tile = {40, 200, 16, 12};
  SECTION("by every way") {
    CHECK(check_summarised(scene, grid, tile, all_points_ways()) < scene.points.size() / 2);
  }
  SECTION("by the tree of equal boxes, which only large jobs would choose") {
    const SummarisedTile held(scene, grid, tile);
    const Targets targets(grid, tile, {});
    const Interpolator surface(held.near.points, {}, {.tolerance = held.near.tolerance});
    const Task task = tasks_for(surface, targets, {std::span(&held.range, 1), held.proxies})[0];
    std::vector<double> values(tile.cells());
    const Output output(std::span<double>{values}, tile, task.sources.bands());
    const auto lattice = tree::on_lattice(task, tree::lattice_design_for(task).value());
    REQUIRE(lattice);
    lattice->evaluate(tile, output);
    task.coincident.apply(tile, output, false, {0, 1});
    CHECK(share_of_promise(scene, values, exact_values(scene, targets), &targets) <= 1);
  }
  SECTION("under other models") {
    scene.model = GENERATE(Model{.power = 0.5}, Model{.power = 5, .smoothing = 0.3},
                           Model{.power = 18}, Model{.anisotropy = Anisotropy{3, 30}});
    scene.tolerance = GENERATE(1e-5, 1e-9);
    while (scene.points.weights.size() < scene.points.size())
      scene.points.weights.push_back(random.pick({1e-3, 1.0, 50.0}));
    check_summarised(scene, grid, tile, summing_on_host);
  }
}

TEST_CASE("proxies serve on the sphere, across the date line and beside the antipode") {
  Random random(3);
  const Grid grid = {170, 50, {0.5, 0.5}, {40, 20}};
  Scene scene = {scattered(random, 3000, {-178, 30, -150, 55}), {.distance = Distance::sphere}};
  scatter(scene.points, random, 3000, {-12, -52, 12, -38}, 2, 3);
  scatter(scene.points, random, 3000, {350, 60, 368, 75}, 5, 6);
  CHECK(check_summarised(scene, grid, {14, 4, 12, 8}, summing_on_host) < 6000);
}

TEST_CASE("a cluster of millimetres is summarised a few centimetres from a cell's centre") {
  Random random(4);
  const Grid grid = utm_grid(64, 64, {1, 1});
  Scene scene = {scattered(random, 100, grid.extent())};
  const Point cell = cell_centre(grid, 20, 20);
  scatter(scene.points, random, 5000, {cell.x + 0.01, cell.y, cell.x + 0.013, cell.y + 0.003});
  scatter(scene.points, random, 1000, {cell.x - 0.02, cell.y, cell.x - 0.02, cell.y}, 3, 4);
  CHECK(check_summarised(scene, grid, {20, 20, 1, 1}, summing_on_host) <= 100);
}

TEST_CASE("proxies close no gap, and weigh against fixed lines as their points do") {
  Random random(5);
  const Grid grid = utm_grid(64, 64, {1, 1});
  const Bounds area = grid.extent();
  Scene scene = {scattered(random, 4000, {area.west, area.south, area.west + 20, area.north})};
  const Window tile = {22, 10, 12, 8};
  SECTION("gaps") {
    scene.model.max_gap = 6;
    CHECK(check_summarised(scene, grid, tile, summing_on_host) < 3000);
  }
  SECTION("a fixed line outside the range of the points") {
    const double x = area.west + 30.2;
    scene.model.fixed = {{.lines = {{.x = {x, x}, .y = {area.south, area.north}}}, .value = 7}};
    const SummarisedTile held(scene, grid, tile);
    const Targets targets(grid, tile, {});
    const std::vector<double> exact = exact_values(scene, targets);
    const std::vector<double> values = computation_by({Method::direct, {}}, held.near, targets,
                                                      {std::span(&held.range, 1), held.proxies})
                                           .read_all();
    CHECK_THAT(values, Catch::Approx(exact).epsilon(0).margin(7 * scene.tolerance));
  }
}

}  // namespace idwgrid::test
