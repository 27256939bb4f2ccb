// The ways in which the tree is summed.
#pragma once

#include "methods/tree/design.hpp"

namespace idwgrid::tree {

[[nodiscard]] std::unique_ptr<Evaluator> on_host(const Task& task, const Design& design);

/// Null where the transfers can't keep the design's error.
[[nodiscard]] std::unique_ptr<Evaluator> on_lattice(const Task& task, const LatticeDesign& design);

[[nodiscard]] std::unique_ptr<Evaluator> on_device(const Task& task, const Design& design,
                                                   const opencl::Device& device);

/// The programs that on_device builds.
[[nodiscard]] std::vector<opencl::Recipe> recipes(const Task& task, const Design& design,
                                                  const opencl::Device& device);

}  // namespace idwgrid::tree
