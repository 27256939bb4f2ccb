// The points as the methods see them: in the targets' frame, without missing values, and with
// values brought into [-1, 1], so that rounding is a share both of their range and of their size.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/compiler.hpp"
#include "model/targets.hpp"

namespace idwgrid {

/// One band, and the map between its values and [-1, 1].
struct SourceBand {
  /// In the PointSet.
  std::size_t index = 0;
  double lowest = 0;
  double highest = 0;
  /// The least magnitude above 0; infinite where there is none.
  double smallest = HUGE_VAL;
  bool has_zero = false;

  /// The middle of the range, or as near to it as keeps every value's offset within twice its size.
  [[nodiscard]] double centre() const {
    const double limit = 3 * std::abs(std::clamp(0.0, lowest, highest));
    return std::clamp(lowest / 2 + highest / 2, -limit, limit);
  }
  /// Of the narrowest range about the centre that holds every value.
  [[nodiscard]] double half_range() const {
    return std::max(highest - centre(), centre() - lowest);
  }
};

/// A view of some bands that have one power and lack the same points, and so share every distance
/// and weight.
class Sources {
 public:
  /// More would not leave a patch's sums in registers.
  static constexpr std::size_t max_bands = 24;

  /// Every band that has a value, in as few groups as can be. `ranges` is empty, or widens each
  /// band's own, for points that are a part of more.
  [[nodiscard]] static std::vector<Sources> group(const PointSet& points, const Model& model,
                                                  const Targets& targets, unsigned threads,
                                                  std::span<const SourceBand> ranges = {});

  [[nodiscard]] std::size_t size() const { return kept_.empty() ? points_->size() : kept_.size(); }
  [[nodiscard]] const std::vector<SourceBand>& bands() const { return bands_; }
  [[nodiscard]] const Targets& targets() const { return *targets_; }
  /// The points that take part; empty where all do.
  [[nodiscard]] const std::vector<std::uint32_t>& kept() const { return kept_; }
  /// In the frame.
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  [[nodiscard]] Position position(std::size_t source) const {
    return targets_->in_frame(points_->x[point(source)], points_->y[point(source)]);
  }

  /// For a caller that takes sources out of order, and will soon want this one's.
  void prefetch_position(std::size_t source) const {
    IDWGRID_PREFETCH(&points_->x[point(source)]);
    IDWGRID_PREFETCH(&points_->y[point(source)]);
  }
  void prefetch_value(std::size_t source) const {
    IDWGRID_PREFETCH(&points_->bands[bands_[0].index].values[point(source)]);
  }

  [[nodiscard]] bool has_weights() const { return !points_->weights.empty(); }
  /// The greatest weight over the least.
  [[nodiscard]] double weight_ratio() const { return weight_ratio_; }
  [[nodiscard]] double greatest_weight() const { return 1 / weight_scale_; }
  /// Scaled so that the greatest is 1.
  [[nodiscard]] double weight(std::size_t source) const {
    return has_weights() ? points_->weights[point(source)] * weight_scale_ : 1;
  }

  [[nodiscard]] double given_value(std::size_t source, std::size_t band) const {
    return points_->bands[bands_[band].index].values[point(source)];
  }

  [[nodiscard]] double value(std::size_t source, std::size_t band) const {
    const Scale& scale = scales_[band];
    return scale.half_range > 0 ? (given_value(source, band) - scale.centre) / scale.half_range : 0;
  }

  /// The source that the target in this column must not use; no_point for none.
  [[nodiscard]] std::size_t left_out(std::size_t column) const;

 private:
  struct Scale {
    double centre;
    double half_range;
  };

  Sources(const PointSet& points, const Targets& targets) : points_(&points), targets_(&targets) {}

  [[nodiscard]] std::size_t point(std::size_t source) const {
    return kept_.empty() ? source : kept_[source];
  }

  const PointSet* points_;
  const Targets* targets_;
  std::vector<std::uint32_t> kept_;
  std::vector<SourceBand> bands_;
  /// Each band's, worked out once.
  std::vector<Scale> scales_;
  Bounds bounds_;
  double weight_scale_ = 1;
  double weight_ratio_ = 1;
};

}  // namespace idwgrid
