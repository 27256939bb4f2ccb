// Sums over points on the host's vectors: the counterpart of kernels/patch.cl.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "base/big_vector.hpp"
#include "task/formulas.hpp"
#include "task/packing.hpp"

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

/// Some targets, as offsets from a centre in the unit of Packer::scaled, and their sums.
struct HostPatch {
  /// There is a target for each x with each y. Otherwise they pair up, into a single row.
  bool is_crossed = true;
  Position centre;
  std::vector<double> x;
  std::vector<double> y;
  /// Empty, or for each target the index of a packed point.
  std::vector<std::size_t> left_out;
  /// Channel after channel, each row after row.
  std::vector<double> sums;
  /// What rounding has kept out of each sum.
  std::vector<double> carries;
  /// Under scaled arithmetic, one more plane: the squared distance whose weight counts as 1.
  std::vector<double> nearest;

  /// Columns and rows of sums, padded so that vectors need no remainder.
  [[nodiscard]] std::size_t pitch() const { return round_up(x.size(), is_crossed ? 8 : 32); }
  [[nodiscard]] std::size_t height() const { return is_crossed ? round_up(y.size(), 4) : 1; }
  [[nodiscard]] std::size_t plane() const { return pitch() * height(); }

  void clear_sums(std::size_t channels) { sums.assign(channels * plane(), 0); }
};

template <typename Real>
struct HostPoints {
  HostPoints(const PointList& points, const Arithmetic& chosen);

  const Task* task;
  Arithmetic arithmetic;
  Exponent<Real> exponent;
  Frame<Real> frame;
  /// Packer::scaled of (1, 1).
  Position scale;
  BigVector<PackedPosition<Real>> positions;
  BigVector<Real> channels;
  /// On the sphere, the radius of each point's parallel.
  BigVector<Real> parallels;
};

class HostSums {
 public:
  using Points = std::variant<HostPoints<float>, HostPoints<double>>;

  /// `points` outlives this object.
  HostSums(const PointList& points, const Arithmetic& arithmetic);

  [[nodiscard]] const Points& packed() const { return packed_; }
  /// As Packer::scaled.
  [[nodiscard]] Position scaled(Position position) const {
    return {position.x * scale_.x, position.y * scale_.y};
  }

  /// These give the patch some of the task's targets, and set its sums to 0.
  void place(HostPatch& patch, const Window& targets) const;
  void place(HostPatch& patch, std::span<const std::size_t> places) const;

  /// Adds the runs to the patch's sums. Scaled arithmetic needs all of them in one call.
  void add(HostPatch& patch, std::span<const Run> runs) const;

  /// Stores the results for these targets, of which the first is at this column and row of the
  /// patch; or for the places that the patch was given.
  void store(const HostPatch& patch, const Output& output, const Window& targets,
             std::size_t column = 0, std::size_t row = 0) const;
  void store(const HostPatch& patch, const Output& output,
             std::span<const std::size_t> places) const;

 private:
  const PointList* points_;
  double unit_;
  Points packed_;
  Position scale_;
};

}  // namespace idwgrid
