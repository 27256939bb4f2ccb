// Lines at one value. Those of each file are one more term of a weighted mean.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "geometry/predicates.hpp"
#include "model/lines.hpp"
#include "model/plane_fit.hpp"
#include "search/barriers.hpp"

namespace idwgrid::lines {

/// Finds the nearest position on some lines.
class EdgeIndex {
 public:
  struct Nearest {
    double squared = HUGE_VAL;
    Position position;
  };

  EdgeIndex(const std::vector<Line>& lines, const Targets& targets);

  /// In the targets' frame. It is infinitely far where no edge is within the squared reach.
  [[nodiscard]] Nearest nearest(const Metric& metric, Position target, double squared_reach) const;

 private:
  [[nodiscard]] std::span<const LineSegment> run(std::uint32_t index) const {
    return {edges_.data() + starts_[index], edges_.data() + starts_[index + 1]};
  }

  std::vector<LineSegment> edges_;
  /// Of each short run of joined edges, and the end of the last.
  std::vector<std::size_t> starts_;
  /// Of the runs' centres; nothing where there are none.
  std::optional<Quadtree> tree_;
  std::vector<Bounds> run_boxes_;
  std::vector<Bounds> node_boxes_;
};

/// `factor * squared^(-power / 2)`, kept apart so that it can't overflow. `squared` includes the
/// smoothing, and is 0 for what lies on the target.
struct Weight {
  double squared = HUGE_VAL;
  double factor = 0;

  /// From a logarithm, as Output::store_weight takes it.
  [[nodiscard]] static Weight from_log(double log_weight, double power) {
    if (!std::isfinite(log_weight)) return log_weight > 0 ? Weight{0, 1} : Weight();
    const double log_squared = std::clamp(-2 * log_weight / std::max(power, 1.0), -700.0, 700.0);
    return {std::exp(log_squared), std::exp(log_weight + power / 2 * log_squared)};
  }

  /// In units of the weight at `nearest`, which is no farther.
  [[nodiscard]] double relative(double nearest, double power) const {
    if (factor == 0 || squared == nearest) return factor;
    return factor * (power == 2 ? nearest / squared : std::pow(nearest / squared, power / 2));
  }

  void add(const Weight& other, double power) {
    const double nearest = std::min(squared, other.squared);
    *this = {nearest, relative(nearest, power) + other.relative(nearest, power)};
  }
};

class FixedLines {
 public:
  struct Term {
    Weight weight;
    double value;
  };

  /// The model and the targets outlive it.
  FixedLines(const Model& model, const Targets& targets);

  /// As EdgeIndex::nearest gives it.
  [[nodiscard]] double squared_gap(const Metric& metric, Position target,
                                   double squared_reach) const;

  /// Of a point in the area. `heading` counts only where Selection::needs_offsets.
  [[nodiscard]] Weight weight_at(double squared, Position heading, double factor = 1) const;

  /// Replaces `terms` with one for each file whose nearest point the target may use.
  void find_terms(Position target, std::vector<Term>& terms) const;

  /// `others` stands for everything but the terms, and its value may be NaN.
  [[nodiscard]] static double blend(Term others, const std::vector<Term>& terms, double power);

 private:
  const Model& model_;
  const Targets& targets_;
  Selection selection_;
  /// Under a plane, weights taper at the edge of the area, but not at the limit on the points.
  Taper taper_;
  std::vector<EdgeIndex> files_;
  std::optional<neighbors::Barriers> barriers_;
};

}  // namespace idwgrid::lines
