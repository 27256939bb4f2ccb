#include "model/options/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include "model/options/fields.hpp"

namespace idwgrid {
namespace fields {
namespace {

// The kinds that one option has to itself.

void read_extent(Settings& all, const Words& words) {
  constexpr std::string_view form = "XMIN,YMIN,XMAX,YMAX, or a file";
  if (words.text().find_first_not_of("0123456789.eE+-,; ") != std::string::npos) {
    all.extent_file = words.text();
    return;
  }
  const std::vector<double> edges = words.numbers(4, form);
  all.grid.extent = {edges[0], edges[1], edges[2], edges[3]};
}

CellSize cell_size(const Words& words) {
  constexpr std::string_view form = "a length, or WIDTH,HEIGHT";
  const std::vector<Words> sides = words.parts();
  if (sides.size() > 2) words.refuse(form);
  return {sides.front().length(form), sides.back().length(form)};
}

GridSize grid_size(const Words& words) {
  const std::vector<Words> sides = words.parts(2, "COLUMNS,ROWS");
  return {sides[0].count(1), sides[1].count(1)};
}

FlatFile flat_file(const Words& words) {
  const std::string given = words.text();
  const std::size_t end = std::min(given.rfind('='), given.size());
  if (end == 0) words.refuse("FILE, FILE=VALUE or FILE=FIELD, such as lakes.shp=level");
  return {given.substr(0, end), given.substr(std::min(end + 1, given.size()))};
}

FixedFile fixed_file(const Words& words) {
  constexpr std::string_view form = "FILE=VALUE, such as shore.shp=0";
  const std::string given = words.text();
  const std::size_t start = given.rfind('=') + 1;
  const double value = words.part(std::string_view(given).substr(start)).number(form);
  if (start < 2 || !std::isfinite(value)) words.refuse(form);
  return {given.substr(0, start - 1), value};
}

void read_power(Settings& all, const Words& words) {
  all.pools_power = words.text() == "pooled";
  all.fits_power = all.pools_power || words.text() == "auto";
  if (!all.fits_power) all.model.power = words.number("a number, 'pooled' or 'auto'");
}

OptionValue power_in(const Model& model) {
  if (model.band_powers.size() > 1) return model.band_powers;
  return model.band_powers.empty() ? model.power : model.band_powers[0];
}

std::size_t neighbor_limit(const Words& words) {
  return words.text() == "all" ? 0 : words.count(1, ", or all");
}

std::optional<double> radius(const Words& words) {
  return words.text() == "none" ? std::nullopt : std::optional(words.length());
}

Ellipse ellipse(const Words& words) {
  constexpr std::string_view form = "R1,R2,ANGLE";
  const std::vector<Words> parts = words.parts(3, form);
  return {parts[0].length(form), parts[1].length(form), parts[2].number(form)};
}

Anisotropy anisotropy(const Words& words) {
  const std::vector<double> parts = words.numbers(2, "RATIO,ANGLE");
  return {parts[0], parts[1]};
}

std::vector<Variogram> variograms(const Words& words) {
  const auto found = variograms_from(words.text());
  if (!found)
    words.refuse("what a summary prints, such as exponent=1.5,smoothing=2,nugget=0.1,lag=10");
  return *found;
}

OptionValue segment_count(const std::vector<Line>& lines) {
  std::size_t count = 0;
  for (const Line& line : lines) count += line.x.empty() ? 0 : line.x.size() - 1;
  return lines.empty() ? OptionValue() : OptionValue(count);
}

OptionValue barrier_segments(const Model& model) {
  return segment_count(model.barriers);
}

OptionValue breakline_segments(const Model& model) {
  return segment_count(model.breaklines);
}

OptionValue fixed_values(const Model& model) {
  std::vector<double> values;
  for (const Fixed& fixed : model.fixed) {
    if (!fixed.is_flat) values.push_back(fixed.value);
  }
  return values;
}

OptionValue flat_count(const Model& model) {
  const auto count = std::ranges::count_if(model.fixed, &Fixed::is_flat);
  return count == 0 ? OptionValue() : OptionValue(static_cast<std::size_t>(count));
}

void read_line_spacing(Settings& all, const Words& words) {
  constexpr std::string_view form = "a length above 0, 'auto' or 'none'";
  if (words.text() == "none") return;
  all.read.lines = true;
  all.model.line_spacing = words.text() == "auto" ? 0 : words.length(form);
  if (words.text() != "auto" && !(*all.model.line_spacing > 0)) words.refuse(form);
}

OptionValue line_spacing_in(const Model& model) {
  return model.line_spacing == 0.0 ? OptionValue("auto") : value_of(model.line_spacing);
}

void read_thin(Settings& all, const Words& words) {
  constexpr std::string_view form = "a length above 0, or 'none'";
  const std::string given = words.text();
  if (given == "none") return;
  // Blocks lie on the map, as cells do, so on the sphere a bare number is in degrees.
  all.stages.thin_in_metres = given.find_first_not_of("0123456789.eE+- ") != std::string::npos;
  all.stages.thin = all.stages.thin_in_metres ? words.length(form) : words.number(form);
  if (!(all.stages.thin > 0 && std::isfinite(all.stages.thin))) words.refuse(form);
}

Clamp limits(const Words& words) {
  constexpr std::string_view form = "MIN,MAX with the lower one first, or 'none'";
  if (words.text() == "none") return {};
  const std::vector<double> ends = words.numbers(2, form);
  if (!(ends[0] <= ends[1]) || ends[0] == HUGE_VAL || ends[1] == -HUGE_VAL) words.refuse(form);
  return {ends[0], ends[1]};
}

std::vector<double> one_gradient(const Words& words) {
  return {finite(words)};
}

std::vector<Statistic> statistics(const Words& words) {
  std::vector<Statistic> found;
  for (const Words& part : words.parts()) {
    std::string given = part.text();
    std::ranges::replace(given, '_', '-');
    if (std::ranges::count(found, named<Statistic>(given)) > 0) words.refuse("each name once");
    found.push_back(named<Statistic>(given));
  }
  return found;
}

unsigned thread_limit(const Words& words) {
  return static_cast<unsigned>(
      std::min<std::size_t>(words.count(), std::numeric_limits<unsigned>::max()));
}

// The jobs read these four options' words themselves.

void check_name(Settings& /*all*/, const Words& words) {
  std::ignore = name(words);
}

void check_page(Settings& /*all*/, const Words& words) {
  const std::string file = lower_case(words.text());
  if (!file.ends_with(".html") && !file.ends_with(".htm"))
    words.refuse("a name that ends in .html");
}

void check_colour_range(Settings& /*all*/, const Words& words) {
  constexpr std::string_view form = "MIN,MAX with the lower one first, or 'full'";
  if (words.text() == "full") return;
  const std::vector<double> ends = words.numbers(2, form);
  if (!(ends[0] < ends[1]) || !std::isfinite(ends[1] - ends[0])) words.refuse(form);
}

void check_shading(Settings& /*all*/, const Words& words) {
  if (words.text() != "on" && words.text() != "off") words.refuse("'on' or 'off'");
}

// A row is the name, what the help calls the value, an example, the help, and the field.
// clang-format off
std::vector<OptionRow> grid_rows() {
  return {
    {"extent", "XMIN,YMIN,XMAX,YMAX", "5,5,95,75",
     "the outer edges, or a vector file or raster that has them (default: the bounds of a vector "
     "mask, or of the points)",
     {read_extent, {}, true}},
    {"snap", "", "", "move the edges out to multiples of the cell size",
     field(&GridOptions::snap, on)},
    {"cell", "S[,SY]", "4", "the cell size, such as 2, 50cm or 3ft (default: about 1,000 cells a side)",
     field(&GridOptions::cell, cell_size)},
    {"size", "COLUMNS,ROWS", "30,20", "the number of cells, instead of their size",
     field(&GridOptions::size, grid_size)},
    {.name = "like", .value = "RASTER", .example = "dem.tif",
     .help = "take the grid and the CRS of this raster", .field = field(&Settings::like, name),
     .excludes = {"extent", "snap", "cell", "size", "to-crs"}},
  };
}

std::vector<OptionRow> folds_rows() {
  return {
    {.name = "folds", .value = "K", .example = "5",
     .help = "leave out each of K random groups (default: one point, location, line or track at a time)",
     .field = field(&Folds::count, count_from(2)), .excludes = {"against"}},
    {.name = "folds-by", .value = "COL|feature", .example = "track",
     .help = "leave out together the points with the same entry in this column, or of one feature",
     .field = field(&Settings::folds_by, name), .excludes = {"against"}},
    {.name = "leave-out", .value = "tracks|locations|points", .example = "points",
     .help = "what is left out together: whole tracks (default), only repeated locations and "
             "contours, or single points",
     .field = field(&Folds::leave_out, one_of(LeaveOut::tracks, {"tracks", "locations", "points"})),
     .excludes = {"folds-by"}},
    {.name = "seed", .value = "N", .example = "7", .help = "which random groups (default: 1)",
     .field = field(&Folds::seed, count_from(0)), .needs = "folds"},
  };
}

std::vector<OptionRow> places_rows() {
  return {
    {"at", "FILE", "wells.csv", "the places: a text table, a vector file of points, LAS or LAZ",
     field(&Settings::at, text), {Job::predict}},
    {"against", "FILE", "checks.csv", "score the model or the raster at these check points",
     field(&Settings::against, name), {Job::validate}},
    {.name = "group-by", .value = "COL", .example = "cover",
     .help = "where the input is a raster, also score each entry of this column of the check points",
     .field = {check_name}, .jobs = {Job::validate}, .needs = "against"},
  };
}

std::vector<OptionRow> model_rows() {
  return {
    listed({"fit", "mean|plane|kriging|tin", "plane",
     "the kind of surface; mean is textbook IDW, and kriging is the truest for most data "
     "(default: mean, but kriging for lidar ground and contours)",
     field(&Model::fit, choice<Fit>)}),
    {.name = "variogram", .value = "TEXT", .example = "exponent=1.5,smoothing=2,nugget=0.1,lag=10",
     .help = "the variogram for kriging and errors, as a summary prints it (default: fitted for each band)",
     .field = field(&Model::variograms, variograms)},
    listed({"power", "P|auto|pooled", "3",
     "how quickly weight falls with distance (default: 2); auto finds the best power for each "
     "band, and pooled one for all the bands",
     {read_power, power_in, true}}),
    listed({"neighbors", "K|all", "6", "use only the K nearest points (default: all; 12 for lidar; 16 for the plane)",
     field(&Model::neighbors, neighbor_limit)}),
    listed({"smoothing", "S", "5", "a length that rounds off the surface at the points (default: 0)",
     field(&Model::smoothing, length)}),
    listed({"radius", "R", "30",
     "use only the points within this distance, such as 400, 500m or 5km",
     field(&Model::radius, radius)}),
    {"ellipse", "R1,R2,ANGLE", "40,20,30",
     "use only the points within this ellipse; R1 lies ANGLE degrees counter-clockwise from east",
     field(&Model::ellipse, ellipse)},
    {"min-points", "N", "3", "a cell with fewer points has no value (default: 1)",
     field(&Model::min_points, count_from(1))},
    {"sectors", "N", "4", "take the nearest points from each of 2 to 64 sectors",
     field(&Model::sectors, count_from(2))},
    {.name = "per-sector", .value = "K", .example = "2",
     .help = "how many points to take from each sector (default: an equal share of --neighbors)",
     .field = field(&Model::per_sector, count_from(1)), .needs = "sectors"},
    {"max-gap", "D", "10", "a cell farther than this from every point has no value",
     field(&Model::max_gap, length)},
    {"anisotropy", "RATIO,ANGLE", "2,30",
     "distances at ANGLE degrees counter-clockwise from east count RATIO times less",
     field(&Model::anisotropy, anisotropy)},
    {.name = "barriers", .value = "LINES", .example = "faults.shp",
     .help = "use no point that lies behind a line or a polygon's edge in this vector file",
     .field = {field(&Settings::barriers, name).read, barrier_segments},
     .key = "barrier-segments"},
    {.name = "fixed", .value = "FILE=VALUE", .example = "shore.shp=0",
     .help = "hold a vector file's lines or points at one value, such as a shore; may repeat",
     .field = {each(&Settings::fixed, fixed_file).read, fixed_values}, .repeats = true,
     .key = "fixed-values"},
    {.name = "flatten", .value = "FILE[=VALUE|FIELD]", .example = "lakes.shp",
     .help = "hold each polygon of this file level, by default at its own z, and ignore the "
             "points in it; may repeat",
     .field = {each(&Settings::flatten, flat_file).read, flat_count}, .repeats = true,
     .key = "flat-polygons"},
    {.name = "breaklines", .value = "LINES", .example = "edges.shp",
     .help = "follow the heights of this file's 3D lines, where the slope may change; fits a TIN",
     .field = {field(&Settings::breaklines, name).read, breakline_segments},
     .key = "breakline-segments"},
    {.name = "line-spacing", .value = "D|auto|none", .example = "auto",
     .help = "use input lines, such as contours, as points about D apart "
             "(default for contours: auto). none uses their vertices",
     .field = {read_line_spacing, line_spacing_in, true}},
    listed({"thin", "SIZE", "25",
     "first make one point of those in each block of this size, at their medians",
     {read_thin, {}, true}}),
    {"keep", "highest|lowest|all", "highest",
     "a cell that holds points takes the highest or the lowest, and the others are interpolated",
     field(&Stages::keep, one_of(Keep::all, {"all", "highest", "lowest"})), {Job::grid}},
    {"transform", "log|bearing|rain|none", "log",
     "interpolate logarithms, degrees as directions, or wet gauges apart from dry ones",
     field(&Stages::transform, one_of(Transform::none, {"none", "log", "bearing", "rain"}))},
    {"clamp", "MIN,MAX|none", "0,100",
     "limit the values; inf leaves an end open (default: a floor at 0 where the readings show one)",
     field(&Stages::clamp, limits)},
    {"covariate", "[COL=]RASTER", "elev=dem.tif",
     "let the values vary with this raster, such as heights; COL has the points' own",
     {field(&Stages::covariate, name).read}},
    {.name = "gradient", .value = "G", .example = "-0.0065",
     .help = "the change in value for one unit of the covariate (default: fitted for each band)",
     .field = field(&Stages::gradients, one_gradient), .needs = "covariate"},
    {"distance", "planar|sphere", "sphere",
     "how to measure distances (default: on the sphere for longitude and latitude)",
     field(&Model::distance, one_of(Distance::planar, {"planar", "sphere"}))},
    {"stats", "NAME,...", "count,nearest",
     "add bands: error is each value's standard error, and count, nearest, mean-distance, min, "
     "max and stddev describe the points used",
     field(&Model::statistics, statistics), {Job::grid, Job::predict}},
    {"exceed", "T", "50", "add a band with the probability that the value is above T",
     field(&Stages::exceed, finite), {Job::grid, Job::predict}},
  };
}

std::vector<OptionRow> engine_rows() {
  return {
    {"tolerance", "T", "1e-9", "the error allowed, as a share of the values' range (default: 1e-5)",
     field(&Engine::tolerance, number)},
    {"method", "NAME", "tree", "auto (default), direct, tree, neighbors, patches, triangles, weights or reference",
     field(&Engine::method, choice<Method>)},
    {"device", "NAME", "host", "auto, gpu, cpu, host, or a number from \"idwgrid devices\" (default: IDWGRID_DEVICE, or auto)",
     field(&Engine::device, text)},
    {"threads", "N", "1", "the most CPU threads to use (default: all)",
     field(&Engine::threads, thread_limit)},
    {"memory", "SIZE", "512M", "the memory to work in, such as 512M (default: 1G); more points are done in tiles",
     field(&Engine::memory, bytes)},
  };
}

std::vector<OptionRow> output_rows() {
  using Write = WriteOptions;
  const OptionField output = field(&Settings::output, text);
  return {
    {"output", "FILE", "depth.tif", "the raster to write; its extension gives the format", output,
     {Job::grid, Job::fill}},
    {"output", "FILE", "wells.csv", "a .csv, or a vector file such as .gpkg, .geojson or .shp",
     output, {Job::predict}},
    {"output", "FILE", "residuals.csv", "the best model's residuals, as .csv or a vector file",
     field(&Settings::output, name), {Job::validate}},
    {"output", "FILE|FOLDER", "heights.laz", "a .las or .laz file, or a folder to get one for each input",
     output, {Job::normalize}},
    {"plot", "PNG", "errors.png", "draw observed against predicted, and error against power",
     field(&Settings::plot, name), {Job::validate}},
    {"format", "NAME", "COG", "GTiff, COG or another of GDAL's raster formats",
     field(&Write::format, name)},
    {"cube", "", "", "write netCDF or Zarr with a variable over time, y and x, instead of bands",
     field(&Settings::cube, on)},
    {.name = "units", .value = "TEXT", .example = "mm", .help = "what a cube's values are in, such as mm",
     .field = field(&Settings::units, name), .needs = "cube"},
    {"mask", "FILE|hull", "hull",
     "keep only the cells in these polygons, this raster or the points' hull",
     field(&Write::mask, name)},
    {"mask-layer", "NAME", "shore", "the mask's layer, in a file with several",
     field(&Write::mask_layer, name)},
    {"preview", "PNG", "depth.png", "also draw a map of the first band, with the points and a legend",
     field(&Write::preview, name)},
    {"preview-range", "MIN,MAX|full", "0,50",
     "the values that a map's colours span (default: all but the far extremes)", {check_colour_range}},
    {"preview-shading", "on|off", "on", "shade a map's slopes (default: for heights and depths)",
     {check_shading}},
    {"report", "HTML", "report.html", "also write one page for a client, with the errors and the command",
     {check_page}, {Job::grid, Job::validate}},
    {"type", "TYPE", "Float64", "Float32 (default), Float64, Int16, Byte or another real type",
     field(&Write::type, text)},
    {"nodata", "V", "-9999", "marks cells without a value (default: NaN, or an integer's extreme)",
     field(&Write::nodata, number)},
    repeated({"co", "KEY=VALUE", "COMPRESS=DEFLATE",
     "a creation option of the format; may be repeated", each(&Write::creation_options, text)}),
    {"overwrite", "", "", "replace the output if it exists", field(&Write::overwrite, on),
     {Job::grid, Job::predict, Job::validate, Job::normalize}},
    {"verify", "CELLS", "20", "recompute this many cells exactly, and fail above the tolerance",
     field(&Write::verify, count_from(0))},
  };
}
// clang-format on

std::vector<OptionRow> all_rows() {
  const std::vector every_job = {Job::grid, Job::predict, Job::validate};
  std::vector<OptionRow> places = places_rows();
  for (const OptionRow& row : input_rows()) {
    if (!row.has_twin) continue;
    // Its words are only checked here: they take the twin's place when that file is read.
    const auto check = [read = row.field.read](Settings all, const Words& words) {
      read(all, words);
    };
    const std::string help = "as --" + row.name + ", for that file";
    places.push_back({"at-" + row.name, row.value, row.example, help, {check}, {Job::predict}});
    places.push_back(places.back());
    places.back().jobs = {Job::validate};
    places.back().needs = "against";
  }

  const OptionNames for_ground = {"where",   "classes",    "crs",       "duplicates", "fit",
                                  "power",   "neighbors",  "smoothing", "radius",     "min-points",
                                  "sectors", "per-sector", "max-gap",   "barriers",   "breaklines",
                                  "thin",    "variogram"};
  const OptionNames for_fill = {"variogram", "power",      "neighbors",   "smoothing", "radius",
                                "max-gap",   "anisotropy", "clamp",       "distance",  "format",
                                "co",        "overwrite",  "line-spacing"};
  std::vector<OptionRow> table;
  const auto add = [&](OptionGroup group, std::vector<OptionRow> rows,
                       const std::vector<Job>& jobs) {
    for (OptionRow& row : rows) {
      row.group = group;
      if (row.jobs.empty()) row.jobs = jobs;
      if (group == OptionGroup::engine ||
          (group != OptionGroup::raster && std::ranges::count(for_ground, row.name) > 0))
        row.jobs.push_back(Job::normalize);
      if (group == OptionGroup::input || group == OptionGroup::engine ||
          std::ranges::count(for_fill, row.name) > 0)
        row.jobs.push_back(Job::fill);
      table.push_back(std::move(row));
    }
  };
  add(OptionGroup::input, input_rows(), every_job);
  add(OptionGroup::grid, grid_rows(), {Job::grid});
  add(OptionGroup::folds, folds_rows(), {Job::validate});
  add(OptionGroup::places, places, {});
  add(OptionGroup::model, model_rows(), every_job);
  add(OptionGroup::raster, fill_rows(), {Job::fill});
  add(OptionGroup::engine, engine_rows(), every_job);
  add(OptionGroup::output, output_rows(), {Job::grid});
  for (OptionRow& row : measure_rows()) table.push_back(std::move(row));
  return table;
}

}  // namespace
}  // namespace fields

std::span<const OptionRow> option_table() {
  static const std::vector<OptionRow> table = fields::all_rows();
  return table;
}

std::string_view group_title(OptionGroup group) {
  constexpr auto titles = std::to_array<std::string_view>(
      {"Input (COL is a column's name, in any case, or its number from 1)", "Raster", "Grid",
       "Folds", "Places to predict", "Model: a point weighs (distance^2 + smoothing^2)^(-power/2)",
       "Engine", "Output"});
  return titles.at(static_cast<std::size_t>(group));
}

}  // namespace idwgrid
