// A raster of one band, computed in tiles from points that are held in blocks. Each block is cut
// into the pieces that tiles need, and a tile is read from its pieces, joined.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "methods/shared/output.hpp"
#include "model/point_summary.hpp"
#include "model/quadtree.hpp"

namespace idwgrid {

/// x, y and radius.
using Disc = std::array<double, 3>;

/// The entries in a union of discs, and a few beside it.
[[nodiscard]] std::vector<std::uint32_t> entries_in(const Quadtree& tree,
                                                    std::span<const Disc> discs);

struct RasterTile {
  Window window;
  /// They hold every point that its cells select. Empty where the job has proxies.
  std::vector<Disc> discs;
  /// Those that cut a piece for it. With proxies, every other block sends its far piece.
  std::vector<std::size_t> blocks;
};

struct TilePiece {
  PointSet points;
  /// x, y, the sum of weights, and the sum of weights times scaled values.
  std::vector<std::array<double, 4>> proxies;
};

class TileJob {
 public:
  /// Of the tolerance, for summarising or dropping far points.
  static constexpr double far_share = 0.1;

  /// Proxies stand in for a box of points whose gap to a tile is at least `ratio` times its longer
  /// side, and `least`.
  struct ProxyGap {
    double ratio;
    double least;
  };

  /// Throws UsageError for what can't be computed in tiles.
  static void check_divisible(const Model& model, const Engine& engine);

  /// Where values are wanted.
  enum class Wanted { at_centres, anywhere };

  TileJob(const Model& model, const Engine& engine, Duplicates duplicates, const Grid& grid,
          const PointSummary& summary, Wanted wanted = Wanted::at_centres);

  /// A piece for each tile; with proxies, then the far piece. Blocks share no location.
  [[nodiscard]] std::vector<TilePiece> cut(PointSet block, std::span<const RasterTile> tiles) const;
  /// What a tile is read from. Pieces joined in the same order give the same bits.
  [[nodiscard]] Interpolator surface_of(TilePiece joined) const;
  /// As Raster::read, for any part of that tile.
  Plan read(const Window& window, const Interpolator& tile, Cells cells,
            const Progress& progress) const;
  /// The values at places within that tile, for a model that selects points.
  [[nodiscard]] std::vector<double> at(const Places& places, const Interpolator& tile,
                                       Plan& plan) const;

  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] bool uses_all_points() const { return uses_all_points_; }
  /// No point farther than this from a cell is selected.
  [[nodiscard]] double area_radius() const { return area_radius_; }

  /// None where a cell selects its points, or the power is so steep that far ones are dropped.
  [[nodiscard]] const std::optional<ProxyGap>& proxy_gap() const { return proxy_gap_; }

 private:
  friend class Tiler;

  /// A plane is clamped to the range of all the points, not of a tile's.
  [[nodiscard]] std::span<const SourceBand> ranges() const {
    return {&scale_, model_.fit == Fit::plane ? 1U : 0U};
  }

  /// The rectangle through the centres of the window's outer cells, or around those cells.
  [[nodiscard]] Bounds centres(const Window& window) const;
  [[nodiscard]] std::vector<TilePiece> summarise(PointSet block,
                                                 std::span<const RasterTile> tiles) const;
  Plan read_summarised(const Window& window, const Interpolator& surface, Cells cells,
                       const Progress& progress) const;
  Plan read_cells(const Interpolator& surface, double tolerance_share, const Window& window,
                  Cells cells, const Progress& progress) const;

  Model model_;
  Engine engine_;
  Duplicates duplicates_;
  Grid grid_;
  PointSummary summary_;
  Wanted wanted_;
  Metric metric_;
  /// Brings the values into [-1, 1] for proxies.
  SourceBand scale_;
  double area_radius_;
  bool uses_all_points_;
  /// More than any coordinate is off by, and than a point on a cell is from its centre.
  double rounding_;
  std::optional<ProxyGap> proxy_gap_;
};

}  // namespace idwgrid
