// Evenly spread points hide a tree's errors, which cancel. These scenes don't.
#include <cmath>

#include "catch.hpp"
#include "sums/tree/design.hpp"
#include "support/scenes.hpp"
#include "support/vectors.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

/// More than one tile across, and no whole number of leaves.
const Grid middling = utm_grid(270, 90, {1, 1});

std::vector<Way> tree_ways() {
  return {{Method::tree, {}}, {Method::tree, device_or_host()}};
}

/// The direct sum in double precision, which promise_test.cpp holds to the slower reference.
std::vector<double> direct_values(const Scene& scene, const Targets& targets) {
  return compute({scene.points, scene.model, 0}, targets, {Method::direct, {}}).values;
}

void check_tree(const Scene& scene, const Targets& targets, const std::vector<Way>& ways) {
  check_promise(scene, targets, ways, direct_values(scene, targets));
}

/// At these cells from the grid's north-west corner.
void add_pile(PointSet& points, double column, double row, std::size_t count, double value) {
  const Bounds extent = middling.extent();
  while (count-- > 0) add(points, {extent.west + column, extent.north - row, value});
}

/// Two rivals of opposite values, each heaped in a corner of its own box, where proxies do worst.
PointSet rival_clusters(Random& random) {
  PointSet points = points_of({});
  for (const double value : {0.0, 1.0}) {
    const double column = random.between(-60, 330);
    const double row = random.between(-60, 150);
    const double side = random.pick({-40.0, -9.0, 0.01, 20.0});
    add_pile(points, column, row, 330, value);
    add_pile(points, column + side, row + side, 1, value);
  }
  return points;
}

PointSet hard_scene(const std::string& kind, Random& random) {
  if (kind == "rivals") return rival_clusters(random);
  PointSet points = points_of({});
  for (int i = 0; i < 500; ++i) {
    const double along = random.between(0, 270);
    const double value = random.pick({0.0, 1.0});
    if (kind == "line") add_pile(points, along, 40.25, 1, along < 135 ? 0 : 1);
    if (kind == "one cell") add_pile(points, 100 + along / 270, 50 + value, 1, value);
    if (kind == "edges") add_pile(points, 16 * std::floor(along / 16), 16 * (i % 6), 1, value);
    if (kind == "void") add_pile(points, 280 * value - along / 27, random.between(0, 90), 1, value);
  }
  return points;
}

TEST_CASE("the tree keeps every tolerance in every cell of the scenes that are hardest for it") {
  const std::string kind = GENERATE("rivals", "line", "one cell", "edges", "void");
  const double power = GENERATE(0.5, 2, 5.5, 12);
  CAPTURE(kind);
  Random random(static_cast<std::uint64_t>(2 * power));
  Scene scene = {hard_scene(kind, random), {.power = power}};
  const std::vector<double> exact = direct_values(scene, Targets(middling));
  for (const double tolerance : {1e-2, 1e-5, 1e-7, 1e-10}) {
    scene.tolerance = tolerance;
    check_promise(scene, Targets(middling), tree_ways(), exact);
  }
}

TEST_CASE("the tree keeps the promise wherever two heavy clusters lie, and uses much of it") {
  double worst = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const Scene scene = {rival_clusters(random), {.power = random.pick({1.0, 2.0, 2.0, 4.0})}};
    const std::vector<double> exact = direct_values(scene, Targets(middling));
    for (const Way& way : tree_ways()) {
      const Result result = compute(scene, Targets(middling), way);
      worst = std::max(worst, share_of_promise(scene, result.values, exact));
    }
  }
  CHECK(worst <= 1);
  // Otherwise these scenes would not be testing the approximation.
  CHECK(worst > 0.05);
}

std::vector<double> values_by(const Task& task, const std::unique_ptr<Evaluator>& evaluator,
                              const Window& window) {
  REQUIRE(evaluator);
  std::vector<double> values(window.cells() * task.bands());
  const Output output(std::span<double>{values}, window, task.sources.bands());
  evaluator->evaluate(window, output);
  task.coincident.apply(window, output, false, {0, task.bands()});
  return values;
}

TEST_CASE("rounding in single precision stays within half of what the tree sets aside for it") {
  const Model model = {.power = GENERATE(0.5, 2, 5.5)};
  const bool on_sphere = model.power <= 2 && GENERATE(false, true);
  const Grid grid = on_sphere ? Grid(5, 70, {0.05, 0.05}, {270, 90}) : middling;
  double worst = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    PointSet points = rival_clusters(random);
    points.geographic = on_sphere;
    for (std::size_t i = 0; on_sphere && i < points.size(); ++i) {
      points.x[i] = 5 + 0.05 * (points.x[i] - middling.extent().west);
      points.y[i] = 70 + 0.05 * (points.y[i] - middling.extent().north);
    }
    const Interpolator surface(points, model, {.method = Method::tree});
    const Targets targets = targets_for({points, model}, grid);
    const std::vector<Task> tasks = tasks_for(surface, targets);
    const Task& job = tasks.front();
    for (const Processor& processor : {Processor(), Processor(first_device())}) {
      if (processor && on_sphere) continue;
      tree::Design design = tree::design_for(job, processor).value();
      REQUIRE_FALSE(design.arithmetic.double_precision);
      const std::vector<double> single = values_by(
          job, processor ? tree::on_device(job, design, *processor) : tree::on_host(job, design),
          grid.whole());
      design.arithmetic = arithmetic_in(job, true);
      const std::vector<double> twice = values_by(job, tree::on_host(job, design), grid.whole());
      worst = std::max(worst, share_of_promise({points, model, design.rounding}, single, twice));
    }
  }
  CHECK(worst <= 0.5);
}

/// The planner takes the lattice only for large jobs. Empty where it can't take this one.
std::vector<double> lattice_values(const Scene& scene, const Targets& targets, const Window& window,
                                   unsigned threads = 0) {
  const Interpolator surface(scene.points, scene.model,
                             {.tolerance = scene.tolerance, .threads = threads});
  const std::vector<Task> tasks = tasks_for(surface, targets);
  const auto design = tree::lattice_design_for(tasks.front());
  if (!design) return {};
  // Small leaves give a small grid several levels.
  tree::LatticeDesign finer = *design;
  while (finer.leaf.columns > 8 && finer.leaf.columns % 2 == 0 && finer.leaf.rows % 2 == 0) {
    finer.leaf = {finer.leaf.columns / 2, finer.leaf.rows / 2};
  }
  return values_by(tasks.front(), tree::on_lattice(tasks.front(), finer), window);
}

double check_random_lattice(std::uint64_t seed) {
  CAPTURE(seed);
  Random random(seed);
  const std::string kind =
      random.pick({"rivals", "rivals", "rivals", "line", "one cell", "edges", "void", "survey"});
  const Grid grid = kind == "survey" ? utm_grid(1 + random.below(200), 1 + random.below(90),
                                                {0.3, random.pick({0.3, 0.07, 0.8})})
                                     : middling;
  Scene scene = {kind == "survey" ? survey(random, 300, grid) : hard_scene(kind, random),
                 {.power = random.pick({2.0, 2.0, 1.0, random.between(0, 5)}),
                  .smoothing = random.pick({0.0, 0.0, 0.0, 0.0, 0.3, 40.0})},
                 random.pick({1e-2, 1e-5, 1e-5, 1e-7})};
  if (random.below(4) == 0) {
    add_pile(scene.points, random.between(-1e5, 1e5), random.between(-1e3, 1e3), 1,
             random.pick({1.0, 1e12}));
  }
  for (int more = random.pick({0, 0, 1, 4}); more > 0; --more) add_band(scene.points, random, 0);
  const std::size_t column = random.pick({0U, 1U}) * random.below(grid.columns());
  const std::size_t row = random.pick({0U, 1U}) * random.below(grid.rows());
  const Targets targets(grid, {column, row, grid.columns() - column, grid.rows() - row}, {});
  const std::vector<double> values = lattice_values(scene, targets, targets.whole());
  if (values.empty()) return 0;
  const double share = share_of_promise(scene, values, direct_values(scene, targets), &targets);
  CAPTURE(kind, scene.model.power, scene.tolerance);
  CHECK(share <= 1);
  return share;
}

/// The share of the promise that a job on the sphere uses, or -1 where no lattice takes it.
double check_lattice_on_sphere(std::uint64_t seed) {
  CAPTURE(seed);
  Random random(seed);
  const double width = random.pick({1e-5, 0.002, 0.01, 0.02});
  const CellSize cell = {width, width * random.pick({1.0, 1.0, 0.6, 3.0})};
  const Grid grid(random.pick({-70.0, 179.5}), random.pick({0.3, 50.0, -35.0, 75.0}), cell,
                  {270, 90});
  Scene scene = {hard_scene(random.pick({"rivals", "rivals", "line", "edges", "void"}), random),
                 {},
                 random.pick({1e-3, 1e-5, 1e-5, 1e-7})};
  PointSet& points = scene.points;
  points.geographic = true;
  for (std::size_t i = 0; i < points.size(); ++i) {
    points.x[i] = grid.extent().west + (points.x[i] - middling.extent().west) * cell.width;
    points.y[i] = grid.extent().north + (points.y[i] - middling.extent().north) * cell.height;
  }
  // Two far rivals that outweigh all the rest show how arcs and chords differ.
  if (random.below(2) == 0) {
    points.weights.assign(points.size(), 1e-4 * width * width);
    for (const double value : {0.0, 1.0}) {
      add(points, {grid.extent().west + random.between(-14, 14),
                   std::min(grid.extent().north + random.between(-14, 14), 79.0), value});
      points.weights.push_back(1);
    }
  }
  if (random.below(3) == 0) add_band(points, random, 0);
  const std::size_t row = random.pick({0U, 1U}) * random.below(grid.rows());
  const Targets targets(grid, {7, row, grid.columns() - 7, grid.rows() - row},
                        Metric(scene.model, points));
  const std::vector<double> values = lattice_values(scene, targets, targets.whole());
  if (values.empty()) return -1;
  return share_of_promise(scene, values, direct_values(scene, targets), &targets);
}

TEST_CASE("the lattice keeps the promise on the sphere, and uses some of it") {
  std::vector<double> shares;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    shares.push_back(check_lattice_on_sphere(seed));
    CHECK(shares.back() <= 1);
  }
  CHECK(std::ranges::count(shares, -1) < 20);
  CHECK(std::ranges::max(shares) > 0.02);
}

TEST_CASE("transfers in single precision stay within half of the tolerance's share for rounding") {
  const Model model = {.power = GENERATE(0.5, 2, 2.5)};
  double worst = 0;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const PointSet points = rival_clusters(random);
    const Interpolator surface(points, model, {.method = Method::tree});
    const Targets targets(middling);
    const std::vector<Task> tasks = tasks_for(surface, targets);
    tree::LatticeDesign design = tree::lattice_design_for(tasks[0]).value();
    REQUIRE_FALSE(design.double_transfers);
    const auto single = values_by(tasks[0], tree::on_lattice(tasks[0], design), middling.whole());
    design.double_transfers = true;
    design.arithmetic = arithmetic_in(tasks[0], true);
    const auto twice = values_by(tasks[0], tree::on_lattice(tasks[0], design), middling.whole());
    worst = std::max(worst, share_of_promise({points, model, 0.3e-5}, single, twice));
  }
  CHECK(worst <= 0.5);
}

TEST_CASE("the lattice keeps the promise with each kind of vector, and uses some of it") {
  std::uint64_t seed = 0;
  for_each_vector_kind([&](const std::string& vectors) {
    CAPTURE(vectors);
    double worst = 0;
    for (int job = 0; job < (seed < 20 ? 20 : 6); ++job) {
      worst = std::max(worst, check_random_lattice(seed + job));
    }
    seed += 20;
    CHECK(worst > 0.02);
  });
}

TEST_CASE("the lattice keeps the promise in 300 random jobs", "[.long]") {
  double worst = 0;
  for (std::uint64_t job = 0; job < 300; ++job) {
    const std::uint64_t seed = std::uint64_t{Catch::rngSeed()} * 1000 + job;
    worst = std::max(worst, check_random_lattice(seed));
    CHECK(check_lattice_on_sphere(seed) <= 1);
  }
  CHECK(worst > 0.05);
}

TEST_CASE("the lattice gives the same bits in any window and on any number of threads") {
  Random random(6);
  const Grid wide = utm_grid(1200, 70, {1, 1});
  const Scene scene = {survey(random, 3000, wide)};
  const std::vector<double> whole = lattice_values(scene, Targets(wide), wide.whole());
  REQUIRE_FALSE(whole.empty());
  const auto first = whole.begin() + 37L * 1200 + 13;
  CHECK((lattice_values(scene, Targets(wide), {13, 37, 1100, 1}, 1) ==
         std::vector<double>(first, first + 1100)));
}

TEST_CASE("a steep power keeps the promise where far points are both dropped and interpolated") {
  Random random(GENERATE(1U, 2U, 3U));
  Scene scene = {rival_clusters(random), {.power = random.pick({17.0, 20.0, 30.5})}};
  const Bounds extent = middling.extent();
  scatter(scene.points, random, 900,
          {extent.west + 50, extent.south + 20, extent.west + 53, extent.south + 22});
  const Interpolator surface(scene.points, scene.model);
  const Targets targets(middling);
  const std::vector<Task> tasks = tasks_for(surface, targets);
  const Task& job = tasks.front();
  const tree::Design both = tree::interpolating_too(job, tree::design_for(job, {}).value()).value();
  const std::vector<double> values = values_by(job, tree::on_host(job, both), middling.whole());
  CHECK(share_of_promise(scene, values, direct_values(scene, targets), &targets) <= 1);
}

TEST_CASE("a weight interpolated at both ends is within the error that its gaps were chosen for") {
  const tree::Chebyshev rule(GENERATE(8U, 16U));
  const double power = GENERATE(0.5, 2, 7);
  const double error = std::pow(GENERATE(1e-2, 1e-5), rule.order() / 8);
  const tree::Separation separation = tree::separation_for(rule, power, error).value();
  const std::size_t order = rule.order();
  const auto nodes_for = [&](const tree::NodeBox& box, Position at) {
    tree::Chebyshev::Values across{};
    tree::Chebyshev::Values down{};
    rule.shares_at(at.x, across);
    rule.shares_at(at.y, down);
    std::vector<std::pair<Position, double>> nodes;
    for (std::size_t node = 0; node < order * order; ++node) {
      const Position offset = box.node_offset(rule, node);
      nodes.push_back({{box.centre.x + offset.x, box.centre.y + offset.y},
                       across[node % order] * down[node / order]});
    }
    return nodes;
  };

  Random random(order);
  double worst = 0;
  for (int trial = 0; trial < (order == 8 ? 600 : 60); ++trial) {
    const double gap = 2 * separation.target_gap;
    const double half = gap / separation.source_gap / 2;
    const double angle = random.pick({0.0, random.between(0, std::numbers::pi / 2)});
    const double along = angle == 0 ? random.pick({0.0, random.between(0, 1)}) : 1;
    const tree::NodeBox target = {{0, 0}, {1, 1}};
    const tree::NodeBox source = {
        {1 + half + gap * std::cos(angle), along * (1 + half) + gap * std::sin(angle)},
        {half, half}};
    const auto anywhere = [&] { return random.pick({-1.0, 1.0, random.between(-1, 1)}); };
    const Position cell = {anywhere(), anywhere()};
    const Position point = {anywhere(), anywhere()};
    const auto weight = [&](Position a, Position b) {
      return std::pow(squared_distance(a, b), -power / 2);
    };
    const auto proxies = nodes_for(source, point);
    double sum = 0;
    for (const auto& [node, share] : nodes_for(target, cell)) {
      for (const auto& [proxy, part] : proxies) sum += share * part * weight(node, proxy);
    }
    const Position exact = {source.centre.x + half * point.x, source.centre.y + half * point.y};
    worst = std::max(worst, std::abs(sum / weight(cell, exact) - 1));
  }
  CAPTURE(order, power, error);
  CHECK(worst <= error);
  CHECK(worst > error / 20);
}

TEST_CASE("the tree takes thin grids, oblong cells and small windows on the data") {
  const Grid shape = GENERATE(utm_grid(3000, 3), utm_grid(1, 700), utm_grid(150, 130, {0.1, 3}),
                              utm_grid(130, 150, {2, 0.7}));
  Random random(shape.columns());
  PointSet points = survey(random, 1500, shape);
  const Bounds extent = shape.extent();
  scatter(points, random, 1500,
          {extent.west - 5000, extent.south - 5000, extent.east + 5000, extent.north + 5000});
  check_tree({points}, Targets(shape), ways_of({Method::tree}));
}

TEST_CASE("the tree takes smoothing, several bands, dense points, and powers too steep to fit") {
  Random random(1);
  PointSet points = survey(random, 3000, middling);
  for (const double smoothing : {0.3, 30.0, 3000.0}) {
    check_tree({points, {.smoothing = smoothing}}, Targets(middling), tree_ways());
  }
  check_tree({points, {.power = 20, .smoothing = 5}}, Targets(middling), tree_ways());
  check_tree({points, {.power = 120}}, Targets(middling), ways_of({Method::tree}));
  for (const double missing : {0.0, 0.0, 0.5}) add_band(points, random, missing);
  check_tree({points}, Targets(middling), tree_ways());
  const Grid coarse = utm_grid(70, 60);
  check_tree({survey(random, 70000, coarse)}, Targets(coarse), tree_ways());
}

TEST_CASE("the tree takes places, which can leave out any point") {
  const Model model = GENERATE(Model{}, Model{.smoothing = 50}, Model{.power = 30});
  Random random(2);
  const Scene scene = {survey(random, 6000, middling), model};
  const PointSet& points = scene.points;
  std::vector<std::size_t> left_out = each_index(points.size());
  check_tree(scene, Targets(Places{points.x, points.y, left_out}), tree_ways());
  for (int i = 0; i < 20; ++i) left_out[random.below(points.size())] = random.below(points.size());
  check_tree(scene, Targets(Places{points.x, points.y, left_out}), tree_ways());
  const PointSet places = survey(random, 5000, middling);
  check_tree(scene, Targets(Places{places.x, places.y}), tree_ways());
}

TEST_CASE("the tree gives the same bits in batches as in one piece") {
  Random random(3);
  const Grid large = utm_grid(1100, 900);
  Scene scene = {survey(random, 3000, large)};
  const Way way = {Method::tree, device_or_host()};
  const std::vector<double> whole = compute(scene, Targets(large), way).values;
  scene.memory = std::size_t{16} << 20U;
  CHECK((compute(scene, Targets(large), way).values == whole));
}

TEST_CASE("the tree keeps the promise in a window that starts anywhere") {
  Random random(5);
  const Scene scene = {survey(random, 500, middling)};
  const Window window = {13, 37, 257, 1};
  const std::vector<double> whole = direct_values(scene, Targets(middling));
  const auto first = whole.begin() + 37L * 270 + 13;
  for (const char* device : {"host", first_device_name()}) {
    const Interpolator surface(scene.points, {}, {.method = Method::tree, .device = device});
    std::vector<double> cells(window.cells());
    surface.on(middling).read(window, cells);
    CHECK(share_of_promise(scene, cells, {first, first + 257}) <= 1);
  }
}

TEST_CASE("the tree's kernels are right on a tiny job", "[oclgrind]") {
  Random random(4);
  const Grid tiny = utm_grid(130, 3, {1, 1});
  PointSet points = scattered(random, 12, tiny.extent());
  add_pile(points, -500, 0, 90, 0.5);
  check_promise({points}, Targets(tiny), ways_of({Method::tree}));
  const PointSet places = scattered(random, 150, tiny.extent());
  check_promise({points}, Targets(Places{places.x, places.y}), ways_of({Method::tree}));
}

}  // namespace
}  // namespace idwgrid::test
