// Properties that need no oracle, so that a fault which the reference shares can't hide.
#include <algorithm>
#include <cmath>
#include <utility>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

/// As a file gives it: the double nearest to so many hundredths past the origin.
double hundredths(double origin, int count) {
  return (100 * origin + count) / 100;
}

/// 41 by 41 points, a tenth apart.
PointSet decimal_lattice(Random& random, Position origin) {
  PointSet points = points_of({});
  for (int i = 0; i < 41 * 41; ++i) {
    add(points, {hundredths(origin.x, i % 41 * 10), hundredths(origin.y, i / 41 * 10),
                 random.between(1, 2)});
  }
  return points;
}

/// Their limits and boundaries fall on the lattice's points.
std::vector<Model> lattice_models(Position origin) {
  const Line wall = {{hundredths(origin.x, 200), hundredths(origin.x, 200)},
                     {hundredths(origin.y, 150), hundredths(origin.y, 220)}};
  return {{.neighbors = 8},
          {.neighbors = 7},
          {.radius = 0.5, .statistics = {Statistic::count}},
          {.radius = 0.25},
          {.ellipse = {{0.5, 0.25, 90}}},
          {.sectors = 8, .per_sector = 1},
          {.neighbors = 6, .sectors = 4},
          {.neighbors = 7, .anisotropy = {{0.5, 45}}},
          {.neighbors = 30, .barriers = {wall}},
          {.neighbors = 3, .max_gap = 0.05}};
}

TEST_CASE("a tile equals that part of the whole, and so do places at its cells' centres") {
  const Position origin = GENERATE(Position{0, 0}, Position{-2, -2}, Position{500000, 5400000});
  // The centres lie between four points, between two, or on them.
  const auto [east, north] = GENERATE(std::pair(0, 0), std::pair(5, 0), std::pair(5, 5));
  const auto grid_from = [&, east = east, north = north](int west, int top, std::size_t side) {
    return Grid(hundredths(origin.x, west + east), hundredths(origin.y, top + north), {0.1, 0.1},
                {side, side});
  };
  std::vector<double> x;
  std::vector<double> y;
  for (int i = 0; i < 400; ++i) {
    x.push_back(hundredths(origin.x, 105 + east + i % 20 * 10));
    y.push_back(hundredths(origin.y, 295 + north - i / 20 * 10));
  }
  Random random(1);
  Scene scene = {decimal_lattice(random, origin)};
  std::size_t index = 0;
  for (const Model& model : lattice_models(origin)) {
    CAPTURE(origin.x, east, north, index);
    scene.model = model;
    const Way host = {Method::neighbors, {}};
    const std::vector<double> part =
        compute(scene,
                Targets(grid_from(0, 400, 40), {10, 10, 20, 20}, Metric(model, scene.points)), host)
            .values;
    const Targets tile = targets_for(scene, grid_from(100, 300, 20));
    std::vector<Way> ways = {host};
    if (east == 5 && north == 0) ways.push_back({Method::reference, {}});
    if (index++ == 0) ways.push_back({Method::neighbors, device_or_host()});
    check_promise(scene, tile, ways, part);
    check_promise(scene, targets_for(scene, Places{x, y}), {host}, part);
  }
}

TEST_CASE("a point that rounding puts just beyond a radius or a gap is within it") {
  const PointSet points = points_of({{0.4, 0, 7}});
  const std::vector<double> x = {0.1};
  const std::vector<double> y = {0};
  const Engine engine = {.method = GENERATE(Method::reference, Method::automatic)};
  CHECK(Interpolator(points, {.radius = 0.3}, engine).at({x, y})[0] == 7);
  CHECK(Interpolator(points, {.max_gap = 0.3}, engine).at({x, y})[0] == 7);
  CHECK(std::isnan(Interpolator(points, {.radius = 0.3 - 1e-14}, engine).at({x, y})[0]));
}

TEST_CASE("row order, shifting all longitudes, and points of weight 0 change nothing") {
  const std::uint64_t seed = GENERATE(range(0U, 12U));
  CAPTURE(seed);
  Random random(seed);
  // On a lattice, so that there are ties, and points half way round from a cell.
  Scene scene = {points_of({}),
                 random.pick({Model{.neighbors = 5}, Model{.neighbors = 6, .sectors = 4},
                              Model{.radius = 9e6}, Model{.max_gap = 9e5}})};
  for (int i = 0; i < 60; ++i) {
    add(scene.points, {5.0 * static_cast<double>(random.below(72)) - 180,
                       10.0 * static_cast<double>(random.below(15)) - 70, random.between(1, 2)});
  }
  scene.points.geographic = true;
  scene.model.statistics = {Statistic::count, Statistic::max, Statistic::stddev};
  if (seed % 3 > 0)
    scene.model.barriers = {{{20, 20}, {-35, 35}}, {{150, -160, -170, 150}, {-20, -30, 40, -20}}};
  const auto grid_from = [](double west) { return Grid(west, 75, {10, 10}, {36, 15}); };
  const Way way = {seed % 2 == 0 ? Method::automatic : Method::reference, {}};
  const std::vector<double> cells = compute(scene, targets_for(scene, grid_from(-180)), way).values;

  Scene reversed = scene;
  for (auto* column : {&reversed.points.x, &reversed.points.y, &reversed.points.bands[0].values}) {
    std::ranges::reverse(*column);
  }
  check_promise(reversed, targets_for(reversed, grid_from(-180)), {way}, cells);

  Scene shifted = scene;
  const double shift = random.pick({0.1, 77.7, 180.0});
  for (double& x : shifted.points.x) x = std::remainder(x + shift, 360);
  for (Line& line : shifted.model.barriers) {
    for (double& x : line.x) x = std::remainder(x + shift, 360);
  }
  check_promise(shifted, targets_for(shifted, grid_from(shift - 180)), {way}, cells);

  // The same cells in another frame, whose seam lies among the points.
  std::vector<double> turned = cells;
  for (auto row = turned.begin(); row != turned.end(); row += 36)
    std::rotate(row, row + 18, row + 36);
  check_promise(scene, targets_for(scene, grid_from(0)), {way}, turned);

  Scene padded = scene;
  padded.points.weights.assign(scene.points.size(), 1);
  for (const Point& point :
       {Point{5, 0, 1e9}, Point{1e6, 999, -1e9}, Point{scene.points.x[0], scene.points.y[0], 0}}) {
    add(padded.points, point);
    padded.points.weights.push_back(0);
  }
  check_promise(padded, targets_for(padded, grid_from(-180)), {way}, cells);
}

}  // namespace
}  // namespace idwgrid::test
