// The jobs: words in, a request, a report out.
#include <algorithm>
#include <iostream>
#include <utility>

#include "arguments.hpp"
#include "commands.hpp"
#include "idwgrid/errors.hpp"
#include "interrupts.hpp"
#include "messages.hpp"
#include "progress_bar.hpp"

namespace idwgrid::app {
namespace {

void run_job(Job job, Syntax syntax, const std::vector<std::string>& words,
             std::vector<std::string> common = {}) {
  syntax.common = std::move(common);
  syntax.takes_inputs = true;
  syntax.options = options_of(job);
  const std::string group = syntax.options.back().group;
  syntax.options.push_back({"quiet", "", "", "print no summary and no progress", group});
  syntax.options.push_back(
      {"json", "", "", "print the report, or with --help the options, as JSON on standard output",
       group});
  syntax.options.push_back(
      {"progress", "", "",
       "print lines such as \"progress: 40%\" instead of a bar, for another program", group});
  syntax.options.push_back(
      {"stop-at-eof", "", "",
       "stop as at Ctrl-C when standard input closes, so that another program can cancel", group});
  std::optional<Request> request = parse(syntax, words);
  if (!request) return;
  const bool quiet = request->options.erase("quiet") > 0;
  const bool json = request->options.erase("json") > 0;
  const bool in_lines = request->options.erase("progress") > 0;
  if (request->options.erase("stop-at-eof") > 0) {
    if (std::ranges::count(request->inputs, "-") > 0)
      throw UsageError("--stop-at-eof would use up the points on standard input\nName their file.");
    interrupt_at_end_of_input();
  }

  request->finds_typical_error = json || !quiet;

  ProgressBar bar(!quiet && !in_lines);
  int told = -1;
  request->progress = [&](double done) {
    bar.show(done);
    const auto percent = static_cast<int>(100 * done);
    if (in_lines && std::exchange(told, percent) != percent)
      say("progress: " + std::to_string(percent) + '%');
    return !is_interrupted();
  };
  request->warn = [&](const std::string& warning) {
    bar.erase();
    warn({warning});
  };
  request->note = [&](const std::string& line) {
    bar.erase();
    if (!quiet) say(line);
  };
  request->before_writing = defer_interrupts;
  const Report report = run(job, *request);
  bar.erase();
  if (!quiet) say(report.summary);
  if (!quiet && !report.plan.advice.empty()) say(report.plan.advice);
  std::cout << (json ? report.json + '\n' : printable(report.table));
}

}  // namespace

void run_grid(const std::vector<std::string>& words) {
  const char* description =
      R"(Turns points into a raster by inverse distance weighting, by kriging or as a TIN. An input is a
text table, a spreadsheet, a vector file, LAS or LAZ, a raster, or a folder of tiles.

Examples:
  idwgrid grid soundings.xyz -o depth.tif
  idwgrid grid meuse.csv --value zinc --crs EPSG:28992 --cell 40 -o zinc.tif
  idwgrid grid wells.csv --fit kriging --stats error -o level.tif
  idwgrid grid tiles/ --max-gap 5m --cell 50cm -o ground.tif
  idwgrid grid spots.csv --columns pnezd --breaklines edges.shp --cell 0.25 -o site.tif)";
  run_job(Job::grid, {"grid", "INPUT... -o OUTPUT.tif [options]", description}, words,
          {"output", "value", "crs", "cell", "extent", "fit", "power", "neighbors", "max-gap",
           "stats", "mask", "preview", "overwrite"});
}

void run_fill(const std::vector<std::string>& words) {
  const char* description =
      R"(Fills the holes in a raster by kriging, and leaves every other cell as it is. Points, where they
are given, replace the cells in their hull, with a blended edge.

Examples:
  idwgrid fill dem.tif -o filled.tif
  idwgrid fill temperature.tif --holes all --max-gap 5km -o filled.tif
  idwgrid fill dem.tif stockpile.csv --value elevation -o updated.tif)";
  run_job(Job::fill, {"fill", "RASTER [POINTS...] -o OUTPUT.tif [options]", description}, words,
          {"output", "holes", "fit", "max-gap", "nodata", "value", "blend", "overwrite"});
}

void run_predict(const std::vector<std::string>& words) {
  const char* description =
      R"(Computes values at given places, and writes the places' own rows with a COLUMN_predicted for
each value.

Examples:
  idwgrid predict meuse.csv --value zinc --at gardens.csv -o gardens_zinc.csv
  idwgrid predict wells.csv --fit kriging --stats error --at planned.csv -o levels.csv
  idwgrid predict levels.csv --crs EPSG:28992 --neighbors 12 --at wells.shp -o wells.gpkg)";
  run_job(Job::predict, {"predict", "INPUT... --at PLACES -o OUTPUT.csv [options]", description},
          words,
          {"at", "output", "value", "crs", "at-crs", "where", "fit", "power", "neighbors", "radius",
           "stats", "overwrite"});
}

void run_validate(const std::vector<std::string>& words) {
  const char* description =
      R"(Predicts each point from the others, and reports the errors. --fit, --power, --neighbors,
--smoothing, --radius and --thin take lists, whose combinations are ranked.

Examples:
  idwgrid validate meuse.csv --value zinc --fit mean,plane,kriging
  idwgrid validate meuse.csv --value zinc --power 1,2,3 --neighbors 8,12,all
  idwgrid validate meuse.csv --value zinc --power auto -o residuals.csv --plot zinc.png
  idwgrid validate tracks.xyz --duplicates median --neighbors 12 --folds 10
  idwgrid validate ground.las --against checks.csv
  idwgrid validate dem.tif --against checks.csv --group-by cover --report accuracy.html)";
  run_job(Job::validate, {"validate", "INPUT... [options]", description}, words,
          {"value", "crs", "fit", "power", "neighbors", "folds-by", "against", "group-by", "output",
           "plot", "report", "overwrite"});
}

void run_measure(const std::vector<std::string>& words) {
  const char* description =
      R"(Finds a raster's area and mean, and its volumes above and below a base. It gives a row for each
zone, band and level.

Examples:
  idwgrid measure site.tif --base design.tif
  idwgrid measure site.tif --zones piles.gpkg --base edge -o piles.csv
  idwgrid measure bed.tif --levels 0.5 -o capacity.xlsx
  idwgrid measure rain.nc --zones catchments.shp --units mm -o rain.csv)";
  run_job(Job::measure, {"measure", "RASTER [options]", description}, words,
          {"base", "zones", "zone-field", "levels", "units", "output", "overwrite"});
}

void run_contour(const std::vector<std::string>& words) {
  const char* description =
      R"(Draws a raster's contours, with every fifth marked as an index, or the polygons between them.

Examples:
  idwgrid contour site.tif --interval 0.25 -o contours.dxf
  idwgrid contour ph.tif --levels 5.5,6,6.5 --polygons --min-area 0.2ha -o lime.shp)";
  run_job(Job::contour,
          {"contour", "RASTER --interval D|--levels LIST -o OUTPUT.gpkg [options]", description},
          words, {"interval", "levels", "polygons", "min-area", "band", "output", "overwrite"});
}

void run_normalize(const std::vector<std::string>& words) {
  const char* description =
      R"(Writes LAS or LAZ files again, with z as the height above the ground. The ground is kriged
from class 2 of all the inputs together, unless --classes names others.

Examples:
  idwgrid normalize forest.laz -o heights.laz
  idwgrid normalize tiles/ --fit plane -o heights/)";
  run_job(Job::normalize, {"normalize", "INPUT... -o FILE|FOLDER [options]", description}, words,
          {"output", "classes", "fit", "max-gap", "memory", "overwrite"});
}

}  // namespace idwgrid::app
