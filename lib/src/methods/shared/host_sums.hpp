// Sums over points in C++, in double precision: the host's counterpart of kernels/patch.cl.
#pragma once

#include <span>
#include <vector>

#include "base/big_vector.hpp"
#include "methods/shared/packing.hpp"

namespace idwgrid {

/// Replaces each x with x to the power of -exponent.
void inverse_powers(std::span<double> values, double exponent);

/// Sums `term(i)` by halves, so that rounding doesn't grow with the count.
template <typename Term>
double sum_in_pairs(std::size_t first, std::size_t last, const Term& term) {
  if (last - first > 64) {
    const std::size_t middle = (first + last) / 2;
    return sum_in_pairs(first, middle, term) + sum_in_pairs(middle, last, term);
  }
  double sum = 0;
  for (std::size_t i = first; i < last; ++i) sum += term(i);
  return sum;
}

/// Some targets, as offsets from a centre in the arithmetic's unit, and their sums.
struct HostPatch {
  Position centre;
  std::vector<double> x;
  std::vector<double> y;
  /// Empty, or for each target the index of a packed point.
  std::vector<std::size_t> left_out;
  /// Channel after channel.
  std::vector<double> sums;

  [[nodiscard]] std::size_t size() const { return x.size(); }
  [[nodiscard]] double value(std::size_t band, std::size_t target) const {
    return sums[(band + 1) * size() + target] / sums[target];
  }

  /// Stores the values of targets that are the window's, row after row, from its `first` on.
  void store(const Output& output, const Window& window, std::size_t first) const;
};

class HostSums {
 public:
  /// `points` outlives this object.
  HostSums(const PointList& points, const Arithmetic& arithmetic);

  [[nodiscard]] const Packer<double>& packer() const { return packer_; }

  /// Appends the task's target at this column and row.
  void add_target(HostPatch& patch, std::size_t column, std::size_t row) const;

  /// Sets the patch's sums to those over the runs.
  void sum(HostPatch& patch, std::span<const Run> runs) const;

 private:
  void find_squares(const HostPatch& patch, std::size_t point, std::span<double> squares) const;

  const PointList* points_;
  bool scaled_;
  double unit_;
  Packer<double> packer_;
  Frame<double> frame_;
  BigVector<PackedPosition<double>> positions_;
  BigVector<double> channels_;
};

}  // namespace idwgrid
