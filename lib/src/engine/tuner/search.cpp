#include "engine/tuner/search.hpp"

#include <bit>
#include <cmath>

#include "idwgrid/errors.hpp"

namespace idwgrid::tuner {

Finding search(const std::vector<opencl::Shape>& patches, opencl::GroupLimits limits,
               const Measure& measure) {
  constexpr double least_gain = 0.97;
  const std::optional<double> usual = measure({});
  if (!usual)
    throw DeviceError(
        "the device gives wrong values with the built-in shapes\nUse another one, or the host.");

  Finding finding = {.default_seconds = *usual, .best_seconds = *usual};
  const auto try_shape = [&](const opencl::Shape& shape) {
    const std::optional<double> seconds = measure(shape);
    ++finding.tried;
    finding.rejected += seconds ? 0 : 1;
    if (!seconds || *seconds >= least_gain * finding.best_seconds) return;
    finding.best = shape;
    finding.best_seconds = *seconds;
  };
  for (const opencl::Shape& patch : patches) try_shape(patch);
  for (std::size_t group = std::bit_ceil(limits.preferred_multiple); group <= limits.largest;
       group *= 2) {
    try_shape({static_cast<unsigned>(group), finding.best.columns, finding.best.rows});
  }
  if (finding.best == opencl::Shape()) return finding;

  // The least of many timings is partly luck, so the winner meets the default afresh.
  finding.default_seconds = finding.best_seconds = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    finding.default_seconds = std::min(finding.default_seconds, measure({}).value_or(*usual));
    const std::optional<double> seconds = measure(finding.best);
    finding.best_seconds = seconds ? std::min(finding.best_seconds, *seconds) : HUGE_VAL;
    if (!seconds) break;
  }
  if (finding.best_seconds >= least_gain * finding.default_seconds) {
    finding.best = {};
    finding.best_seconds = finding.default_seconds;
  }
  return finding;
}

}  // namespace idwgrid::tuner
