#include <filesystem>
#include <iostream>
#include <utility>

#include "commands.hpp"
#include "idwgrid/io.hpp"
#include "interrupts.hpp"
#include "io/stopwatch.hpp"
#include "io/write_raster.hpp"
#include "messages.hpp"
#include "options/groups.hpp"
#include "progress_bar.hpp"
#include "summary.hpp"

namespace idwgrid::app {
namespace {

Syntax syntax() {
  return {"grid",
          "INPUT -o OUTPUT.tif [options]",
          R"(Turns a table of points (CSV or XYZ) into a GeoTIFF by inverse distance weighting.

Examples:
  idwgrid grid soundings.xyz -o depth.tif
  idwgrid grid meuse.csv --value zinc --crs EPSG:28992 --cell 40 -o zinc.tif
  idwgrid grid meuse.csv --value zinc --value lead --power 3 --co COMPRESS=DEFLATE -o metals.tif
  idwgrid grid lidar.xyz --neighbors 12 --max-gap 5 --cell 0.5 -o ground.tif
  idwgrid grid wells.csv --radius 400 --min-points 3 --stats count,nearest -o level.tif
  idwgrid grid tracks.xyz --duplicates median --sectors 4 --per-sector 3 -o depth.tif
  idwgrid grid pnezd.csv --x 3 --y 2 --value 4 --extent=-50,0,450,300 --cell 0.5 -o site.tif)",
          {input_group(), grid_group(), model_group(), engine_group(), output_group()},
          1};
}

WriteReport write_with_progress(const std::string& output, const Interpolator& surface,
                                const Grid& grid, WriteOptions options, bool quiet) {
  ProgressBar bar(!quiet);
  options.progress = [&](double done) {
    bar.show(done);
    return !interrupted();
  };
  defer_interrupts();
  return write_raster(output, surface, grid, options);
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say("warning: " + warning);
}

}  // namespace

void run_grid(const std::vector<std::string>& words) {
  const Stopwatch total;
  const std::optional<Arguments> parsed = Arguments::parse(syntax(), words);
  if (!parsed) return;
  const Arguments& arguments = *parsed;

  // Whatever can be refused without the points is, since they may take long to read.
  const std::string input = arguments.inputs().front();
  const std::string output = output_path(arguments);
  const GridOptions layout = grid_options(arguments);
  const Model model = model_options(arguments);
  const Engine engine = engine_options(arguments);
  const WriteOptions writing = write_options(arguments);
  ReadOptions reading = read_options(arguments);
  reading.threads = engine.threads;
  if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
    throw UsageError(output + " is the input\nChoose another name for the output.");
  }
  check_output(output, writing);

  const Stopwatch read_time;
  ReadReport read;
  PointSet points = read_points(input, reading, &read);
  const double read_seconds = read_time.seconds();
  warn(read.warnings);

  const Grid grid = Grid::fitted(points.bounds(), layout);
  const Interpolator surface(std::move(points), model, engine);
  const bool quiet = arguments.has("quiet");
  const WriteReport written = write_with_progress(output, surface, grid, writing, quiet);
  warn(written.warnings);

  const Summary summary{input, output, surface, grid, read, written, read_seconds, total.seconds()};
  if (!quiet) say(as_text(summary));
  if (!quiet && !written.plan.advice.empty()) say(written.plan.advice);
  if (arguments.has("json")) std::cout << as_json(summary) << '\n';
}

}  // namespace idwgrid::app
