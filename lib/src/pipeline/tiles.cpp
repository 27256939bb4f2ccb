#include "pipeline/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/progress.hpp"
#include "model/checks.hpp"
#include "model/lines.hpp"
#include "model/variogram.hpp"
#include "task/method.hpp"

namespace idwgrid {
namespace {

/// The side of the writer's windows, so that no tile is loaded for two of them.
constexpr std::size_t largest_tile = 2048;

Bounds box_of_cells(const Window& window) {
  return {static_cast<double>(window.column), static_cast<double>(window.row),
          static_cast<double>(window.column + window.columns - 1),
          static_cast<double>(window.row + window.rows - 1)};
}

}  // namespace

Model model_of_band(Model model, std::size_t band) {
  model.power = power_of(model, band);
  model.band_powers.clear();
  if (model.variograms.size() > 1) {
    // Lines are spaced by the first band's lag.
    const Variogram own = model.variograms.at(band);
    model.variograms = {has_lines(model) ? at_lag(own, model.variograms[0].lag) : own};
  }
  return model;
}

Grid grid_around(const Bounds& bounds, bool on_sphere) {
  const double size = std::max({-bounds.west, -bounds.south, bounds.east, bounds.north, 1.0});
  const double margin = 1e-6 * size;
  const double pole = on_sphere ? 90 : HUGE_VAL;
  const double east = std::min(bounds.east + margin, bounds.west - margin + 4 * pole);
  const Bounds extent = {bounds.west - margin, std::max(bounds.south - margin, -pole), east,
                         std::min(bounds.north + margin, pole)};
  const auto cells_along = [&](double length) {
    return 1 + static_cast<std::size_t>(4095 * length / longer_side(extent));
  };
  return Grid::fitted(extent, {.extent = extent,
                               .size = GridSize{cells_along(extent.east - extent.west),
                                                cells_along(extent.north - extent.south)}});
}

Tiles::Tiles(const PointSource& points, const Model& model, const Engine& engine, const Grid& grid,
             TileJob::Wanted wanted)
    : model_(model),
      threads_(engine.threads),
      whole_(grid.whole()),
      bands_(points.summaries.size()) {
  // A tile's points get half of the memory, and its computation a quarter.
  Engine own = engine;
  own.memory = std::max(engine.memory / 4, least_memory);
  const std::size_t side = wanted == TileJob::Wanted::anywhere ? SIZE_MAX / 2 : largest_tile;
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    const PointSummary& summary = points.summaries[i];
    if (summary.count == 0) continue;
    TiledBand& band = bands_[i];
    Tiler tiler(band.job.emplace(model_of_band(model, i), own, grid, summary, wanted),
                points.samples[i], points.room / 2);
    band.cuts = tiler.cuts();
    band.blocks.resize(tiler.blocks());
    for_each_piece(grid.whole(), {side, side}, [&](const Window& window) {
      for (RasterTile& tile : tiler.tiles(window)) band.tiles.push_back({std::move(tile)});
    });
    std::vector<Bounds> windows;
    for (const StoredTile& tile : band.tiles) windows.push_back(box_of_cells(tile.window));
    band.windows = BoxTree(std::move(windows));
    const auto too_many = static_cast<double>(std::max(points.room, summary.count / 8 * 7));
    save_nothing_ = save_nothing_ || tiler.most_points() > too_many;
  }
  const bool selects = model.neighbors > 0 || model.radius || model.ellipse;
  const MethodEntry* entry = estimator_of(model).method;
  const Method likely =
      entry != nullptr ? entry->method : (selects ? Method::neighbors : Method::tree);
  plan_.method = engine.method != Method::automatic ? engine.method : likely;
}

void Tiles::fill(PointSource points, const Progress& progress) {
  PointFile blocks(points.output);
  pieces_.emplace(points.output);
  kept_cells_.emplace(points.output);
  points.for_each_band(progress, [&](PointSet batch, std::size_t first) {
    const bool is_whole = bands_.size() == 1 && points.summaries[0].count == points.rows;
    for (std::size_t i = 0; i < batch.bands.size(); ++i) {
      TiledBand& band = bands_[first + i];
      if (!band.job) continue;
      const auto block_of = [&](Position at) {
        return block_holding(band.cuts, band.job->placed(at.x, at.y));
      };
      blocks.deal(is_whole ? std::exchange(batch, {}) : band_of(batch, i), block_of, band.blocks,
                  threads_);
    }
  });
  points = {};
  for (std::size_t i = 0; i < bands_.size(); ++i)
    cut_blocks(bands_[i], blocks, part_of(progress, i, 1, bands_.size()));
}

void Tiles::cut_blocks(TiledBand& band, PointFile& blocks, const Progress& progress) {
  std::vector<std::vector<StoredTile*>> served(band.blocks.size());
  for (StoredTile& tile : band.tiles) {
    for (const std::size_t block : tile.blocks) served[block].push_back(&tile);
  }
  for (std::size_t block = 0; block < band.blocks.size(); ++block) {
    report_progress(progress,
                    (static_cast<double>(block) + 0.5) / static_cast<double>(served.size()));
    const std::vector<StoredTile*>& near = served[block];
    if (band.blocks[block].empty() || (near.empty() && !band.job->has_far_pieces())) continue;
    std::vector<RasterTile> wanted;
    for (const RasterTile* tile : near) wanted.push_back(*tile);
    band.job->cut(blocks.read(band.blocks[block]), wanted,
                  [&](std::size_t i, const TilePiece& piece) {
                    const PointFile::Batch points = pieces_->add(piece.points);
                    const PointFile::Batch proxies = pieces_->add_numbers(piece.proxies);
                    const auto give = [&](StoredTile& tile) {
                      if (points.count > 0) tile.points.push_back(points);
                      if (proxies.count > 0) tile.proxies.push_back(proxies);
                    };
                    if (i < near.size()) return give(*near[i]);
                    for (StoredTile& tile : band.tiles) {
                      if (!std::ranges::binary_search(near, &tile)) give(tile);
                    }
                  });
  }
  band.blocks = {};
  for (StoredTile& tile : band.tiles) tile.discs = std::vector<Disc>();
}

const TileJob::Tile& Tiles::load(const TiledBand& band, const StoredTile& tile) {
  if (last_ == &tile) return *loaded_;
  last_ = nullptr;
  loaded_.reset();
  TilePiece joined{pieces_->read(tile.points)};
  for (const PointFile::Batch& batch : tile.proxies) pieces_->append_numbers(batch, joined.proxies);
  loaded_ = band.job->tile_of(std::move(joined));
  last_ = &tile;
  return *loaded_;
}

void Tiles::note(const Plan& plan, std::size_t targets) {
  if (targets <= planned_targets_) return;
  plan_ = plan;
  planned_targets_ = targets;
}

std::uint32_t Tiles::tile_at(std::size_t band, Position place) const {
  const TiledBand& own = bands_[band];
  std::size_t found = 0;
  own.windows.for_each_meeting(box_of_cells(own.job.value().cell_at(place.x, place.y)),
                               [&](std::size_t tile) { found = tile; });
  return static_cast<std::uint32_t>(found);
}

std::size_t Tiles::count() const {
  std::size_t most = 0;
  for (const TiledBand& band : bands_) most = std::max(most, band.tiles.size());
  return most;
}

std::size_t Tiles::result_of(std::size_t band, std::size_t part) const {
  return output_band(band, part, bands_.size(), model_);
}

template <typename Cell>
void Tiles::fill_empty_bands(std::span<Cell> results, std::size_t targets) const {
  for (std::size_t band = 0; band < bands_.size(); ++band) {
    for (std::size_t part = 0; !bands_[band].job && part < parts(); ++part) {
      const bool counts = part > 0 && model_.statistics[part - 1] == Statistic::count;
      std::ranges::fill(results.subspan(result_of(band, part) * targets, targets),
                        static_cast<Cell>(counts && !model_.max_gap ? 0 : std::nan("")));
    }
  }
}

template <typename Cell>
void Tiles::read_band(const TiledBand& band, const Window& window, std::span<Cell> cells,
                      const Progress& progress) {
  std::size_t done = 0;
  for (const StoredTile& tile : band.tiles) {
    const Window own = overlap(tile.window, window);
    if (own.cells() == 0) continue;
    std::vector<Cell> found(own.cells() == window.cells() ? 0 : own.cells() * parts());
    note(band.job->read(own, load(band, tile), found.empty() ? cells : std::span(found),
                        part_of(progress, done, own.cells(), window.cells())),
         own.cells());
    paste<Cell>(own, found, window, cells);
    done += own.cells();
  }
}

template <typename Cell, typename Take>
void Tiles::for_each_result(const Window& window, const Progress& progress, const Take& take) {
  std::vector<Cell> found(window.cells() * parts());
  for (std::size_t band = 0; band < bands_.size(); ++band) {
    read_band<Cell>(bands_[band], window, found, part_of(progress, band, 1, bands_.size()));
    for (std::size_t part = 0; part < parts(); ++part)
      take(result_of(band, part), std::span(found).subspan(part * window.cells(), window.cells()));
  }
}

template <typename Cell>
void Tiles::read_kept(const Window& square, const Window& window, std::span<Cell> cells,
                      const Progress& progress) {
  // Windows come row after row, and one may lie across two rows of squares.
  const std::size_t slot = square.column / quick_side * 2 + square.row / quick_side % 2;
  const std::size_t results = bands_.size() * parts();
  const std::size_t room = overlap(whole_, {0, 0, quick_side, quick_side}).cells();
  const auto start_of = [&](std::size_t result, std::size_t row) {
    return ((slot * results + result) * room + row * square.columns) * sizeof(Cell);
  };
  if (const std::pair wanted(square.row, sizeof(Cell)); kept_[slot] != wanted) {
    kept_[slot] = {};
    for_each_result<Cell>(square, progress, [&](std::size_t result, std::span<const Cell> own) {
      kept_cells_->write(start_of(result, 0), std::as_bytes(own));
    });
    kept_[slot] = wanted;
  }
  const Window own = overlap(square, window);
  std::vector<Cell> rows(own.rows * square.columns);
  for (std::size_t result = 0; result < results; ++result) {
    kept_cells_->read(start_of(result, own.row - square.row),
                      std::as_writable_bytes(std::span(rows)));
    for (std::size_t row = 0; row < own.rows; ++row) {
      paste<Cell>(
          {own.column, own.row + row, own.columns, 1},
          std::span(rows).subspan(row * square.columns + own.column - square.column, own.columns),
          window, cells.subspan(result * window.cells()));
    }
  }
}

void Tiles::read(const Window& window, CellSpan cells, const Progress& progress) {
  const std::size_t left = window.column % quick_side;
  const std::size_t top = window.row % quick_side;
  const Window squares = overlap(
      whole_, {window.column - left, window.row - top, round_up(left + window.columns, quick_side),
               round_up(top + window.rows, quick_side)});
  const auto read_all = [&]<typename Cell>(std::span<Cell> all) {
    if (bands_.size() == 1) {
      read_band(bands_[0], window, all, progress);
    } else if (4 * window.cells() > squares.cells() || window.rows > quick_side) {
      for_each_result<Cell>(window, progress, [&](std::size_t result, std::span<const Cell> own) {
        std::ranges::copy(own, &all[result * window.cells()]);
      });
    } else {
      std::size_t done = 0;
      for_each_piece(squares, {quick_side, quick_side}, [&](const Window& square) {
        const std::size_t size = overlap(square, window).cells();
        read_kept(square, window, all, part_of(progress, done, size, window.cells()));
        done += size;
      });
    }
    fill_empty_bands(all, window.cells());
  };
  std::visit(read_all, cells);
}

std::vector<double> Tiles::at(const Places& places, const Progress& progress) {
  const std::size_t count = places.x.size();
  std::vector<double> values(count * bands_.size() * parts());
  fill_empty_bands(std::span(values), count);
  std::size_t done = 0;
  for (std::size_t band = 0; band < bands_.size(); ++band) {
    const auto& [job, cuts, blocks, tiles, windows] = bands_[band];
    if (!job) continue;
    std::vector<std::vector<std::uint32_t>> members(tiles.size());
    for (std::uint32_t i = 0; i < count; ++i)
      members[tile_at(band, {places.x[i], places.y[i]})].push_back(i);
    for (std::size_t tile = 0; tile < tiles.size(); ++tile) {
      const std::vector<std::uint32_t>& own = members[tile];
      if (own.empty()) continue;
      PointSet at;
      for (const std::uint32_t i : own) {
        at.x.push_back(places.x[i]);
        at.y.push_back(places.y[i]);
      }
      std::vector<double> found(own.size() * parts());
      note(job->read(Places{at.x, at.y}, load(bands_[band], tiles[tile]), std::span(found),
                     part_of(progress, done, own.size(), bands_.size() * count)),
           own.size());
      for (std::size_t i = 0; i < found.size(); ++i)
        values[result_of(band, i / own.size()) * count + own[i % own.size()]] = found[i];
      done += own.size();
    }
  }
  return values;
}

}  // namespace idwgrid
