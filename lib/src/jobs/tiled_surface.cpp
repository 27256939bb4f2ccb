#include "jobs/tiled_surface.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// The side of the writer's windows, so that no tile is loaded for two of them.
constexpr std::size_t largest_tile = 2048;

Window overlap(const Window& a, const Window& b) {
  const std::size_t column = std::max(a.column, b.column);
  const std::size_t row = std::max(a.row, b.row);
  const std::size_t right = std::min(a.column + a.columns, b.column + b.columns);
  const std::size_t bottom = std::min(a.row + a.rows, b.row + b.rows);
  return {column, row, std::max(right, column) - column, std::max(bottom, row) - row};
}

void report_step(const Progress& progress, std::size_t step, std::size_t steps) {
  report_progress(progress, (static_cast<double>(step) + 0.5) / static_cast<double>(steps));
}

/// Returns the batches of each block. Points of weight 0 are dropped.
std::vector<std::vector<PointFile::Batch>> sort_into_blocks(SpilledPoints& spilled,
                                                            const Tiling& tiling, PointFile& file,
                                                            const Progress& progress) {
  std::vector<std::vector<PointFile::Batch>> blocks(tiling.blocks);
  for (std::size_t batch = 0; batch < spilled.batches.size(); ++batch) {
    report_step(progress, batch, spilled.batches.size());
    PointSet points = spilled.file.read(spilled.batches[batch]);
    std::vector<std::uint32_t> places(points.size());
    parallel_for(points.size(), 1U << 16U, tiling.settings.engine.threads,
                 [&](std::size_t first, std::size_t last) {
                   for (std::size_t i = first; i < last; ++i) {
                     places[i] = has_weight(points, i)
                                     ? block_holding(tiling.cuts, {points.x[i], points.y[i]})
                                     : static_cast<std::uint32_t>(blocks.size());
                   }
                 });
    std::vector<std::uint32_t> starts(blocks.size() + 2);
    for (const std::uint32_t block : places) ++starts[block + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> next = starts;
    for (std::uint32_t& place : places) place = next[place]++;
    std::vector<double> sorted(points.size());
    for (auto* column : {&points.x, &points.y, &points.bands[0].values, &points.weights}) {
      if (column->empty()) continue;
      for (std::size_t i = 0; i < places.size(); ++i) sorted[places[i]] = (*column)[i];
      column->swap(sorted);
    }
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      if (const std::size_t count = starts[block + 1] - starts[block]; count > 0)
        blocks[block].push_back(file.add(points, starts[block], count));
    }
  }
  return blocks;
}

}  // namespace

Tiling::Tiling(const SpilledPoints& points, const Settings& chosen, const Grid& grid,
               TileJob::Wanted where, std::size_t tile_points)
    : settings(chosen), wanted(where), cells(grid) {
  PointSet sample = points.sample;
  sample.weights.assign(sample.size(), static_cast<double>(points.summary.count) /
                                           static_cast<double>(sample.size()));
  const Tiler tiler(
      {settings.model, settings.engine, settings.read.duplicates, grid, points.summary, wanted},
      std::move(sample), tile_points);
  cuts = tiler.cuts();
  blocks = tiler.blocks();
  const std::size_t side = wanted == TileJob::Wanted::anywhere ? SIZE_MAX / 2 : largest_tile;
  for_each_piece(grid.whole(), {side, side}, [&](const Window& window) {
    std::ranges::move(tiler.tiles(window), std::back_inserter(tiles));
  });
}

TiledSurface::TiledSurface(const Tiling& tiling, std::shared_ptr<SpilledPoints> points,
                           const std::filesystem::path& output, const Progress& progress)
    : summary_(points->summary), pieces_(output) {
  const Settings& settings = tiling.settings;
  PointFile file(output);
  std::vector<Batches> blocks = sort_into_blocks(*points, tiling, file, progress);
  points.reset();
  if (settings.read.duplicates != Duplicates::keep) merge_blocks(file, blocks, settings, progress);
  job_.emplace(settings.model, settings.engine, Duplicates::keep, tiling.cells, summary_,
               tiling.wanted);
  cut_blocks(file, blocks, tiling, progress);
  plan_.method = settings.engine.method != Method::automatic ? settings.engine.method
                 : job_->uses_all_points()                   ? Method::tree
                                                             : Method::neighbors;
}

// Merging may narrow the range of the values, which the tiles must know before they are cut.
void TiledSurface::merge_blocks(PointFile& file, std::vector<Batches>& blocks,
                                const Settings& settings, const Progress& progress) {
  summary_.lowest = HUGE_VAL;
  summary_.highest = -HUGE_VAL;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    report_step(progress, block, blocks.size());
    PointSet points = file.read(blocks[block]);
    const std::size_t count = points.size();
    if (count == 0) continue;
    points = merge_duplicates(std::move(points), settings.read.duplicates, settings.engine.threads);
    const auto [lowest, highest] = std::ranges::minmax(points.bands[0].values);
    summary_.lowest = std::min(summary_.lowest, lowest);
    summary_.highest = std::max(summary_.highest, highest);
    merged_ += count - points.size();
    if (points.size() < count) blocks[block] = {file.add(points)};
  }
}

void TiledSurface::cut_blocks(PointFile& file, const std::vector<Batches>& blocks,
                              const Tiling& tiling, const Progress& progress) {
  std::vector<std::vector<std::size_t>> served(blocks.size());
  for (const RasterTile& tile : tiling.tiles) {
    for (const std::size_t block : tile.blocks) served[block].push_back(tiles_.size());
    tiles_.push_back({tile.window});
  }
  const bool has_proxies = job_->proxy_gap().has_value();
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    report_step(progress, block, blocks.size());
    if (blocks[block].empty() || (served[block].empty() && !has_proxies)) continue;
    std::vector<RasterTile> near;
    for (const std::size_t tile : served[block]) near.push_back(tiling.tiles[tile]);
    std::vector<std::array<PointFile::Batch, 2>> stored;
    for (const TilePiece& piece : job_->cut(file.read(blocks[block]), near))
      stored.push_back({pieces_.add(piece.points), pieces_.add_records(piece.proxies)});
    for (std::size_t tile = 0, next = 0; tile < tiles_.size(); ++tile) {
      const bool is_near = next < near.size() && served[block][next] == tile;
      if (!is_near && !has_proxies) continue;
      const auto [points, proxies] = is_near ? stored[next++] : stored.back();
      if (points.count > 0) tiles_[tile].points.push_back(points);
      if (proxies.count > 0) tiles_[tile].proxies.push_back(proxies);
    }
  }
}

const Interpolator& TiledSurface::surface_of(const Tile& tile) {
  if (loaded_ == &tile) return *surface_;
  loaded_ = nullptr;
  surface_.reset();
  TilePiece joined{pieces_.read(tile.points)};
  for (const PointFile::Batch& batch : tile.proxies) pieces_.append_records(batch, joined.proxies);
  surface_ = job_->surface_of(std::move(joined));
  loaded_ = &tile;
  return *surface_;
}

void TiledSurface::note(const Plan& plan, std::size_t targets) {
  if (targets <= planned_targets_) return;
  plan_ = plan;
  planned_targets_ = targets;
}

void TiledSurface::read(const Window& window, CellSpan cells, const Progress& progress) {
  std::size_t done = 0;
  for (const Tile& tile : tiles_) {
    const Window part = overlap(tile.window, window);
    if (part.cells() == 0) continue;
    const Progress overall = part_of(progress, done, part.cells(), window.cells());
    const auto read_part = [&]<typename Cell>(std::span<Cell> all) {
      const bool is_whole = part.cells() == window.cells();
      std::vector<Cell> own(is_whole ? 0 : all.size() / window.cells() * part.cells());
      note(job_->read(part, surface_of(tile), is_whole ? all : std::span(own), overall),
           part.cells());
      paste(part, own, window, all);
    };
    std::visit(read_part, cells);
    done += part.cells();
  }
}

std::vector<double> TiledSurface::at(const Places& places) {
  const Grid& grid = job_->grid();
  const Bounds extent = grid.extent();
  const auto cell_at = [](double offset, double size, std::size_t count) {
    return static_cast<std::size_t>(std::clamp(offset / size, 0.0, static_cast<double>(count - 1)));
  };
  std::vector<std::vector<std::uint32_t>> members(tiles_.size());
  for (std::size_t i = 0, tile = 0; i < places.x.size(); ++i) {
    const Window cell{cell_at(places.x[i] - extent.west, grid.cell().width, grid.columns()),
                      cell_at(extent.north - places.y[i], grid.cell().height, grid.rows()), 1, 1};
    while (!holds(tiles_[tile].window, cell)) tile = (tile + 1) % tiles_.size();
    members[tile].push_back(static_cast<std::uint32_t>(i));
  }

  std::vector<double> values(places.x.size());
  // The tile that is loaded comes first.
  const auto first = static_cast<std::size_t>(loaded_ != nullptr ? loaded_ - tiles_.data() : 0);
  for (std::size_t step = 0; step < tiles_.size(); ++step) {
    const std::size_t tile = (first + step) % tiles_.size();
    const std::vector<std::uint32_t>& own = members[tile];
    if (own.empty()) continue;
    PointSet at;
    for (const std::uint32_t i : own) {
      at.x.push_back(places.x[i]);
      at.y.push_back(places.y[i]);
    }
    Plan plan;
    const std::vector<double> found = job_->at({at.x, at.y}, surface_of(tiles_[tile]), plan);
    note(plan, own.size());
    for (std::size_t i = 0; i < own.size(); ++i) values[own[i]] = found[i];
  }
  return values;
}

}  // namespace idwgrid
