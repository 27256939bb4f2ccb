// The surface of points that are on disk, computed a tile at a time.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/tiler.hpp"
#include "io/read/spill.hpp"
#include "model/cell_source.hpp"
#include "model/options/settings.hpp"

namespace idwgrid {

/// Which points each part of a grid needs.
struct Tiling {
  /// A tile needs about `tile_points` at most. Throws UsageError where one cell needs more.
  Tiling(const SpilledPoints& points, const Settings& chosen, const Grid& grid,
         TileJob::Wanted where, std::size_t tile_points);

  const Settings& settings;
  TileJob::Wanted wanted;
  Grid cells;
  std::vector<BlockCut> cuts;
  std::size_t blocks = 0;
  std::vector<RasterTile> tiles;
};

/// It sorts the points into blocks, and cuts those into the pieces that each tile needs. Both go to
/// files beside `output`, and each file is dropped once the next is complete.
class TiledSurface {
 public:
  TiledSurface(const Tiling& tiling, std::shared_ptr<SpilledPoints> points,
               const std::filesystem::path& output, const Progress& progress);

  /// As Raster::read.
  void read(const Window& window, CellSpan cells, const Progress& progress);
  /// For a tiling that is wanted anywhere, at places within its grid.
  [[nodiscard]] std::vector<double> at(const Places& places);

  [[nodiscard]] std::size_t tiles() const { return tiles_.size(); }
  /// The points that joined another at their location.
  [[nodiscard]] std::size_t merged() const { return merged_; }
  [[nodiscard]] const PointSummary& summary() const { return summary_; }
  /// Of the largest part so far; before any, the likely one.
  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  using Batches = std::vector<PointFile::Batch>;

  struct Tile {
    Window window;
    Batches points;
    Batches proxies;
  };

  void merge_blocks(PointFile& file, std::vector<Batches>& blocks, const Settings& settings,
                    const Progress& progress);
  void cut_blocks(PointFile& file, const std::vector<Batches>& blocks, const Tiling& tiling,
                  const Progress& progress);
  [[nodiscard]] const Interpolator& surface_of(const Tile& tile);
  void note(const Plan& plan, std::size_t targets);

  PointSummary summary_;
  std::size_t merged_ = 0;
  std::optional<TileJob> job_;
  PointFile pieces_;
  std::vector<Tile> tiles_;
  /// The last one that was asked for.
  const Tile* loaded_ = nullptr;
  std::optional<Interpolator> surface_;
  Plan plan_;
  std::size_t planned_targets_ = 0;
};

}  // namespace idwgrid
