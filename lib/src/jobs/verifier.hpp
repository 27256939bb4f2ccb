// Checks cells on their way to a file against the reference method.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "idwgrid/interpolator.hpp"
#include "io/mask/mask.hpp"

namespace idwgrid {

class Verifier {
 public:
  /// Picks `count` cells, or all there are: one from each equal share of the grid or the mask, and
  /// the same ones in every run.
  Verifier(Interpolator surface, const Grid& grid, std::size_t count, const Mask* mask = nullptr);

  [[nodiscard]] std::size_t size() const { return picks_.size(); }

  /// Keeps the picked cells of a window, as Raster::read gives it.
  template <typename Cell>
  void capture(const Window& window, std::span<const Cell> cells);

  /// The worst error as a share of its band's range. Throws DeviceError for a cell that is off by
  /// more than the tolerance plus two units in the last place of the captured type.
  [[nodiscard]] double worst_error(const Progress& progress) const;

 private:
  [[nodiscard]] Window window_of(std::size_t pick) const;
  [[nodiscard]] std::vector<double> exact_values(const Progress& progress) const;

  Interpolator surface_;
  Grid grid_;
  std::size_t bands_;
  /// Ascending, counted row after row.
  std::vector<std::size_t> picks_;
  /// The value bands of one pick after another.
  std::vector<double> captured_;
  bool single_precision_ = false;
};

}  // namespace idwgrid
