#include <cpl_conv.h>
#include <gdal.h>

#include <algorithm>
#include <iostream>
#include <utility>

#include "base/progress.hpp"
#include "base/stopwatch.hpp"
#include "commands.hpp"
#include "gdal_grid/steps.hpp"
#include "interrupts.hpp"
#include "io/gdal/crs.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/format.hpp"
#include "io/raster/staged_raster.hpp"
#include "messages.hpp"
#include "model/checks.hpp"
#include "progress_bar.hpp"

namespace idwgrid::app {
namespace gdal_grid {
namespace {

constexpr const char* usage = R"(Usage: idwgrid gdal-grid [options] SOURCE OUTPUT

Takes gdal_grid's arguments and defaults, and like it replaces OUTPUT. The other layers of a
GeoPackage are kept.

Example:
  idwgrid gdal-grid -a invdistnn:radius=250:nodata=-9999 -zfield depth -l soundings \
      -txe 85000 89000 -tye 890000 894000 -tr 10 10 -ot Float32 survey.gpkg depth.tif

Algorithm:
  -a NAME[:PARAMETER=VALUE]...   invdist (the default), invdistnn, linear, nearest, average,
                                 minimum, maximum, range, count, average_distance or
                                 average_distance_pts
Grid:
  -txe XMIN XMAX                 the outer edges (default: the layer's extent)
  -tye YMIN YMAX                 in either order
  -outsize COLUMNS ROWS          (default: 256 256)
  -tr XRES YRES                  the cell size, bent to fill -txe and -tye
Layers:
  -l LAYER                       a band for each; may repeat
  -sql STATEMENT                 a layer to put in the first band
  -zfield FIELD                  the value (default: the geometry's z)
  -z_increase A -z_multiply M    values become (z + A) * M
  -oo NAME=VALUE                 an open option; may repeat
  -if FORMAT                     a format to try; may repeat
Filters on the points:
  -where CONDITION
  -spat XMIN YMIN XMAX YMAX
  -clipsrc XMIN YMIN XMAX YMAX | WKT | FILE | spat_extent
  -clipsrclayer LAYER, -clipsrcwhere CONDITION, -clipsrcsql STATEMENT
Output:
  -of FORMAT                     (default: by the extension)
  -ot TYPE                       (default: Float64)
  -co NAME=VALUE                 a creation option; may repeat
  -a_srs CRS                     labels the raster, and reprojects nothing
  -q                             prints only warnings and errors
  --config NAME VALUE            a setting of GDAL's; GDAL_NUM_THREADS limits the threads
  --config IDWGRID_MISSING LIST  numbers that stand for no value, or none (default: codes such
                                 as -9999, where they lie far from the other values)
  --debug VALUE                  the same as --config CPL_DEBUG VALUE
  --version                      prints the versions of GDAL and idwgrid
)";

Engine configured_engine(const Request& request) {
  Engine engine{.device = default_device()};
  const char* threads = CPLGetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS");
  if (!EQUAL(threads, "ALL_CPUS"))
    engine.threads = static_cast<unsigned>(count_for("GDAL_NUM_THREADS", threads));
  if (cell_type_named(request.writing.type) == GDT_Float64) {
    // Over all points, the finest tolerance would leave no quicker way than every pair.
    const Model& model = request.algorithm.model;
    engine.tolerance =
        model.radius || model.ellipse || model.neighbors > 0 ? finest_tolerance : 1e-10;
  }
  return engine;
}

Grid grid_for(const Request& request, const Bounds& layer) {
  const auto [west, east] = request.x_extent.value_or(std::array{layer.west, layer.east});
  const auto [south, north] = request.y_extent.value_or(std::array{layer.south, layer.north});
  if (west == east || south == north) {
    throw InputError(request.source + ": the points' extent has no area\nGive -txe and -tye.");
  }
  return {west,
          north,
          {(east - west) / static_cast<double>(request.size.columns),
           (north - south) / static_cast<double>(request.size.rows)},
          request.size};
}

/// Its errors name gdal_grid's options.
RasterFormat format_for(const Request& request) {
  try {
    RasterFormat format(request.output, request.writing);
    format.follow_gdal_grid();
    return format;
  } catch (const UsageError& error) {
    throw UsageError(error.worded([](const std::string& option) {
      return option == "format" ? "-of" : option == "type" ? "-ot" : "idwgrid grid --" + option;
    }));
  }
}

/// By gdal_grid's rules: integers saturate, a value may equal nodata, nodata is tagged only where
/// it was given, and every cell may be empty. Returns the warnings that came too late to print.
std::vector<std::string> write_output(const Request& request, const RasterFormat& format,
                                      const OutputRules& rules, const CellSource& source,
                                      const std::string& crs, const Streaming& how) {
  RasterHeader header{crs, cell_type_named(request.writing.type)};
  const std::string type = GDALGetDataTypeName(header.type);
  const std::optional<double> nodata = request.algorithm.nodata;
  const std::optional<Nodata> fitted = nodata ? nodata_in(header.type, nodata) : std::nullopt;
  std::vector<std::string> warnings;
  with_stored_type(header.type, [&]<typename Stored>(Stored) {
    const auto blank = saturated<Stored>(nodata.value_or(0));
    header.nodata = static_cast<Tagged<Stored>>(blank);
    header.tag = nodata && std::is_same_v<Tagged<Stored>, double> ? Nodata(*nodata) : fitted;
    if (!nodata || fitted) return;
    warnings.push_back(message(type, " can't hold nodata=", *nodata, ", so empty cells are ",
                               +blank, " and pass for values\nChoose another nodata or -ot."));
  });

  report_progress(how.progress, 0);
  StagedRaster staged(request.output, format, rules, warnings);
  std::ptrdiff_t told = 0;
  const WrittenCells written = staged.write(source, header, how, [&] {
    warn(warnings);
    told = std::ssize(warnings);
  });
  if (std::ranges::none_of(written.statistics, &BandStatistics::count)) {
    warnings.emplace_back("no cell has a value\nCheck the extent and the radius.");
  }
  if (written.saturated > 0) {
    warnings.push_back(message(type, " can't hold the value of ",
                               counted(written.saturated, "cell"), "\nChoose a wider -ot."));
  }
  if (fitted && written.equal_to_nodata > 0) {
    warnings.push_back(message("the value of ", counted(written.equal_to_nodata, "cell"),
                               " equals nodata=", *nodata, "\nChoose another nodata."));
  }
  staged.convert({}, how);
  report_progress(how.progress, 1);
  staged.commit();
  return {warnings.begin() + told, warnings.end()};
}

/// It is a setting of GDAL's, so that gdal_grid can still run the same command line.
std::optional<std::vector<double>> configured_missing() {
  const char* given = CPLGetConfigOption("IDWGRID_MISSING", nullptr);
  if (given == nullptr) return std::nullopt;
  std::vector<double> numbers;
  const CPLStringList words(CSLTokenizeString2(EQUAL(given, "none") ? "" : given, ",", 0));
  for (int i = 0; i < words.size(); ++i) numbers.push_back(number_for("IDWGRID_MISSING", words[i]));
  return numbers;
}

void run_request(Request& request) {
  const Stopwatch total;
  for (const auto& [name, value] : request.configuration) {
    CPLSetConfigOption(name.c_str(), value.c_str());
  }
  request.missing = configured_missing();
  const RasterFormat format = format_for(request);
  const Engine engine = configured_engine(request);
  OutputRules rules{.overwrite = true, .inputs = {request.crs}};
  rules.protect_points(request.source);
  rules.protect_points(request.clip.source);
  rules.check(request.output, format.content(request.output));
  const Crs assigned = request.crs.empty() ? Crs{} : crs_from(request.crs);
  warn(request.algorithm.warnings);

  Layers layers = read_layers(request, engine.threads);
  warn(layers.warnings);
  const Grid grid = grid_for(request, layers.extent);
  check_raster_size(request.output, grid, layers.points.size(), request.writing);
  std::string summary;
  const CellSource source =
      measured(std::move(layers.points), request.algorithm, grid, engine, summary);
  if (layers.skipped > 0) {
    summary += message("skipped for want of a location or a value: ", layers.skipped, '\n');
  }

  std::vector<std::string> warnings;
  {
    ProgressBar bar(!request.quiet);
    warnings = write_output(
        request, format, rules, source, assigned.known() ? assigned.wkt : layers.crs,
        {.engine = engine, .progress = interruptible(bar.callback()), .saturates = true});
  }
  warn(warnings);
  if (request.quiet) return;
  std::cout << printable(message(summary, request.output, ": ", request.algorithm.name, " on ",
                                 grid.columns(), " x ", grid.rows(), " cells of ",
                                 grid.cell().width, " x ", grid.cell().height, ", in ",
                                 std::round(total.seconds() * 100) / 100, " s\n"));
}

}  // namespace
}  // namespace gdal_grid

void run_gdal_grid(const std::vector<std::string>& words) {
  if (std::ranges::count(words, "--version") + std::ranges::count(words, "--utility_version") > 0) {
    std::cout << GDALVersionInfo("--version")
              << "\nidwgrid " IDWGRID_VERSION " was compiled against GDAL " GDAL_RELEASE_NAME "\n";
    return;
  }
  if (auto request = gdal_grid::parse_request(words)) return gdal_grid::run_request(*request);
  std::cout << gdal_grid::usage;
}

}  // namespace idwgrid::app
