#include "bench/measure.hpp"

#include <algorithm>

#include "bench/commands.hpp"
#include "bench/figures.hpp"
#include "bench/sampled_error.hpp"
#include "idwgrid/io.hpp"

namespace idwgrid::bench {
namespace {

using test::joined;
using test::Outcome;
using test::Scratch;
using test::Words;

/// Short commands are noisy, so they repeat for two seconds.
std::vector<Outcome> repeat(const Command& command, std::size_t runs) {
  std::vector<Outcome> outcomes;
  const Stopwatch watch;
  while (outcomes.size() < runs || watch.seconds() < 2) outcomes.push_back(command.run());
  return outcomes;
}

template <typename Figure>
double median_of(const std::vector<Outcome>& outcomes, Figure figure) {
  std::vector<double> figures(outcomes.size());
  std::ranges::transform(outcomes, figures.begin(), figure);
  return median(figures);
}

double median_seconds(const std::vector<Outcome>& outcomes) {
  return median_of(outcomes, [](const Outcome& outcome) { return outcome.seconds; });
}

Result time_own(const Command& command, std::size_t runs) {
  const Scratch caches;
  const test::Setting cached{{{"XDG_CACHE_HOME", caches.path()},
                              {"POCL_CACHE_DIR", caches.path()},
                              {"CUDA_CACHE_PATH", caches.path()}}};
  Result result{.cold_seconds = command.run(cached).seconds};
  command.run();  // Warms the usual caches.
  const std::vector<Outcome> outcomes = repeat(command, runs);
  result.own.seconds = median_seconds(outcomes);
  result.read_seconds = median_of(
      outcomes, [](const Outcome& outcome) { return summary(outcome).GetDouble("seconds/read"); });
  result.peak_memory = std::ranges::max(outcomes, {}, &Outcome::peak_memory).peak_memory;
  const CPLJSONObject last = summary(outcomes.back());
  if (last["method"].IsValid())
    result.plan = last.GetString("method") + " on " + last.GetString("device");
  result.power = last.GetDouble("model/power");
  return result;
}

double time_peer(const Case& job, const Scratch& folder, const Grid& grid, std::size_t runs) {
  const auto seconds = [&](GridSize size) {
    const Grid corner(grid.extent().west, grid.extent().north, grid.cell(), size);
    return median_seconds(repeat(peer_command(job.input, job.peer, corner, folder), runs));
  };
  if (job.peer_rows == 0) return seconds(job.size);
  // One cell costs the start and the reading, which don't grow with the rows.
  const double fixed = seconds({1, 1});
  const double strip = seconds({job.size.columns, job.peer_rows});
  return fixed +
         (strip - fixed) * static_cast<double>(job.size.rows) / static_cast<double>(job.peer_rows);
}

Interpolator reference_for(const Input& input, const Model& model, const Scratch& folder) {
  return Interpolator(read_points(folder / input.file(), {.values = {input.value()}}), model,
                      {.method = Method::reference});
}

Result measure_validation(const Case& job, const Scratch& folder, std::size_t runs,
                          const Words& options) {
  const Command command = validate_command(job.input, options, folder);
  Result result = time_own(command, runs);
  validate_command(job.input, joined(options, {"-o", command.output}), folder).run();
  const PointSet left_out =
      read_points(command.output, {.values = {job.input.value() + "_predicted"}});
  result.own.error =
      sampled_error(left_out.bands[0].values, reference_for(job.input, job.model, folder));
  return result;
}

}  // namespace

Result measure(const Case& job, std::size_t runs, const Words& options) {
  const Scratch folder;
  job.input.write(folder / job.input.file());
  Words all_options = joined(job.options, options);
  if (!job.model.barriers.empty()) {
    const std::string lines = folder.write("barriers.json", as_geojson(job.model.barriers));
    all_options = joined(all_options, {"--crs=EPSG:32631", "--barriers", lines});
  }
  if (job.validates) return measure_validation(job, folder, runs, all_options);

  const Grid grid = Grid::fitted({}, {.extent = job.input.extent(), .size = job.size});
  Result result = time_own(own_command(job.input, job.size, all_options, folder, "own.tif"), runs);
  if (!job.peer.empty() && has_peer()) result.peer = {time_peer(job, folder, grid, runs)};
  if (job.loop && has_loop()) {
    result.loop = {median_of(repeat(loop_command(job.model.neighbors, grid, folder), runs),
                             [](const Outcome& outcome) { return std::stod(outcome.out); })};
  }

  // The points are loaded only now, since a child's peak memory starts at its parent's.
  Model model = job.model;
  model.power = result.power;
  const Interpolator surface = reference_for(job.input, model, folder);
  const Raster reference = surface.on(grid);
  result.own.error = sampled_error(folder / "own.tif", reference, surface.points());
  if (result.peer) {
    result.peer->error = sampled_error(folder / "peer.tif", reference, surface.points());
  }
  if (result.loop) {
    result.loop->error = sampled_error(folder / "loop.tif", reference, surface.points());
  }
  return result;
}

}  // namespace idwgrid::bench
