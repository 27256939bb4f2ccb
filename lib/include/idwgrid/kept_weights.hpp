// A local model's weights, found once and applied to any number of new values at the same points.
//
//   const idwgrid::KeptWeights weights(surface, grid);
//   std::vector<double> cells(weights.targets());
//   weights.apply(todays_values, cells);
//
// It is cheap to copy, and may be used from several threads at once.
#pragma once

#include <Eigen/SparseCore>
#include <cstddef>
#include <memory>
#include <span>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

class KeptWeights {
 public:
  /// For the surface's locations, whichever of them have values in it. Throws UsageError unless the
  /// model has a limit, an area or barriers, and one power; for lines with values and statistics;
  /// and for `max_gap` with anisotropy, an ellipse or barriers. It computes on the host, and the
  /// weights don't count towards Engine::memory.
  KeptWeights(const Interpolator& surface, const Grid& grid, const Progress& progress = {});
  KeptWeights(const Interpolator& surface, const Places& places, const Progress& progress = {});

  /// The number of cells or places.
  [[nodiscard]] std::size_t targets() const;
  [[nodiscard]] std::size_t points() const;

  /// Gives what an Interpolator would for these values, also where some are NaN: the next nearest
  /// points then take their places. `values` holds one band of `points()` values or several, one
  /// after another, and `results` has room for `targets()` for each. An infinite value is an
  /// InputError.
  void apply(std::span<const double> values, std::span<double> results) const;

  /// A row for each place, or for each cell row after row from the north, and a column for each
  /// point. A row adds up to 1, or is empty where there is no value. A plane has negative weights,
  /// so clamp its products to the range of the values.
  [[nodiscard]] Eigen::SparseMatrix<double, Eigen::RowMajor> matrix() const {
    Eigen::SparseMatrix<double, Eigen::RowMajor> result(static_cast<Eigen::Index>(targets()),
                                                        static_cast<Eigen::Index>(points()));
    result.resizeNonZeros(static_cast<Eigen::Index>(entries()));
    copy_rows(result.outerIndexPtr(), result.innerIndexPtr(), result.valuePtr());
    return result;
  }

 private:
  // No Eigen type crosses into the library, whose Eigen may be another.
  [[nodiscard]] std::size_t entries() const;
  void copy_rows(int* starts, int* columns, double* weights) const;

  std::shared_ptr<const class KeptRows> rows_;
};

}  // namespace idwgrid
