// One patch's system of ordinary kriging for one band, and its solution on the host.
//
// The variogram has no sill, so the readings have no covariances, but their differences from the
// last member do. With k for the kernel and n for a member's noise, those are
//
//   M(i, j) = k(i, last) + k(j, last) - k(i, j) - k(last, last) + n(last) + (n(i) where i = j)
//
// M is positive definite, and is factored as L * transpose(L). A target has such covariances b with
// the members. Its value is z(last) + b . inverse(M) * (z - z(last)), which is a constant plus a
// multiple of the kernel to each member. Its variance is its own M(t, t), less the squared length
// of inverse(L) * b.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "estimators/kriging/descent.hpp"

namespace idwgrid::kriging {

/// The members that take part, and what the host and the kernels both need to know of them.
struct System {
  /// Offsets are measured from here: as near to the patch's centre as the members' box reaches.
  Spot origin;
  /// Of the members' box.
  Spot sides;
  double usual_weight;
  /// Of the members' values.
  double range;
  double degrees_of_freedom;
  std::uint64_t count;
  std::array<std::uint32_t, most_members> members;
};

/// With `patch.inside` at 0, no member is kept that is a gross blunder.
[[nodiscard]] System system_of(const Sites& sites, const Patch& patch, std::size_t band,
                               Sites::LeftOut left_out = {});

/// A fixed power of floats from 2^-23 to 2^41, in half the steps of a general one. It is a
/// polynomial in the mantissa, times a factor for the three low bits of the exponent and one for
/// the next three.
struct FloatPower {
  explicit FloatPower(double exponent);

  /// Whether it serves all these numbers, once rounded. Any other would get a wrong factor.
  [[nodiscard]] static bool covers(double least, double greatest) {
    return least >= 0x1p-23 && greatest <= 0x1p40;
  }

  /// In the mantissa less 1.5, from the constant on.
  std::array<float, 7> coefficients{};
  /// Each has its eight factors twice, which fills the widest vector.
  alignas(64) std::array<float, 16> low{};
  alignas(64) std::array<float, 16> high{};
};

/// Up to `room` targets of one patch, as Kernel::scaled offsets from its system's origin.
struct TargetBatch {
  static constexpr std::size_t room = 256;

  std::size_t count = 0;
  alignas(64) std::array<std::array<double, room>, 3> offsets{};
  alignas(64) std::array<double, room> values{};
  alignas(64) std::array<double, room> errors{};
};

struct Solution {
  using Column = std::array<double, most_members>;

  /// There is at least one member.
  void solve(const Sites& sites, const System& system, std::size_t band, const Kernel& kernel);
  /// Solves it again where Kernel::damping asks for that.
  void damp(const System& system, const Kernel& kernel);

  /// Single precision serves where it keeps what is wanted within `allowed`, all over the patch.
  void choose_precision(const Block& block, const System& system, const Kernel& kernel,
                        bool with_errors, double allowed);
  void evaluate(const Kernel& kernel, const FloatPower& power, TargetBatch& targets) const;

  /// The likelihood of the members from `first` on, given the last and those before, needs these
  /// two.
  struct Conditional {
    double log_determinant = 0;
    double squares = 0;
  };
  [[nodiscard]] Conditional conditional_from(std::size_t first) const;

  std::size_t count = 0;
  unsigned dimensions = 2;
  alignas(64) std::array<Column, 3> offsets{};
  alignas(64) Column noise{};
  alignas(64) Column values{};
  /// k(i, last) - k(last, last) + n(last).
  alignas(64) Column to_base{};
  /// The columns of L. Each ends with its entry of inverse(L) * (z - z(last)).
  alignas(64) std::array<Column, most_members> factor{};
  /// Of L's diagonal, and 0 past its end.
  alignas(64) Column inverses{};
  alignas(64) Column multiples{};
  double jitter = 0;
  double constant = 0;
  /// The squared length of inverse(L) * (z - z(last)).
  double squares = 0;

  double variance_factor = 0;
  bool has_errors = false;
  bool is_single = false;
  /// L again, for errors in single precision.
  alignas(64) std::array<std::array<float, most_members>, most_members> single_factor{};
};

}  // namespace idwgrid::kriging
