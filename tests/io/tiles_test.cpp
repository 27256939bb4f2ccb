// Points on disk, in tiles of a few hundred, against the reference over all of them.
#include <cmath>

#include "analysis/verifier.hpp"
#include "catch.hpp"
#include "engine/computation.hpp"
#include "harness/scratch.hpp"
#include "jobs/tiled_surface.hpp"
#include "support/scenes.hpp"

namespace idwgrid::test {
namespace {

/// With a void that is wider than a tile, repeats, and now and then weights or one large value.
PointSet survey_with_void(Random& random, const Grid& grid) {
  const Bounds area = grid.extent();
  const PointSet even = scattered(random, 9000, area);
  const Position lake = {random.between(area.west, area.east), centre_of(area).y};
  const bool has_weights = random.below(3) == 0;
  PointSet points;
  for (std::size_t i = 0; i < even.size(); ++i) {
    if (std::sqrt(squared_distance(lake, {even.x[i], even.y[i]})) < longer_side(area) / 3) continue;
    append_point(points, even, i % 9 == 1 && points.size() > 0 ? i - 1 : i);
    points.bands[0].values.back() = even.bands[0].values[i] - 0.3;
    if (has_weights) points.weights.push_back(random.pick({0.0, 0.5, 1.0, 3.0}));
  }
  if (random.below(3) == 0) points.bands[0].values[random.below(points.size())] = 1e6;
  return points;
}

std::shared_ptr<SpilledPoints> spilled_in_parts(const PointSet& points, const Scratch& folder) {
  const ReadOptions options;
  Spill spill(5000, folder / "out.tif", {});
  spill.start(1, options);
  Input input;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i % 1000 == 999) spill.take(std::exchange(input.points, {}));
    append_point(input.points, points, i);
  }
  spill.finish(input);
  spill.gather(input);
  return spill.release();
}

Model model_of_kind(std::size_t kind, Random& random) {
  const double power = random.pick({1.0, 2.0, 3.5});
  const std::vector<Model> models = {
      {.power = power, .neighbors = 1 + random.below(12)},
      {.power = power, .radius = 0.3, .min_points = 2},
      {.neighbors = 8, .fit = Fit::plane},
      {.power = power},
      {.neighbors = 5, .max_gap = 0.5, .anisotropy = Anisotropy{1.1, 30}},
  };
  return models[kind % models.size()];
}

}  // namespace

TEST_CASE("a raster from tiles keeps both bounds") {
  const std::size_t seed = GENERATE(range(0, 10));
  CAPTURE(seed);
  Random random(seed);
  const Grid grid = utm_grid(61, 47);
  const PointSet points = survey_with_void(random, grid);
  Settings settings{.model = model_of_kind(seed, random), .engine = {.device = "host"}};
  settings.read.duplicates = random.pick({Duplicates::keep, Duplicates::mean});
  const Scratch folder;
  auto spilled = spilled_in_parts(points, folder);
  const Tiling tiling(*spilled, settings, grid, TileJob::Wanted::at_centres, 1500);
  TiledSurface tiles(tiling, std::move(spilled), folder / "out.tif", {});
  CHECK(tiles.tiles() > 3);
  CHECK(folder.names().empty());

  const Interpolator whole(merge_duplicates(points, settings.read.duplicates), settings.model);
  for_each_piece(grid.whole(), {40, 30}, [&](const Window& window) {
    std::vector<double> cells(window.cells());
    tiles.read(window, std::span(cells), {});
    CHECK_NOTHROW(std::ignore = verify_window<double>(whole, grid, window, cells, 60));
  });
}

TEST_CASE("places anywhere in the tiles get the values of all the points together") {
  const std::size_t seed = GENERATE(0, 2);
  Random random(seed);
  const Grid grid = utm_grid(16, 12, {0.4, 0.4});
  const PointSet points = survey_with_void(random, grid);
  const Settings settings{.model = model_of_kind(seed, random), .engine = {.device = "host"}};
  const Scratch folder;
  auto spilled = spilled_in_parts(points, folder);
  const Tiling tiling(*spilled, settings, grid, TileJob::Wanted::anywhere, 2500);
  TiledSurface tiles(tiling, std::move(spilled), folder / "out.laz", {});
  CHECK(tiles.tiles() > 1);

  const PointSet places = scattered(random, 200, grid.extent());
  const std::vector<double> found = tiles.at({places.x, places.y});
  const std::vector<double> exact =
      Interpolator(points, settings.model, {.method = Method::reference}).at({places.x, places.y});
  const double allowed = 1e-5 * (tiles.summary().highest - tiles.summary().lowest);
  for (std::size_t i = 0; i < exact.size(); ++i) CHECK(std::abs(found[i] - exact[i]) <= allowed);
}

}  // namespace idwgrid::test
