// A raster of one band, computed in tiles from points that are held in blocks. Each block is cut
// into the pieces that tiles need, and a tile is read from its pieces, joined.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "methods/shared/output.hpp"
#include "model/quadtree.hpp"

namespace idwgrid {

/// Of all the points that have a value and a weight.
struct PointSummary {
  std::size_t count = 0;
  Bounds bounds;
  double lowest = 0;
  double highest = 0;
  /// The greatest weight over the least.
  double weight_ratio = 1;
};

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

  TileJob(const Model& model, const Engine& engine, Duplicates duplicates, const Grid& grid,
          const PointSummary& summary);

  /// A piece for each tile; with proxies, then the far piece. Blocks share no location.
  [[nodiscard]] std::vector<TilePiece> cut(PointSet block, std::span<const RasterTile> tiles) const;
  /// As Raster::read. Pieces joined in the same order give the same bits.
  void read(const Window& window, TilePiece joined, Cells cells, const Progress& progress) const;

  /// None where a cell selects its points, or the power is so steep that far ones are dropped.
  [[nodiscard]] const std::optional<ProxyGap>& proxy_gap() const { return proxy_gap_; }

 private:
  friend class Tiler;

  /// The rectangle through the centres of the window's outer cells.
  [[nodiscard]] Bounds centres(const Window& window) const;
  [[nodiscard]] std::vector<TilePiece> summarise(PointSet block,
                                                 std::span<const RasterTile> tiles) const;
  void read_summarised(const Window& window, TilePiece joined, Cells cells,
                       const Progress& progress) const;
  void read_cells(const Interpolator& surface, double tolerance_share, const Window& window,
                  Cells cells, const Progress& progress) const;

  Model model_;
  Engine engine_;
  Duplicates duplicates_;
  Grid grid_;
  PointSummary summary_;
  Metric metric_;
  /// Brings the values into [-1, 1] for proxies.
  SourceBand scale_;
  /// No point farther than this is selected.
  double area_radius_;
  bool uses_all_points_;
  /// More than any coordinate is off by, and than a point on a cell is from its centre.
  double rounding_;
  std::optional<ProxyGap> proxy_gap_;
};

}  // namespace idwgrid
