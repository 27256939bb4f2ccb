// Exactly the points that the selection gives each target, found on the host.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "methods/neighbors/patches.hpp"
#include "methods/neighbors/sites.hpp"

namespace idwgrid::neighbors {

struct Neighbor {
  double squared;
  std::uint32_t site;
  /// How many of its points count towards the limit.
  std::uint32_t taken;
};

using Visit = std::function<void(const Target&, std::span<const Neighbor>)>;

/// Of one target, by a search of its own.
[[nodiscard]] std::vector<Neighbor> neighborhood_of(const Sites& sites, const Selection& selection,
                                                    Target target);

/// Shows each target of the patches its neighbours, on the task's threads. `slots` is empty, or
/// says for each patch which targets to take. Each thread calls `make_visit` for a visit of its
/// own.
void for_each_neighborhood(const Sites& sites, const Selection& selection, const Patches& patches,
                           std::span<const std::uint64_t> slots,
                           const std::function<Visit()>& make_visit);

}  // namespace idwgrid::neighbors
