// A task of about a tenth of a second that one method's shapes are timed and checked on.
#pragma once

#include <optional>
#include <vector>

#include "engine/computation.hpp"

namespace idwgrid::tuner {

class Workload {
 public:
  /// Computes it once in the built-in shapes.
  Workload(opencl::Device device, Method method, bool double_precision);

  [[nodiscard]] opencl::GroupLimits group_limits() const { return limits_; }

  /// The least of a few timings. Nothing where the device fails, a sampled cell is off the
  /// reference's value, or any cell is off that of the built-in shapes.
  [[nodiscard]] std::optional<double> seconds(const opencl::Shape& shape) const;

 private:
  [[nodiscard]] Computation prepared(const opencl::Shape& shape) const;
  [[nodiscard]] bool is_right(const std::vector<double>& cells) const;

  opencl::Device device_;
  bool double_precision_;
  Grid grid_;
  Interpolator surface_;
  opencl::GroupLimits limits_;
  std::vector<double> expected_;
};

}  // namespace idwgrid::tuner
