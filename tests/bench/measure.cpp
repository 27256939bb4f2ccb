#include "bench/measure.hpp"

#include <cpl_json.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <stdexcept>

#include "harness/process.hpp"
#include "harness/raster_file.hpp"
#include "idwgrid/io.hpp"
#include "model/checks.hpp"
#include "threads/parallel.hpp"

namespace idwgrid::bench {
namespace {

using test::joined;
using test::Outcome;
using test::Scratch;
using test::Words;

Outcome run(const Words& command, const test::Setting& setting = {}) {
  Outcome outcome = test::Process(command, setting).wait();
  if (outcome.status == 0) return outcome;
  throw std::runtime_error(message(command[0], " exited ", outcome.status, "\n", outcome.err));
}

/// Short commands are noisy, so they repeat for two seconds.
std::vector<Outcome> repeat(const Words& command, std::size_t runs) {
  std::vector<Outcome> outcomes;
  const Stopwatch watch;
  while (outcomes.size() < runs || watch.seconds() < 2) outcomes.push_back(run(command));
  return outcomes;
}

template <typename Figure>
double median(const std::vector<Outcome>& outcomes, Figure figure) {
  std::vector<double> figures(outcomes.size());
  std::ranges::transform(outcomes, figures.begin(), figure);
  std::ranges::sort(figures);
  return (figures[figures.size() / 2] + figures[(figures.size() - 1) / 2]) / 2;
}

double median_seconds(const std::vector<Outcome>& outcomes) {
  return median(outcomes, [](const Outcome& outcome) { return outcome.seconds; });
}

CPLJSONObject summary(const Outcome& outcome) {
  CPLJSONDocument document;
  if (!document.LoadMemory(outcome.out)) throw std::runtime_error("idwgrid printed no JSON");
  return document.GetRoot();
}

/// `reference` is on the case's grid, and the file holds that grid or its first rows.
double sampled_error(const std::string& path, const Raster& reference, const PointSet& points) {
  const test::RasterFile file(path);
  const Grid written = file.grid();
  const std::size_t samples = std::min(
      std::clamp<std::size_t>(100'000'000 / points.size(), 50, 2000), written.whole().cells());
  std::mt19937_64 random(2);
  std::vector<Window> cells(samples);
  std::vector<double> errors(samples);
  for (std::size_t i = 0; i < samples; ++i) {
    cells[i] = {random() % written.columns(), random() % written.rows(), 1, 1};
    errors[i] = file.cells(cells[i])[0];
  }
  parallel_for(samples, 1, 0, [&](std::size_t i, std::size_t) {
    double exact = 0;
    reference.read(cells[i], std::span(&exact, 1));
    errors[i] = std::abs(errors[i] - exact);
    if (std::isnan(errors[i])) errors[i] = std::numeric_limits<double>::infinity();
  });
  const auto [lowest, highest] = std::ranges::minmax(points.bands[0].values);
  return std::ranges::max(errors) / (highest - lowest);
}

Result time_own(const Case& job, const Scratch& folder, std::size_t runs, const Words& options) {
  const Bounds extent = job.input.extent();
  Words command{
      test::idwgrid_program(),
      "grid",
      folder / "points.csv",
      "-o",
      folder / "own.tif",
      "--json",
      "--value=" + job.input.value(),
      message("--extent=", extent.west, ",", extent.south, ",", extent.east, ",", extent.north),
      message("--size=", job.size.columns, ",", job.size.rows),
      "--overwrite"};
  if (!job.input.crs().empty()) command.push_back("--crs=" + job.input.crs());
  command = joined(joined(command, job.options), options);

  const Scratch caches;
  const test::Setting cached{{{"XDG_CACHE_HOME", caches.path()},
                              {"POCL_CACHE_DIR", caches.path()},
                              {"CUDA_CACHE_PATH", caches.path()}}};
  Result result{.cold_seconds = run(command, cached).seconds};
  run(command);  // Warms the usual caches.
  const std::vector<Outcome> outcomes = repeat(command, runs);
  result.own.seconds = median_seconds(outcomes);
  result.read_seconds = median(
      outcomes, [](const Outcome& outcome) { return summary(outcome).GetDouble("seconds/read"); });
  result.peak_memory = std::ranges::max(outcomes, {}, &Outcome::peak_memory).peak_memory;
  const CPLJSONObject last = summary(outcomes.back());
  result.plan = last.GetString("method") + " on " + last.GetString("device");
  return result;
}

/// gdal_grid on the north-western `size` cells of `grid`.
Words peer_command(const Case& job, const Scratch& folder, const Grid& grid, GridSize size) {
  const std::string layer = folder.write(
      "points.vrt", message(R"(<OGRVRTDataSource><OGRVRTLayer name="points">)",
                            R"(<SrcDataSource relativeToVRT="1">points.csv</SrcDataSource>)",
                            R"(<GeometryField encoding="PointFromColumns" x="x" y="y" z=")",
                            job.input.value(), R"("/></OGRVRTLayer></OGRVRTDataSource>)"));
  const Bounds part = Grid(grid.extent().west, grid.extent().north, grid.cell(), size).extent();
  Words command{test::program("gdal_grid"), "-q", "-a", job.peer, "-ot", "Float32"};
  if (!job.input.crs().empty()) command = joined(command, {"-a_srs", job.input.crs()});
  command = joined(command, {"-txe", message(part.west), message(part.east)});
  command = joined(command, {"-tye", message(part.north), message(part.south)});
  command = joined(command, {"-outsize", message(size.columns), message(size.rows)});
  return joined(command, {layer, folder / "peer.tif"});
}

double time_peer(const Case& job, const Scratch& folder, const Grid& grid, std::size_t runs) {
  const auto seconds = [&](GridSize size) {
    return median_seconds(repeat(peer_command(job, folder, grid, size), runs));
  };
  if (job.peer_rows == 0) return seconds(job.size);
  // One cell costs the start and the reading, which don't grow with the rows.
  const double fixed = seconds({1, 1});
  const double strip = seconds({job.size.columns, job.peer_rows});
  return fixed +
         (strip - fixed) * static_cast<double>(job.size.rows) / static_cast<double>(job.peer_rows);
}

bool has_peer() {
  return test::Process({test::program("gdal_grid"), "--version"}).wait().status == 0;
}

}  // namespace

Result measure(const Case& job, std::size_t runs, const Words& options) {
  const Scratch folder;
  job.input.write(folder / "points.csv");
  const Grid grid = Grid::fitted({}, {.extent = job.input.extent(), .size = job.size});
  Result result = time_own(job, folder, runs, options);
  if (!job.peer.empty() && has_peer()) result.peer = {time_peer(job, folder, grid, runs)};

  // The points are loaded only now, since a child's peak memory starts at its parent's.
  const Interpolator surface(read_points(folder / "points.csv", {.values = {job.input.value()}}),
                             job.model, {.method = Method::reference});
  const Raster reference = surface.on(grid);
  result.own.error = sampled_error(folder / "own.tif", reference, surface.points());
  if (result.peer) {
    result.peer->error = sampled_error(folder / "peer.tif", reference, surface.points());
  }
  return result;
}

}  // namespace idwgrid::bench
