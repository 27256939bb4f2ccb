// The weight between two boxes of a lattice, as a series of Chebyshev polynomials in all four
// coordinates. It turns the moments of one box's points into the coefficients of the other's sums,
// and depends only on how the two lie. A few combinations of the polynomials carry nearly all of
// it, so the matrices are kept in a basis of those.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "sums/tree/products.hpp"

namespace idwgrid::tree {

/// The transpose, padded with zeros to at least `columns`.
[[nodiscard]] Matrix transposed(const Matrix& matrix, std::size_t columns = 0);

/// The first Chebyshev polynomials (across) at each place (down).
[[nodiscard]] Matrix polynomials_at(std::span<const double> places, std::size_t order);

/// Lengths are in halves of the smallest boxes' width.
struct TransferTerms {
  double power = 2;
  double half_height = 1;
  double smoothing = 0;
  /// Each has boxes twice as large as the one before.
  std::size_t levels = 1;
  /// Polynomials along each side.
  std::size_t order = 0;
  /// The most that any weight may be off, as a share of itself.
  double error = 0;
  bool double_precision = true;
  /// On the sphere, the radians in that unit of length.
  double radians = 0;

  /// Whether the weights are the same on every level, but for a factor.
  [[nodiscard]] bool has_one_set() const { return smoothing == 0 && radians == 0; }
};

class Transfers {
 public:
  /// Nothing where the order is too low for the error.
  [[nodiscard]] static std::optional<Transfers> find(const TransferTerms& terms, unsigned threads);

  /// The size of the basis.
  [[nodiscard]] std::size_t rank() const { return out_of_basis_.inputs; }
  /// From and to polynomials that are numbered by their degree in y, then by that in x.
  [[nodiscard]] const SparseMatrix& into_basis() const { return into_basis_; }
  [[nodiscard]] const SparseMatrix& out_of_basis() const { return out_of_basis_; }

  /// From the box that lies up to 3 to the right and 3 down; null where the two touch.
  [[nodiscard]] const SparseMatrix* from(std::size_t level, int right, int down) const {
    const auto& matrices = matrices_[std::min(level, matrices_.size() - 1)];
    const SparseMatrix& matrix = matrices[(down + 3) * 7 + right + 3];
    return matrix.values.empty() ? nullptr : &matrix;
  }
  /// Multiplies the level's matrices.
  [[nodiscard]] double factor(std::size_t level) const {
    return std::exp2(-terms_.power * static_cast<double>(level));
  }

 private:
  TransferTerms terms_;
  SparseMatrix into_basis_;
  SparseMatrix out_of_basis_;
  /// For each level, or one set for all.
  std::vector<std::array<SparseMatrix, 49>> matrices_;
};

}  // namespace idwgrid::tree
