// The two places where the tree's lists are summed.
#pragma once

#include "methods/tree/design.hpp"

namespace idwgrid::tree {

[[nodiscard]] std::unique_ptr<Evaluator> on_host(const Task& task, const Design& design);

[[nodiscard]] std::unique_ptr<Evaluator> on_device(const Task& task, const Design& design,
                                                   const opencl::Device& device);

/// The programs that on_device builds.
[[nodiscard]] std::vector<opencl::Recipe> recipes(const Task& task, const Design& design,
                                                  const opencl::Device& device);

}  // namespace idwgrid::tree
