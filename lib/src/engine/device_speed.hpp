// How fast each device really is. It is timed once, and remembered in the cache folder.
#pragma once

#include "opencl/device.hpp"

namespace idwgrid {

/// With its speed, where the cache has that.
[[nodiscard]] opencl::Device with_known_speed(const opencl::Device& device);

/// Compiles a small kernel for each precision, and runs it for a few hundredths of a second.
[[nodiscard]] opencl::Device with_timed_speed(const opencl::Device& device);

}  // namespace idwgrid
