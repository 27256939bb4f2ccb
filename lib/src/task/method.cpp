#include "task/method.hpp"

#include <utility>

namespace idwgrid {

std::vector<Task> tasks_for(const Interpolator& surface, const Targets& targets,
                            const OtherPoints& others, bool wants_weight_sums) {
  const Engine& engine = surface.engine();
  std::vector<Sources> groups =
      Sources::group(surface.points(), surface.model(), targets, engine.threads, others);
  std::vector<Task> tasks;
  for (Sources& sources : groups) {
    Model model = surface.model();
    model.power = power_of(model, sources.bands().front().index);
    CoincidentPoints coincident(sources, targets, model, engine.threads);
    // The other half of the memory is for whoever holds the cells.
    tasks.push_back({std::move(model), engine, targets, Indexes::of(surface), std::move(sources),
                     std::move(coincident), engine.memory / 2 / groups.size(), groups.size(),
                     wants_weight_sums});
  }
  return tasks;
}

}  // namespace idwgrid
