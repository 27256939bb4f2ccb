// The small matrix products that move sums between boxes, on the host's vectors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "geometry/chebyshev.hpp"
#include "task/host_sums.hpp"

namespace idwgrid::tree {

/// Its entries lie row after row. Products work in blocks, so its rows and columns are padded to
/// multiples of 4.
struct Matrix {
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count) { reset(row_count, column_count); }

  /// Resizes it, and sets every entry to 0.
  void reset(std::size_t row_count, std::size_t column_count) {
    rows = round_up(row_count, 4);
    columns = round_up(column_count, 4);
    values.assign(rows * columns, 0);
  }
  double& at(std::size_t row, std::size_t column) { return values[row * columns + column]; }

  [[nodiscard]] double at(std::size_t row, std::size_t column) const {
    return values[row * columns + column];
  }

  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values;
};

/// Adds left * right to `sums`. `right` has `inner` rows of `columns`, a multiple of 4.
void add_product(const Matrix& left, const double* right, std::size_t inner, std::size_t columns,
                 double* sums);

/// For each of `channels` squares in turn, adds left * square * right to the next plane of `sums`.
/// A square has `order` rows and columns, padded as a Matrix is.
void add_between(const Matrix& left, const double* squares, const Matrix& right, std::size_t order,
                 std::size_t channels, double* sums);

/// Adds the run's moments over the box to such squares: each channel, times the Chebyshev
/// polynomials of y and of x.
void add_moments(const HostSums& points, Run run, const NodeBox& box, std::size_t order,
                 double* squares);

struct SparseMatrix {
  std::size_t inputs = 0;
  /// Where each row's entries end.
  std::vector<std::uint32_t> ends;
  std::vector<std::uint16_t> columns;
  std::vector<double> values;
  /// Empty, or the values again. Its products are then in single precision, and twice as quick.
  std::vector<float> singles;
};

/// Some lines of numbers, and what each of up to four sums takes of them; null for nothing.
struct SparseTerm {
  const double* lines;
  std::array<const SparseMatrix*, 4> matrices;
};

/// Sparse products take this many columns at a time, so lines must be padded by as many.
inline constexpr std::size_t sparse_step = 16;

/// Sets so many rows and columns of each sum to `factor` times the total of its products.
/// All lines lie `pitch` apart, and all the matrices have the precision of the very first.
void set_sparse_sums(std::span<const SparseTerm> terms, double factor, GridSize size,
                     std::size_t pitch, std::span<double* const> sums);

}  // namespace idwgrid::tree
