// What kriging in patches means to every method, the reference included.
//
// Space is cut into blocks, whose sides are powers of two and whose edges lie on multiples of their
// sides. So they depend neither on the grid nor on the points' extent. A block's *square* has the
// same centre and twice the side. Blocks are halved until their squares hold few enough sites, and
// each final block is a patch. So a gap gets a large patch. On the sphere the blocks are cubes, and
// distances are chords.
//
// A patch's members are the sites in its square, and then coarser and coarser ones from farther
// away, which reach across gaps and from one track to the next. Those are handed down. A block
// cuts its square into cells of an eighth of its side, and offers its children the most central
// site of each cell, along with its own members. A site's *scale* is the side of the cell that
// first brought it in, and each child takes those with the least distance for their scale.
//
// Each patch solves one system of ordinary kriging. A location blends the patches whose squares
// hold it, by weights that fall smoothly to 0 at their edges.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "model/targets.hpp"

namespace idwgrid::kriging {

inline constexpr std::size_t most_members = 48;
/// A block whose square holds more sites is split.
inline constexpr std::size_t most_inside = 40;
inline constexpr double cells_per_side = 8;
/// A site that weighs this much has no nugget.
inline constexpr double exact_weight = 1e50;
/// See Kernel::jitter.
inline constexpr double jitter_share = 1e-10;

/// A location in the space of the blocks: x, y and 0, or on the sphere, metres from its centre.
using Spot = std::array<double, 3>;

[[nodiscard]] Spot spot_at(double x, double y, bool on_sphere);
[[nodiscard]] Spot spot_of_target(const Targets& targets, std::size_t column, std::size_t row);

[[nodiscard]] inline double magnitude(const Spot& spot) {
  return std::max({std::abs(spot[0]), std::abs(spot[1]), std::abs(spot[2]), 0x1p-100});
}

[[nodiscard]] inline double squared_distance(const Spot& from, const Spot& to) {
  const Spot offset = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

/// Readings whose spots round to the same 47 bits make one *site*, with their weighted mean and the
/// sum of their weights. The spare bits keep the centres of the smallest cells exact.
[[nodiscard]] inline Spot site_at(const Spot& spot) {
  constexpr std::uint64_t exponent_bits = std::uint64_t{0x7ff} << 52U;
  const double rounder =
      96 * std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude(spot)) & exponent_bits);
  return {spot[0] + rounder - rounder, spot[1] + rounder - rounder, spot[2] + rounder - rounder};
}

/// A patch that has been offered too few members is filled up with the sites that are least in
/// this.
[[nodiscard]] std::uint64_t lot_of(const Spot& site);

struct Block {
  Spot centre{};
  double side = 0;

  /// The block around the origin whose children are the first ones. No site and no target is of a
  /// greater magnitude. It is so much larger that a yet larger one would give the same patches.
  [[nodiscard]] static Block root(double magnitude) {
    return {{}, std::ldexp(1, std::ilogb(magnitude) + 10)};
  }

  /// Children come in Z order: bit 0 of the number stands for x, and the last bit counts most.
  [[nodiscard]] Block child(unsigned number, unsigned dimensions) const {
    Block half = {centre, side / 2};
    for (unsigned axis = 0; axis < dimensions; ++axis) half.centre[axis] = halved(axis, number);
    return half;
  }
  /// One coordinate of that child's centre.
  [[nodiscard]] double halved(unsigned axis, unsigned number) const {
    return centre[axis] + side / 2 * (static_cast<double>(number >> axis & 1U) - 0.5);
  }

  /// Its lower edges belong to the square, and its upper ones don't.
  [[nodiscard]] bool square_holds(const Spot& spot) const {
    unsigned inside = 0;
    for (unsigned axis = 0; axis < 3; ++axis) {
      inside += static_cast<unsigned>(spot[axis] >= centre[axis] - side) &
                static_cast<unsigned>(spot[axis] < centre[axis] + side);
    }
    return inside == 3;
  }

  /// A cell offers the site that is least in this, or the first of several in Z order. That is the
  /// one nearest to its centre. A cell with a corner at the origin offers its first, so that all
  /// the cells which are much larger than the survey offer the same site.
  [[nodiscard]] double distance_of(const Spot& site) const {
    return is_at_origin() ? 0 : squared_distance(centre, site);
  }
  [[nodiscard]] bool is_at_origin() const {
    return std::abs(centre[0]) < side && std::abs(centre[1]) < side && std::abs(centre[2]) < side;
  }

  /// A patch's weight at a location is its side times the product of this over the axes. Where a
  /// large patch meets small ones in a gap, it thus takes over gently.
  [[nodiscard]] double blend(unsigned axis, double coordinate) const {
    const double offset = (coordinate - centre[axis]) * (1 / side);
    const double left = std::max(1 - offset * offset, 0.0);
    return left * left;
  }

  /// The members are the offered sites that are least in this. Ties go by Z order.
  [[nodiscard]] double rank(const Spot& site, double scale) const {
    const double distance = std::sqrt(squared_distance(centre, site)) - side / 2;
    return distance * std::abs(distance) / std::min(scale, 16 * side);
  }
};

/// Members from outside a patch's square take no part where their values lie outside this range, so
/// that a gross blunder spoils only the patches that hold it. The range reaches a hundred times the
/// values' own beyond them, where the two highest and the two lowest don't count.
[[nodiscard]] std::array<double, 2> credible_range(std::span<const double> values);

/// The median of the weights that aren't exact. A member with this weight has the nugget itself.
[[nodiscard]] double usual_weight(std::span<const double> weights);

/// A variogram as the systems use it: k(d) of Variogram, with lengths in lags.
struct Kernel {
  /// The systems' values are those of the readings over `unit`.
  Kernel(const Variogram& variogram, bool on_sphere, double unit);

  /// An offset in lags, under the anisotropy.
  [[nodiscard]] Spot scaled(const Spot& from, const Spot& to) const {
    const double north = to[1] - from[1];
    return {stretch.x * (to[0] - from[0]) + stretch.shear * north, stretch.y * north,
            stretch.x * (to[2] - from[2])};
  }
  [[nodiscard]] double at(const Spot& offset) const {
    return std::pow(
        offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2] + squared_smoothing,
        half_exponent);
  }

  /// The variance of a member's own error, in the unit of k.
  [[nodiscard]] double noise(double weight, double usual) const {
    return weight >= exact_weight ? 0 : nugget * std::clamp(usual / weight, 1e-6, 1e6);
  }
  /// Every member gets this much more, so that the system can be solved however close they lie.
  /// `sides` are those of the box around the members.
  [[nodiscard]] double jitter(const Spot& sides) const {
    return jitter_share * std::pow(squared_diagonal(sides) + squared_smoothing, half_exponent);
  }
  /// A variogram from smooth or noisy ground would take a rare pile or ditch for noise, and level
  /// it. So a patch whose `factor` of variance is above `greatest_factor` is solved again, with
  /// this kernel. Its nugget and its grain fade without a step, and its smoothing falls towards a
  /// tenth of the members' spacing. Nothing is returned for any other patch.
  [[nodiscard]] std::optional<Kernel> for_rougher(double factor, const Spot& sides) const;
  /// Readings that are very close and yet differ would make a smooth surface swing far beyond their
  /// range. The variance that they imply across the patch then dwarfs the square of that range, and
  /// the system is solved again with this much more noise. It is 0 for readings that suit the
  /// variogram, and rises without a step. `squares` are the weighted squares of the first solution.
  [[nodiscard]] double damping(double jitter, double squares, std::size_t members,
                               double range) const {
    const double rise = jitter / jitter_share - on_site;
    const double excess = squares / range * rise / range / static_cast<double>(100 * members);
    return excess > 1 ? jitter_share * rise * (std::pow(std::min(excess, 50.0), 3) - 1) : 0;
  }
  /// Of the longer diagonal of a box with these sides, in lags.
  [[nodiscard]] double squared_diagonal(const Spot& sides) const {
    const auto [x, y, z] = scaled({}, {sides[0], std::copysign(sides[1], stretch.shear), sides[2]});
    return x * x + y * y + z * z;
  }

  Metric::Stretch stretch;
  double half_exponent;
  double squared_smoothing;
  /// k(0).
  double on_site;
  double nugget;
  /// From Variogram::limit.
  double greatest_factor;
};

/// What a patch's weighted squares are divided by, to give the factor of its variances. It is less
/// than the members' number, which allows for that factor being an estimate. The exact points of a
/// line lie closer than they have anything new to say, so each counts a quarter. One site has no
/// error to speak of.
[[nodiscard]] inline double degrees_of_freedom(std::size_t members, std::size_t exact) {
  if (members < 2) return std::nan("");
  return std::max(static_cast<double>(members) - 0.75 * static_cast<double>(exact) - 3, 0.5);
}

}  // namespace idwgrid::kriging
