// Checks computed cells against the reference method.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

/// `count` numbers below `total`, or all there are, ascending: one from each equal share, and the
/// same ones in every run.
[[nodiscard]] std::vector<std::size_t> spread_sample(std::size_t total, std::size_t count);

class Verifier {
 public:
  /// `picks` are the cells to check: ascending, and counted row after row.
  Verifier(Interpolator surface, const Grid& grid, std::vector<std::size_t> picks);

  [[nodiscard]] std::size_t size() const { return picks_.size(); }

  /// Keeps the picked cells of a window, as Raster::read gives it.
  template <typename Cell>
  void capture(const Window& window, std::span<const Cell> cells);

  /// The worst error as a share of its band's range. Throws DeviceError for a cell that is off by
  /// more than the tolerance times that range, or than ten times the tolerance times the weighted
  /// mean of the values' magnitudes, plus two units in the last place of the captured type.
  [[nodiscard]] double worst_error(const Progress& progress) const;

 private:
  [[nodiscard]] Window window_of(std::size_t pick) const;
  [[nodiscard]] std::vector<double> exact_values(const Interpolator& surface,
                                                 const Progress& progress) const;

  Interpolator surface_;
  Grid grid_;
  std::size_t bands_;
  std::vector<std::size_t> picks_;
  /// The value bands of one pick after another.
  std::vector<double> captured_;
  bool single_precision_ = false;
};

/// Verifier::worst_error of `count` cells of one window, as Raster::read gave it.
template <typename Cell>
[[nodiscard]] double verify_window(const Interpolator& surface, const Grid& grid,
                                   const Window& window, std::span<const Cell> cells,
                                   std::size_t count, const Progress& progress = {}) {
  std::vector<std::size_t> picks = spread_sample(window.cells(), count);
  for (std::size_t& pick : picks) {
    pick = (window.row + pick / window.columns) * grid.columns() + window.column +
           pick % window.columns;
  }
  Verifier verifier(surface, grid, picks);
  verifier.capture(window, cells);
  return verifier.worst_error(progress);
}

}  // namespace idwgrid
