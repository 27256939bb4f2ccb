#include "jobs/memory.hpp"

namespace idwgrid {
namespace {

std::string lack_of_memory(const JobRun& run) {
  const std::size_t points = run.likely_points();
  if (run.obstacle.empty() || points == 0)
    return "out of memory\nLower --memory, or use fewer points or bands.";
  return message("out of memory: about ", points, " points need ",
                 in_mebibytes(bytes_for_points(points, run.settings().read.values.size())),
                 " besides --memory, and are all held at once: ", run.obstacle.text(),
                 "\nChange that, keep fewer points, or use a machine with more memory.");
}

}  // namespace

Model model_for_tiles(const Settings& settings) {
  Model model = settings.model;
  if (!settings.barriers.empty() && model.barriers.empty()) model.barriers.emplace_back();
  return model;
}

Prose obstacle_to_tiles(Job job, const Settings& settings) {
  if (job == Job::validate) return prose("validate predicts each of them from the others");
  if (!settings.read.band_by.empty())
    return prose("band-by"_option, " gathers the rows of each location");
  // Thinning may leave few enough for any model.
  return settings.stages.thin > 0 ? Prose{}
                                  : why_all_points(model_for_tiles(settings), settings.engine);
}

void note_excess_points(JobRun& run) {
  const PointSet& points = run.survey.points;
  const std::size_t bytes = bytes_for_points(points.size(), points.bands.size());
  if (run.survey.spilled || run.obstacle.empty() || bytes <= run.settings().engine.memory) return;
  run.note(prose(excess_of(bytes), ", and are all held at once: ", run.obstacle).text());
}

OutOfMemory::OutOfMemory(const JobRun& run)
    : text_(std::make_shared<const std::string>(lack_of_memory(run))) {}

}  // namespace idwgrid
