#include "methods/shared/method.hpp"

#include <utility>

namespace idwgrid {

std::vector<Job> jobs_for(const Interpolator& surface, const Targets& targets) {
  const Engine& engine = surface.engine();
  std::vector<Sources> groups =
      Sources::group(surface.points(), surface.model(), targets, engine.threads);
  std::vector<Job> jobs;
  for (Sources& sources : groups) {
    Model model = surface.model();
    model.power = power_of(model, sources.bands().front().index);
    Contacts contacts(sources, targets, model, engine.threads);
    // The other half of the memory is for whoever holds the cells.
    jobs.push_back({std::move(model), engine, targets, Indexes::of(surface), std::move(sources),
                    std::move(contacts), engine.memory / 2 / groups.size()});
  }
  return jobs;
}

}  // namespace idwgrid
