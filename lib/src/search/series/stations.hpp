// The sites of all the points that have a weight, whichever of them have values. A series and kept
// weights search among these once, for readings with any pattern of gaps.
#pragma once

#include <algorithm>
#include <vector>

#include "model/estimator.hpp"
#include "search/sites.hpp"

namespace idwgrid::series {

/// The targets outlive it. At least one point has a weight.
class Stations {
 public:
  Stations(const Interpolator& surface, const Targets& targets);
  // The members refer to each other.
  Stations(const Stations&) = delete;
  Stations& operator=(const Stations&) = delete;

  /// The surface's, with the power of its bands.
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const PointSet& points() const { return locations_.points(); }
  [[nodiscard]] const Task& task() const { return tasks_.front(); }
  [[nodiscard]] const Selection& selection() const { return task().selection; }
  [[nodiscard]] const neighbors::Sites& sites() const { return sites_; }

  /// The share by which a distance may be off. A plane's taper magnifies errors without bound.
  [[nodiscard]] double distance_error() const {
    const bool is_bounded = estimator_of(model_).is_ratio_of_sums;
    return is_bounded ? task().tolerance() / (10 * std::max(model_.power, 1.0)) : 0;
  }

  /// Stations are the sites, numbered without gaps. `point` counts in the sites' order.
  [[nodiscard]] std::size_t size() const { return site_of_.size(); }
  [[nodiscard]] std::uint32_t site_of(std::size_t station) const { return site_of_[station]; }
  [[nodiscard]] std::uint32_t station_of(std::size_t point) const { return station_of_[point]; }

 private:
  Model model_;
  /// The same points with one band that has no gaps, so that they make one task.
  Interpolator locations_;
  std::vector<Task> tasks_;
  neighbors::Sites sites_;
  std::vector<std::uint32_t> site_of_;
  std::vector<std::uint32_t> station_of_;
};

}  // namespace idwgrid::series
