// The model's rules for which points a target uses. Every method's choice is defined by this
// arithmetic. An offset is Metric::heading from the target to a point.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "model/targets.hpp"

namespace idwgrid {

class Selection {
 public:
  static constexpr std::size_t max_sectors = 64;
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  /// `rounding` is Targets::rounding. The limit takes in Estimator::points_beyond.
  explicit Selection(const Model& model, double rounding = 0);
  /// Without those points: it selects the ones that statistics and `min_points` count.
  [[nodiscard]] static Selection counted(const Model& model, double rounding = 0);
  /// The same area, sectors and barriers under another limit.
  [[nodiscard]] Selection with_limit(std::size_t limit) const;

  /// Something keeps a target from using every point.
  [[nodiscard]] bool is_local() const {
    return limit_ != unlimited || std::isfinite(squared_reach_) || has_barriers_;
  }

  /// The most points that a target uses, in all and in one sector.
  [[nodiscard]] std::size_t limit() const { return limit_; }
  [[nodiscard]] std::size_t per_sector() const { return per_sector_; }
  /// 1 where there are none.
  [[nodiscard]] std::size_t sectors() const { return rays_.size(); }

  /// No point in the area is farther than this by the metric; infinite where there is no area.
  [[nodiscard]] double squared_reach() const { return squared_reach_; }
  /// The area, unless it is all that lies within reach.
  [[nodiscard]] const std::optional<Ellipse>& ellipse() const { return ellipse_; }

  /// Lengths on the ground that differ from this one by no more than the result count as equal.
  [[nodiscard]] double rounding_at(double length) const { return rounding_ + 2e-15 * length; }
  /// The same for distances by the metric.
  [[nodiscard]] double tie_at(double distance) const { return stretch_ * rounding_at(distance); }
  /// Where a limit is reached at this squared distance, no point beyond the result has any bearing.
  /// It allows for ties in a sector that bring points into a tie at the limit on them all.
  [[nodiscard]] double past_ties(double squared) const {
    const double distance = std::sqrt(squared);
    const double farthest = distance + 5 * tie_at(distance);
    return std::max(squared, farthest * farthest);
  }

  [[nodiscard]] bool has_barriers() const { return has_barriers_; }

  /// Otherwise the metric's distance alone decides.
  [[nodiscard]] bool needs_offsets() const { return ellipse_ || rays_.size() > 1; }

  [[nodiscard]] bool in_area(Position offset, double squared) const {
    return ellipse_ ? in_ellipse(offset) : squared <= squared_reach_;
  }

  [[nodiscard]] std::size_t sector_of(Position offset) const;

  /// False only where none of these offsets is in the sector.
  [[nodiscard]] bool may_meet(std::size_t sector, const Bounds& offsets) const;

 private:
  [[nodiscard]] bool in_ellipse(Position offset) const;

  bool has_barriers_;
  double rounding_;
  /// The most that a length on the ground counts for.
  double stretch_;
  std::size_t limit_ = unlimited;
  std::size_t per_sector_ = unlimited;
  double squared_reach_ = std::numeric_limits<double>::infinity();
  std::optional<Ellipse> ellipse_;
  Position axis_;
  /// Where each sector starts.
  std::vector<Position> rays_ = {{1, 0}};
};

/// Model::max_gap with the selection's allowance for rounding; infinite where there is none.
[[nodiscard]] inline double largest_gap(const Model& model, const Selection& selection) {
  return model.max_gap ? *model.max_gap + selection.rounding_at(*model.max_gap) : HUGE_VAL;
}

}  // namespace idwgrid
