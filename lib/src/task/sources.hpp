// The sources of a sum, as the methods see them: the points that have a value, in the targets'
// frame, followed by any proxies for points that are held elsewhere. Values are brought into
// [-1, 1], so that rounding is a share both of their range and of their size.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/compiler.hpp"
#include "geometry/quadtree.hpp"
#include "model/targets.hpp"

namespace idwgrid {

/// One band, and the map between its values and [-1, 1].
struct SourceBand {
  /// Its index among the PointSet's bands.
  std::size_t index = 0;
  double lowest = 0;
  double highest = 0;
  /// The least magnitude above 0; infinite where there is none.
  double smallest = HUGE_VAL;
  bool has_zero = false;
  /// How many points have a value in it. Only Sources::with_gaps counts them.
  std::size_t count = 0;

  /// The middle of the range, or as near to it as keeps every value's offset within twice its size.
  [[nodiscard]] double centre() const {
    const double limit = 3 * std::abs(std::clamp(0.0, lowest, highest));
    return std::clamp(lowest / 2 + highest / 2, -limit, limit);
  }
  /// Half of the narrowest range about the centre that holds every value.
  [[nodiscard]] double half_range() const {
    return std::max(highest - centre(), centre() - lowest);
  }
};

/// Stands for all the points in a box, at targets that are far from it. It has a proxy at each
/// crossing of the box's Chebyshev nodes, row after row. A proxy's weight may be negative.
struct ProxyBox {
  static constexpr std::size_t order = 16;
  static constexpr std::size_t size = order * order;

  /// In the points' own coordinates. Offsets from the centre are added only in the targets' frame,
  /// where they lose fewer digits.
  Position centre;
  Position half_sides;
  std::array<double, size> weights;
  /// Weights times values, which are scaled by the range of all the job's values.
  std::array<double, size> weighted_values;
};

/// What is known of a job's other points, where a surface holds only those that one tile needs.
struct OtherPoints {
  // NOLINTNEXTLINE(google-explicit-constructor)
  OtherPoints(std::span<const SourceBand> of_all = {}, std::span<const double> far = {})
      : ranges(of_all), proxies(far) {}

  /// Empty, or for each band the range of all the job's values.
  std::span<const SourceBand> ranges;
  /// The numbers of some ProxyBoxes, as a Summariser gives them. They need a single band and its
  /// range, and a model that takes the mean of all points without counting them.
  std::span<const double> proxies;
};

/// A view of some bands that have one power and lack the same points, and so share every distance
/// and weight.
class Sources {
 public:
  /// With more bands in a group, a patch's sums would not fit in registers.
  static constexpr std::size_t max_bands = 24;

  /// Every band that has a value, in as few groups as can be.
  [[nodiscard]] static std::vector<Sources> group(const PointSet& points, const Model& model,
                                                  const Targets& targets, unsigned threads,
                                                  const OtherPoints& others = {});

  /// All of those bands in one group, of all the points that have a weight. A value may be NaN.
  [[nodiscard]] static Sources with_gaps(const PointSet& points, const Targets& targets,
                                         unsigned threads);

  [[nodiscard]] bool has_gaps() const { return has_gaps_; }
  [[nodiscard]] std::size_t size() const { return point_count_ + proxies_.size(); }
  [[nodiscard]] bool is_proxy(std::size_t source) const { return source >= point_count_; }
  /// The most by which the signs of proxies magnify a relative error in every weight; 1 for none.
  [[nodiscard]] double cancellation() const { return cancellation_; }
  [[nodiscard]] const std::vector<SourceBand>& bands() const { return bands_; }
  [[nodiscard]] const Targets& targets() const { return *targets_; }
  [[nodiscard]] const PointSet& points() const { return *points_; }
  /// The points that take part; empty where all do.
  [[nodiscard]] const std::vector<std::uint32_t>& kept() const { return kept_; }
  /// The index in the PointSet of a source that is no proxy.
  [[nodiscard]] std::size_t point(std::size_t source) const {
    return kept_.empty() ? source : kept_[source];
  }
  /// The box around the sources, in the targets' frame.
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  [[nodiscard]] Position position(std::size_t source) const {
    if (is_proxy(source)) return proxies_[source - point_count_].position;
    return targets_->in_frame(points_->x[point(source)], points_->y[point(source)]);
  }

  /// For a caller that takes sources out of order, and will soon want this one's.
  /// GCC drops the call of a function that only prefetches, unless it has been inlined first.
  IDWGRID_ALWAYS_INLINE void prefetch_position(std::size_t source) const {
    if (is_proxy(source)) return;
    IDWGRID_PREFETCH(&points_->x[point(source)]);
    IDWGRID_PREFETCH(&points_->y[point(source)]);
  }
  IDWGRID_ALWAYS_INLINE void prefetch_value(std::size_t source) const {
    if (!is_proxy(source)) IDWGRID_PREFETCH(&points_->bands[bands_[0].index].values[point(source)]);
  }

  [[nodiscard]] bool has_weights() const { return !points_->weights.empty() || !proxies_.empty(); }
  /// The greatest weight over the least. A box's proxies count with their mean weight.
  [[nodiscard]] double weight_ratio() const { return weight_ratio_; }
  [[nodiscard]] double greatest_weight() const { return 1 / weight_scale_; }
  [[nodiscard]] double given_weight(std::size_t source) const {
    if (is_proxy(source)) return proxies_[source - point_count_].weight;
    return points_->weights.empty() ? 1 : points_->weights[point(source)];
  }
  /// Scaled so that the greatest is 1.
  [[nodiscard]] double weight(std::size_t source) const {
    return given_weight(source) * weight_scale_;
  }

  /// A proxy has none, and gives 0.
  [[nodiscard]] double given_value(std::size_t source, std::size_t band) const {
    if (is_proxy(source)) return 0;
    return points_->bands[bands_[band].index].values[point(source)];
  }

  [[nodiscard]] double value(std::size_t source, std::size_t band) const {
    if (is_proxy(source)) return proxies_[source - point_count_].value;
    const Scale& scale = scales_[band];
    const double offset = given_value(source, band) - scale.centre;
    return scale.half_range > 0 ? offset / scale.half_range : offset;
  }

  /// The source that the target in this column must not use; no_point for none.
  [[nodiscard]] std::size_t left_out(std::size_t column) const;

 private:
  friend class Indexes;

  struct Proxy {
    Position position;
    double weight;
    /// Its weighted value over its weight, which may lie far outside [-1, 1].
    double value;

    bool operator==(const Proxy&) const = default;
  };

  struct Scale {
    double centre;
    double half_range;
  };

  Sources(const PointSet& points, const Targets& targets) : points_(&points), targets_(&targets) {}

  /// Returns the mean weight of each box's proxies.
  std::vector<double> add_proxies(const OtherPoints& others);
  void find_extents(std::span<const double> box_weights, unsigned threads);

  const PointSet* points_;
  const Targets* targets_;
  std::vector<std::uint32_t> kept_;
  std::size_t point_count_ = 0;
  std::vector<Proxy> proxies_;
  std::vector<SourceBand> bands_;
  /// Each band's, worked out once.
  std::vector<Scale> scales_;
  Bounds bounds_;
  double weight_scale_ = 1;
  double weight_ratio_ = 1;
  double cancellation_ = 1;
  bool has_gaps_ = false;
};

/// The quadtrees of one set of locations. They outlive a computation, so that the next one, with
/// other values or another model, need not sort the points again. Several threads may use it.
class Indexes {
 public:
  struct Kind {
    /// The most points in a leaf.
    std::size_t capacity = 0;
    bool sorted_leaves = false;

    bool operator==(const Kind&) const = default;
  };

  [[nodiscard]] static Indexes& of(const Interpolator& surface) { return *surface.indexes_; }

  /// The quadtree of the sources' positions, which is built unless it is here already.
  [[nodiscard]] std::shared_ptr<const Quadtree> tree(const Sources& sources, Kind kind,
                                                     unsigned threads);

  /// Keeps only the trees that are held elsewhere.
  void drop_unused();

 private:
  struct Entry {
    Targets::FrameKey frame;
    Kind kind;
    std::vector<std::uint32_t> kept;
    std::vector<Sources::Proxy> proxies;
    std::shared_ptr<const Quadtree> tree;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace idwgrid
