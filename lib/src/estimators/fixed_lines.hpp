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

  /// As Output::store_weight takes it.
  [[nodiscard]] double log(double power) const {
    return std::log(factor) - (power > 0 ? power / 2 * std::log(squared) : 0);
  }

  /// In units of the weight at `nearest`, which is no farther.
  [[nodiscard]] double relative(double nearest, double power) const {
    if (factor == 0 || squared == nearest) return factor;
    return factor * (power == 2 ? nearest / squared : std::pow(nearest / squared, power / 2));
  }

  [[nodiscard]] double over(const Weight& other, double power) const {
    const double nearest = std::min(squared, other.squared);
    return relative(nearest, power) / other.relative(nearest, power);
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

  /// The mean of a value and the lines' value, which weighs `ratio` times as much. A value that is
  /// NaN has no weight, and a ratio that is NaN counts as 0.
  [[nodiscard]] static double blend(double value, double of_lines, double ratio) {
    if (std::isnan(value) || std::isinf(ratio)) return of_lines;
    if (!(ratio > 0)) return value;
    const auto [lowest, highest] = std::minmax(value, of_lines);
    // An offset from here is within both the range and the value's own size.
    const double centre = std::clamp(0.0, lowest, highest);
    const double share = 1 / (1 + ratio);
    const double offset = share * (value - centre) + share * ratio * (of_lines - centre);
    return std::clamp(centre + offset, lowest, highest);
  }

  /// One term that stands for them all. For none, it has no weight and is NaN.
  [[nodiscard]] static Term joined_terms(const std::vector<Term>& terms, double power);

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
