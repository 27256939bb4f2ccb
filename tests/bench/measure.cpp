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

Result time_own(const Case& job, const Scratch& folder, std::size_t runs, const Words& options) {
  const Command command =
      own_command(job.input, job.size, joined(job.options, options), folder, "own.tif");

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
  result.plan = last.GetString("method") + " on " + last.GetString("device");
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

}  // namespace

Result measure(const Case& job, std::size_t runs, const Words& options) {
  const Scratch folder;
  job.input.write(folder / job.input.file());
  const Grid grid = Grid::fitted({}, {.extent = job.input.extent(), .size = job.size});
  Result result = time_own(job, folder, runs, options);
  if (!job.peer.empty() && has_peer()) result.peer = {time_peer(job, folder, grid, runs)};
  if (job.loop && has_loop()) {
    result.loop = {median_of(repeat(loop_command(job.model.neighbors, grid, folder), runs),
                             [](const Outcome& outcome) { return std::stod(outcome.out); })};
  }

  // The points are loaded only now, since a child's peak memory starts at its parent's.
  const Interpolator surface(
      read_points(folder / job.input.file(), {.values = {job.input.value()}}), job.model,
      {.method = Method::reference});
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
