// The surface of points that are on disk, computed a tile at a time. Each band has gaps of its own,
// so each is a TileJob of its own.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "geometry/box_tree.hpp"
#include "pipeline/source.hpp"
#include "pipeline/tiler.hpp"

namespace idwgrid {

/// The model for one of its bands.
[[nodiscard]] Model model_of_band(Model model, std::size_t band);

/// For tiles that are wanted anywhere within the bounds. Nothing is computed at its cells.
[[nodiscard]] Grid grid_around(const Bounds& bounds, bool on_sphere);

class Tiles {
 public:
  /// Plans the tiles from the source's survey. The model says whether it is on the sphere.
  Tiles(const PointSource& points, const Model& model, const Engine& engine, const Grid& grid,
        TileJob::Wanted wanted);

  /// Whether some tile needs nearly all of its band's points, and more than memory holds.
  [[nodiscard]] bool save_nothing() const { return save_nothing_; }

  /// Sorts the points into blocks, and cuts those into the pieces that each tile needs. Both go to
  /// files, and each file is dropped once the next is complete.
  void fill(PointSource points, const Progress& progress);

  /// As Raster::read.
  void read(const Window& window, CellSpan cells, const Progress& progress);
  /// As Interpolator::at, for tiles that are wanted anywhere, at places within their grid.
  [[nodiscard]] std::vector<double> at(const Places& places, const Progress& progress);

  /// The index of the band's tile that serves a place in at().
  [[nodiscard]] std::uint32_t tile_at(std::size_t band, Position place) const;
  /// The number of tiles, for the band that has the most.
  [[nodiscard]] std::size_t count() const;
  /// The plan of the largest window that has been read; before any, the likely one.
  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  using Batches = std::vector<PointFile::Batch>;

  struct StoredTile : RasterTile {
    Batches points = {};
    Batches proxies = {};
  };

  struct TiledBand {
    /// None for a band without a value.
    std::optional<TileJob> job;
    std::vector<BlockCut> cuts;
    std::vector<Batches> blocks;
    std::vector<StoredTile> tiles;
    /// Of the tiles' windows, in columns and rows.
    BoxTree windows;
  };

  void cut_blocks(TiledBand& band, PointFile& blocks, const Progress& progress);
  [[nodiscard]] const TileJob::Tile& load(const TiledBand& band, const StoredTile& tile);
  void note(const Plan& plan, std::size_t targets);
  /// The band's value, and then its statistics.
  template <typename Cell>
  void read_band(const TiledBand& band, const Window& window, std::span<Cell> cells,
                 const Progress& progress);
  /// Computes band after band, and calls `take(index, cells)` for each of the results.
  template <typename Cell, typename Take>
  void for_each_result(const Window& window, const Progress& progress, const Take& take);
  /// Thousands of bands leave memory for only small windows, and setting up every band for each of
  /// those would grow with the square of the bands. So a whole square is computed once and kept on
  /// disk. This copies its share of the window.
  template <typename Cell>
  void read_kept(const Window& square, const Window& window, std::span<Cell> cells,
                 const Progress& progress);
  [[nodiscard]] std::size_t parts() const { return 1 + model_.statistics.size(); }
  /// Where a band's value (0) or a statistic of it (from 1) stands among the results.
  [[nodiscard]] std::size_t result_of(std::size_t band, std::size_t part) const;
  template <typename Cell>
  void fill_empty_bands(std::span<Cell> results, std::size_t targets) const;

  Model model_;
  unsigned threads_;
  Window whole_;
  std::vector<TiledBand> bands_;
  bool save_nothing_ = false;
  std::optional<PointFile> pieces_;
  /// Some squares' cells, each in a slot of the file. For each slot, the first row of its square
  /// and the size of a cell.
  std::optional<PointFile> kept_cells_;
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> kept_;
  /// The last one that was asked for.
  const StoredTile* last_ = nullptr;
  std::optional<TileJob::Tile> loaded_;
  Plan plan_;
  std::size_t planned_targets_ = 0;
};

}  // namespace idwgrid
