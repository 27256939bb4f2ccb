// The two places where neighbours are found and weighed.
#pragma once

#include "methods/neighbors/finder.hpp"
#include "methods/shared/arithmetic.hpp"

namespace idwgrid::neighbors {

/// A device ranks them in registers.
inline constexpr std::size_t max_on_device = 64;

/// Stores a target's value in these bands. `weights` is room to work in. `fit` overrides the
/// model's.
void store_value(const Sites& sites, const Model& model, const Target& target,
                 std::span<const Neighbor> neighbors, BandRange bands, std::vector<double>& weights,
                 const Output& output, std::optional<Fit> fit = {});

/// Stores the values of the patches' targets; see for_each_neighborhood.
void weigh_on_host(const Sites& sites, const Patches& patches, std::span<const std::uint64_t> slots,
                   const Output& output);

[[nodiscard]] std::unique_ptr<Evaluator> on_host(const Task& task);

/// Those of an evaluator that on_host made; nothing for any other.
[[nodiscard]] const Sites* sites_on_host(const Evaluator& evaluator);

[[nodiscard]] std::unique_ptr<Evaluator> on_device(const Task& task, const opencl::Device& device);

/// The programs that on_device builds.
[[nodiscard]] std::vector<opencl::Recipe> recipes(const Task& task, const opencl::Device& device);

}  // namespace idwgrid::neighbors
