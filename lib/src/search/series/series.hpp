// The methods for a series: many bands, each with gaps of its own, in one pass on the host.
#pragma once

#include "task/method.hpp"

namespace idwgrid::series {

/// With fewer bands, most lanes of the vectors would be idle.
inline constexpr std::size_t fewest_bands = 8;

/// All the surface's bands as one task, whose sources have gaps. It refers to both arguments.
[[nodiscard]] Task task_for(const Interpolator& surface, const Targets& targets);

/// Whether the other methods, with a task for each pattern of gaps, would take longer than this.
[[nodiscard]] bool is_slower_apart(const Task& task, double seconds);

/// For such a task: over all points, and over each target's neighbours.
extern const MethodEntry product_method;
extern const MethodEntry selecting_method;

}  // namespace idwgrid::series
