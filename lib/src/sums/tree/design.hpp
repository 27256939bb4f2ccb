// The tree's parameters: the quickest that keep the tolerance, for one task on one processor.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "geometry/chebyshev.hpp"
#include "geometry/metric.hpp"
#include "task/arithmetic.hpp"

namespace idwgrid::tree {

// These say how far from a box a point must lie for its weight to be interpolated over that box.
// docs/contributing/methods.md has the argument.

/// Gaps are in lengths of the box's longer side.
struct Separation {
  double target_gap = 0;
  double source_gap = 0;
  /// How much interpolating at both ends magnifies rounding errors in the weights.
  double magnification = 1;
};

/// The least gaps that keep every weight within a relative `error`; nothing where they would be too
/// wide to be of use.
[[nodiscard]] std::optional<Separation> separation_for(const Chebyshev& rule, double power,
                                                       double error);

/// The least order that keeps the error along one side of a box at this gap; 0 where none does.
[[nodiscard]] std::size_t order_for(double power, double gap, double error);

/// The gap that `ratio` asks of this box; infinite where it is too large a part of the sphere.
[[nodiscard]] inline double clearance(const Metric& metric, const Bounds& box, double ratio) {
  const Position sides = metric.sides(box);
  if (!metric.is_sphere()) return ratio * std::max(sides.x, sides.y);
  if (longer_side(box) > 30) return HUGE_VAL;
  // Along a parallel, what counts is the gap on Mercator's map, which near a pole grows only as the
  // logarithm of that on the ground. A tenth more covers the sphere's curvature.
  const double turn = 1.1 * ratio * (box.east - box.west) * std::numbers::pi / 180;
  return 1.1 * ratio * std::max(sides.x * (turn > 0 ? std::expm1(turn) / turn : 1), sides.y);
}

/// Cells on a side of the squares that are planned apart from each other.
inline constexpr std::size_t tile_cells = 256;

struct Design {
  Arithmetic arithmetic;
  /// Nodes on a box's side. 0 where far points are dropped instead of interpolated.
  std::size_t order = 0;
  Separation separation;
  /// The share of the range that is set aside for rounding, where far points are interpolated.
  double rounding = 0;
  /// Points that are this many times as far as the nearest are dropped; 0 where none are.
  double dropping_ratio = 0;
  /// Cells on a side of the smallest boxes; for places, squared, the most that one holds.
  std::size_t leaf_side = 0;
  /// The most points in a leaf of the points' quadtree.
  std::size_t leaf_points = 0;
  /// No box with this many points or fewer has proxies.
  std::size_t least_crowd = 0;
  /// Leaves may sum proxies too, which the kernels can't.
  bool has_proxies_at_leaves = false;
  double seconds = 0;

  [[nodiscard]] std::size_t box_nodes() const { return order * order; }
};

/// Nothing where the tolerance allows no approximation.
[[nodiscard]] std::optional<Design> design_for(const Task& task, const Processor& processor);

/// For the host, where `dropping` would leave too many points: it also interpolates those.
[[nodiscard]] std::optional<Design> interpolating_too(const Task& task, const Design& dropping);

/// For the host's tree of equal boxes.
struct LatticeDesign {
  /// This is for the near points.
  Arithmetic arithmetic;
  /// Whether the transfers between boxes take double precision, as all else for far points does.
  bool double_transfers = true;
  /// The cells of the smallest boxes.
  GridSize leaf;
  /// Polynomials along a box's side.
  std::size_t order = 0;
  /// The most that a far point's weight may be off, as a share of itself.
  double error = 0;
  double seconds = 0;
};

/// Nothing where a lattice can't take the task.
[[nodiscard]] std::optional<LatticeDesign> lattice_design_for(const Task& task);

// The three ways in which the tree is summed, each in the file of its name.

[[nodiscard]] std::unique_ptr<Evaluator> on_host(const Task& task, const Design& design);

/// Null where the transfers can't keep the design's error.
[[nodiscard]] std::unique_ptr<Evaluator> on_lattice(const Task& task, const LatticeDesign& design);

[[nodiscard]] std::unique_ptr<Evaluator> on_device(const Task& task, const Design& design,
                                                   const opencl::Device& device);

/// The programs that on_device builds.
[[nodiscard]] std::vector<opencl::Recipe> recipes(const Task& task, const Design& design,
                                                  const opencl::Device& device);

}  // namespace idwgrid::tree
