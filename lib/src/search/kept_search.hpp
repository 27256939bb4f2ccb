// Cross-validation tries many powers and limits at the same places. Their neighbours are therefore
// found once, under the widest limit, and kept in a NeighborTable for each model to weigh.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "search/sweep.hpp"

namespace idwgrid::neighbors {

class KeptSearch {
 public:
  /// True where the second model's neighbours are the nearest of the first's.
  [[nodiscard]] static bool serves(const Model& searched, const Model& model);

  /// Nothing where the engine asks for another method or device, or the lists may not fit its
  /// memory. The places' arrays outlive the result.
  [[nodiscard]] static std::unique_ptr<KeptSearch> make(const Interpolator& surface,
                                                        const Places& places);

  KeptSearch(const Interpolator& surface, const Places& places);
  KeptSearch(const KeptSearch&) = delete;
  KeptSearch& operator=(const KeptSearch&) = delete;

  /// As Interpolator::at gives them, for a model that the surface's serves.
  [[nodiscard]] std::vector<double> values(const Model& model) const;

 private:
  /// What is kept for one task.
  struct Lists {
    explicit Lists(const Task& task);

    Sites sites;
    NeighborTable table;
    /// Places that lie together come together, so that their neighbours' values are in the cache.
    std::vector<std::pair<Target, std::span<const Neighbor>>> places;
  };

  Interpolator surface_;
  Targets targets_;
  std::vector<Task> tasks_;
  std::deque<Lists> lists_;
};

}  // namespace idwgrid::neighbors
