// One band of a raster, computed in tiles from points that are held in blocks. Each block is cut
// into the pieces that tiles need, and a tile is read from its pieces, joined. A piece has the
// points that the tile's cells may select. Where every point counts, it has the near ones, and
// proxies for the others. For kriging it also has the coarser and coarser points that its patches
// take from farther away, and for a TIN the corners of the triangles over the tile.
//
// The same steps run on disk and in Dask. Nothing here holds more than one block or one tile.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/message.hpp"
#include "geometry/quadtree.hpp"
#include "model/cell_source.hpp"
#include "model/point_summary.hpp"
#include "model/variogram.hpp"
#include "sums/tree/summariser.hpp"

namespace idwgrid {

/// x, y and the radius, which is on the ground: in metres on the sphere, and without anisotropy.
using Disc = std::array<double, 3>;

struct RasterTile {
  Window window;
  /// They hold every point that its cells select. Empty where the job has proxies.
  std::vector<Disc> discs;
  /// Those that cut a piece for it. Every other block sends its far piece, if the job has such.
  std::vector<std::size_t> blocks;
  /// The discs hold more points than a tile should, as beside a tight cluster, so its pieces are
  /// pruned to those that a cell may have among its nearest.
  bool is_crowded = false;
};

struct TilePiece {
  PointSet points;
  std::vector<double> proxies;
};

/// Why a cell may need any one of the points, so that tiles would save nothing. Otherwise empty.
[[nodiscard]] Prose why_all_points(const Model& model, const Engine& engine);

class TileJob {
 public:
  /// Of the tolerance, for summarising or dropping far points.
  static constexpr double far_share = 0.02;

  /// Where values are wanted.
  enum class Wanted { at_centres, anywhere };

  struct Tile {
    Interpolator surface;
    std::vector<double> proxies;
  };

  /// The model has the band's power, and says whether it is on the sphere. Throws UsageError where
  /// why_all_points has a reason.
  TileJob(Model model, Engine engine, const Grid& grid, const PointSummary& summary,
          Wanted wanted = Wanted::at_centres);

  /// Calls `take(index, piece)` for each tile in turn, and then for any far piece.
  void cut(const PointSet& block, std::span<const RasterTile> tiles,
           const std::function<void(std::size_t, TilePiece)>& take) const;
  /// What a tile is read from. Pieces joined in the same order give the same bits.
  [[nodiscard]] Tile tile_of(TilePiece joined) const;
  /// As Raster::read, for any part of that tile.
  Plan read(const Window& window, const Tile& tile, CellSpan cells, const Progress& progress) const;
  /// The same for places within a tile that is wanted anywhere.
  Plan read(const Places& places, const Tile& tile, CellSpan values,
            const Progress& progress) const;

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] bool has_proxies() const { return summariser_.has_value(); }
  /// Each block has one piece for all the tiles that are far from it.
  [[nodiscard]] bool has_far_pieces() const { return has_proxies() || uses_variograms(model_); }
  /// A location as blocks and discs have it: on the sphere, within half a turn of the grid.
  [[nodiscard]] Position placed(double x, double y) const;
  /// The cell that holds a place, or else the nearest one.
  [[nodiscard]] Window cell_at(double x, double y) const;

 private:
  friend class Tiler;

  /// The rectangle through the centres of the window's outer cells, or around those cells.
  [[nodiscard]] Bounds region_of(const Window& window) const;
  [[nodiscard]] Quadtree index_of(const PointSet& points) const;
  /// The entries in a union of discs, and a few beside it.
  [[nodiscard]] std::vector<std::uint32_t> entries_in(const Quadtree& tree,
                                                      std::span<const Disc> discs) const;
  /// Whether kriging takes more than the far piece of a block with these bounds.
  [[nodiscard]] bool is_near_for_kriging(const Bounds& block, const Window& window) const;
  [[nodiscard]] bool can_prune() const;
  /// Marks the candidates that are among the `limit` nearest of some cell, and a few more.
  void mark_selectable(const PointSet& block, const Window& window, std::size_t limit,
                       std::span<const std::uint32_t> candidates,
                       std::vector<bool>& is_marked) const;
  Plan compute(const Targets& targets, const Tile& tile, CellSpan cells,
               const Progress& progress) const;

  Model model_;
  /// What decides the discs. A fit without a neighbourhood has those of the nearest point.
  Model search_;
  Engine engine_;
  Grid grid_;
  PointSummary summary_;
  Wanted wanted_;
  Metric metric_;
  /// The same without anisotropy.
  Metric ground_;
  /// No point farther than this from a cell is selected.
  double area_radius_;
  bool uses_all_points_;
  /// More than any length is off by, and than a point on a cell is from its centre.
  double rounding_;
  /// None where a cell selects its points, or the power is so steep that far ones are dropped.
  std::optional<Summariser> summariser_;
};

/// The two halves of a window of several cells. The first is a power of two wide or high, since
/// multiples of 256 cells are the quickest.
[[nodiscard]] std::array<Window, 2> halves_of(const Window& window);

}  // namespace idwgrid
