// The two places where neighbours are found and weighed.
#pragma once

#include "methods/neighbors/sites.hpp"
#include "methods/shared/arithmetic.hpp"

namespace idwgrid::neighbors {

/// A device ranks them in registers.
inline constexpr std::size_t max_on_device = 64;

/// The sites of this method's evaluator on the host; nothing for any other evaluator.
[[nodiscard]] const Sites* sites_on_host(const Evaluator& evaluator);

[[nodiscard]] std::unique_ptr<Evaluator> on_device(const Task& task, const opencl::Device& device);

/// The programs that on_device builds.
[[nodiscard]] std::vector<opencl::Recipe> recipes(const Task& task, const opencl::Device& device);

}  // namespace idwgrid::neighbors
