#include <iostream>
#include <tuple>
#include <utility>

#include "base/stopwatch.hpp"
#include "commands.hpp"
#include "fixed.hpp"
#include "idwgrid/io.hpp"
#include "idwgrid/validation.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/mask/read_mask.hpp"
#include "io/write/raster/size_check.hpp"
#include "jobs/write_raster.hpp"
#include "messages.hpp"
#include "model/checks.hpp"
#include "model/longitudes.hpp"
#include "options/groups.hpp"
#include "progress_bar.hpp"
#include "summary.hpp"

namespace idwgrid::app {
namespace {

Syntax syntax() {
  return {
      "grid",
      "INPUT... -o OUTPUT.tif [options]",
      R"(Turns points into a raster by inverse distance weighting. An input is a text table, a vector
file, a spreadsheet, LAS or LAZ; @FILE lists inputs, one a line.

Examples:
  idwgrid grid soundings.xyz -o depth.tif
  idwgrid grid meuse.csv --value zinc --crs EPSG:28992 --cell 40 -o zinc.tif
  idwgrid grid meuse.csv --value zinc --value lead --power 3 --co COMPRESS=DEFLATE -o metals.tif
  idwgrid grid tiles/*.las --classes 2 --max-gap 5m --cell 50cm -o ground.tif
  idwgrid grid lake.gpkg --value depth --fixed shore.shp=0 --like dem.tif -o lake.tif
  idwgrid grid wells.csv --radius 400 --min-points 3 --stats count,nearest -o level.tif
  idwgrid grid wells.csv --power auto --neighbors 12 --barriers faults.shp -o level.tif
  idwgrid grid tracks.xyz --duplicates median --sectors 4 --per-sector 3 -o depth.tif
  idwgrid grid pnezd.csv --columns pnezd --extent=-50,0,450,300 --cell 0.5 -o site.tif)",
      {input_group(), grid_group(), model_group(), engine_group(), output_group()},
      true};
}

TimedReport write_with_progress(const std::string& output, const Interpolator& surface,
                                const Grid& grid, WriteOptions options, const OutputRules& rules,
                                bool quiet) {
  const Stopwatch planning;
  const Raster raster = surface.on(grid);
  const double planning_seconds = planning.seconds();
  ProgressBar bar(!quiet);
  options.progress = interruptible(bar.callback());
  TimedReport report = write_cells(output, surface, raster, options, rules);
  report.compute_seconds += planning_seconds;
  return report;
}

/// `surface` with the best power for each band, which it adds to `notes`.
Interpolator with_best_powers(const Interpolator& surface, bool quiet,
                              std::vector<std::string>& notes) {
  ProgressBar bar(!quiet);
  Model model = surface.model();
  model.band_powers = best_powers(surface, bar.callback());
  std::string note = "--power auto chose, by the least leave-one-out RMSE: ";
  for (std::size_t i = 0; i < model.band_powers.size(); ++i) {
    note +=
        message(i == 0 ? "" : ", ", model.band_powers[i], " for ", surface.points().bands[i].name);
  }
  notes.push_back(note);
  return surface.with(model, surface.engine());
}

Grid grid_over(const Survey& survey, const FixedShapes& fixed, const Arguments& arguments,
               Distance distance) {
  std::vector<const PointSet*> sets = fixed.vertices();
  sets.push_back(&survey.points);
  return Grid::fitted(bounds_of_all(sets, is_on_sphere(distance, survey.crs)),
                      grid_options(arguments, Ruler::on_plane(survey.crs)));
}

}  // namespace

void run_grid(const std::vector<std::string>& words) {
  const Stopwatch total;
  const std::optional<Arguments> parsed = Arguments::parse(syntax(), words);
  if (!parsed) return;
  const Arguments& arguments = *parsed;

  // Whatever can be refused without the points is, since they may take long to read.
  const std::string output = output_path(arguments);
  std::ignore = grid_options(arguments);
  std::ignore = model_options(arguments);
  const Engine engine = engine_options(arguments);
  const WriteOptions writing = write_options(arguments);
  const InputFiles inputs(arguments);
  FixedShapes fixed(arguments);
  OutputRules rules = inputs.output_rules(arguments);
  for (const std::string& file : fixed.files()) rules.protect_points(file);
  protect_mask(writing, rules);
  check_output(output, writing, rules);

  const Stopwatch read_time;
  std::optional<RasterGrid> like;
  if (const auto raster = arguments.text("like")) like = grid_of_raster(*raster);
  Survey survey = inputs.read(engine.threads, like ? like->crs : Crs{});
  fixed.read(survey.crs);
  const double read_seconds = read_time.seconds();

  const Model model = model_for(arguments, survey);
  const Grid grid = like ? like->grid : grid_over(survey, fixed, arguments, model.distance);
  check_raster_size(output, grid, band_count(survey.points, model), writing, engine);
  fixed.add_to(survey, grid.cell());
  Interpolator surface(std::move(survey.points), model, engine);
  const bool quiet = arguments.has("quiet");
  const Stopwatch fit_time;
  if (arguments.text("power") == "auto")
    surface = with_best_powers(surface, quiet, survey.report.notes);
  const double fit_seconds = fit_time.seconds();
  TimedReport written = write_with_progress(output, surface, grid, writing, rules, quiet);
  written.compute_seconds += fit_seconds;
  warn(written.warnings);

  const Summary summary{inputs, output,  surface,      grid,
                        survey, written, read_seconds, total.seconds()};
  if (!quiet) say(as_text(summary));
  if (!quiet && !written.plan.advice.empty()) say(written.plan.advice);
  if (arguments.has("json")) std::cout << as_json(summary) << '\n';
}

}  // namespace idwgrid::app
