// Fit::plane. The mean's weights are tapered to 0 at the first point beyond the limit, a plane is
// fitted with them, and each is multiplied by the factor that makes their mean the plane's value.
#include <algorithm>
#include <cmath>

#include "estimators/estimators.hpp"
#include "model/plane_fit.hpp"

namespace idwgrid {

bool weigh_for_plane(const Neighborhood& around, std::vector<double>& weights) {
  using neighbors::Neighbor;
  weigh_for_mean(around, weights);
  const Task& task = around.sites.task();
  const double farthest = std::ranges::max(around.neighbors, {}, &Neighbor::squared).squared;
  const Taper taper(around.model, task.selection,
                    around.has_beyond ? std::sqrt(farthest) : HUGE_VAL);
  // Each neighbour's offset is kept after the weights for the second pass, to spare an allocation.
  const std::size_t count = weights.size();
  weights.resize(3 * count);
  double* offsets = weights.data() + count;
  PlaneFit plane;
  for (std::size_t i = 0; i < count; ++i) {
    const Neighbor& neighbor = around.neighbors[i];
    const Position at = around.sites.at(neighbor.site);
    const Position heading =
        task.selection.needs_offsets() ? task.metric().heading(around.target, at) : Position{};
    const Position offset = task.metric().offset(around.target, at, neighbor.squared);
    weights[i] *= taper.at(std::sqrt(neighbor.squared), heading);
    offsets[2 * i] = offset.x;
    offsets[2 * i + 1] = offset.y;
    plane.add(offset, weights[i]);
  }
  plane.solve(taper.radius());
  for (std::size_t i = 0; i < count; ++i)
    weights[i] *= plane.factor({offsets[2 * i], offsets[2 * i + 1]});
  weights.resize(count);
  // No weight is left where all the points lie on the taper's edge.
  return plane.weight() > 0;
}

}  // namespace idwgrid
