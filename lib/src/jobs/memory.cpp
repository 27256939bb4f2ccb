#include "jobs/memory.hpp"

#include "methods/shared/method.hpp"
#include "model/checks.hpp"

#include <algorithm>
#include <utility>

namespace idwgrid {
namespace {

std::size_t bytes_for(std::size_t points, std::size_t bands) {
  return points * (bytes_for_point + 2 * sizeof(double) * (std::max<std::size_t>(bands, 1) - 1));
}

std::string in_mebibytes(std::size_t bytes) {
  return message(divide_up(bytes, std::size_t{1} << 20U), " MiB");
}

Prose first_line_of(const Error& error) {
  const std::string text = error.what();
  return prose(text.substr(0, text.find('\n')));
}

std::string lack_of_memory(const JobRun& run) {
  const std::size_t points = run.likely_points();
  const std::size_t bytes = bytes_for(points, run.settings().read.values.size());
  if (run.obstacle.empty() || bytes < least_memory)
    return "out of memory\nLower --memory, or use fewer cells or bands.";
  return message("out of memory: about ", points, " points need ", in_mebibytes(bytes),
                 " besides --memory, and are all held at once, since ", run.obstacle.text(),
                 "\nChange that, keep fewer points, or use a machine with more memory.");
}

}  // namespace

std::size_t room_for_points(const Engine& engine) {
  return engine.memory / bytes_for_point;
}

Model model_for_tiles(const Settings& settings) {
  Model model = settings.model;
  if (!settings.barriers.empty() && model.barriers.empty()) model.barriers.emplace_back();
  return model;
}

Prose obstacle_to_tiles(Job job, const Settings& settings) {
  if (job == Job::predict || job == Job::validate)
    return prose("only grid and normalize work in tiles");
  const auto needs_all = std::to_array<std::pair<const char*, bool>>(
      {{"band-by", !settings.read.band_by.empty()},
       {"cube", settings.cube},
       {"thin", settings.steps.thin > 0},
       {"transform", settings.steps.transform != Transform::none},
       {"covariate", settings.steps.has_covariate()},
       {"fixed", !settings.fixed.empty()},
       {"breaklines", !settings.breaklines.empty()},
       {"verify", settings.write.verify > 0}});
  for (const auto& [option, is_set] : needs_all) {
    if (is_set) return prose("tiles take no ", OptionName{option});
  }
  const Model& model = settings.model;
  if (settings.read.values.size() > 1) return prose("tiles take one ", "value"_option);
  if (settings.fits_power) return prose("tiles take no fitted ", "power"_option);
  if (settings.engine.method == Method::reference)
    return prose("tiles take no ", "method"_option, " reference");
  if (job == Job::normalize && model.neighbors == 0 && !model.radius && !model.ellipse)
    return prose("every ground point counts at every place");
  try {
    TileJob::check_divisible(model_for_tiles(settings), settings.engine);
  } catch (const UsageError& error) {
    return first_line_of(error);
  }
  return {};
}

std::unique_ptr<TiledSurface> take_tiles(JobRun& run, const Grid& grid, TileJob::Wanted wanted) {
  Survey& survey = run.survey;
  if (!survey.spilled) return nullptr;
  Settings settings = run.settings();
  const std::size_t tile_points = room_for_points(settings.engine) / 2;
  settings.engine.memory = std::max(settings.engine.memory / 4, least_memory);
  std::optional<Tiling> tiling;
  try {
    tiling.emplace(*survey.spilled, settings, grid, wanted, tile_points);
  } catch (const UsageError&) {
    run.obstacle = prose("a single cell may need more points than a tile holds");
    load_spilled(survey, settings.read);
    note_excess_points(run);
    return nullptr;
  }
  const std::size_t count = survey.spilled->count;
  auto tiles = std::make_unique<TiledSurface>(*tiling, std::move(survey.spilled), run.beside_output,
                                              run.request.progress);
  survey.report.merged = tiles->merged();
  run.tiled_points = count - tiles->merged();
  run.note(message("the points would take ", in_mebibytes(bytes_for(count, 1)),
                   ", which is more than --memory, so the area was done in ",
                   counted(tiles->tiles(), "tile")));
  return tiles;
}

void note_excess_points(JobRun& run) {
  const PointSet& points = run.survey.points;
  if (run.survey.spilled || points.size() <= room_for_points(run.settings().engine)) return;
  run.note(message(
      "the points take about ", in_mebibytes(bytes_for(points.size(), points.bands.size())),
      ", which is more than --memory, and are all held at once, since ", run.obstacle.text()));
}

OutOfMemory::OutOfMemory(const JobRun& run)
    : text_(std::make_shared<const std::string>(lack_of_memory(run))) {}

}  // namespace idwgrid
