#include "jobs/lines.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/read/heights.hpp"
#include "io/read/values.hpp"
#include "io/vector/shapes.hpp"
#include "model/lines.hpp"
#include "pipeline/checks/checks.hpp"
#include "pipeline/checks/targets.hpp"

namespace idwgrid {
namespace {

ogr::Shapes shapes_in(const std::string& file, JobRun& run) {
  ogr::Shapes shapes = ogr::read_shapes(file, area_of(run.survey.points));
  if (!shapes.reprojection.empty()) run.note(file + ": " + shapes.reprojection);
  // Lines in a known system may well lie far from one tile of a survey.
  if (!shapes.crs.known()) {
    check_shapes_near(run.survey.points, shapes.vertices.bounds(),
                      prose(FileName{file}, ", which has no CRS,"),
                      prose("Give the file the CRS that it is in, and the points theirs with ",
                            "crs"_option, "."));
  }
  return shapes;
}

bool is_lone_point(const Line& line) {
  return line.x.size() == 1;
}

/// `kind` is in the plural.
std::vector<Line> lines_in(const ogr::Shapes& shapes, const char* kind, JobRun& run) {
  const std::string& file = shapes.file;
  std::vector<Line> lines = ogr::parts_of(shapes);
  const std::size_t points = std::erase_if(lines, is_lone_point);
  if (lines.empty()) {
    throw InputError(
        prose(FileName{file}, " holds no lines, only points\nGive a file of lines or polygons."));
  }
  if (points > 0) {
    run.note(
        message(file, ": ", counted(points, "point"), " left out, since ", kind, " are lines"));
  }
  return lines;
}

std::vector<Line> barriers_in(const std::string& file, JobRun& run) {
  std::vector<Line> lines = lines_in(shapes_in(file, run), "barriers", run);
  for (Line& line : lines) line.z = {};
  return lines;
}

Fixed fixed_in(const FixedFile& given, JobRun& run) {
  Fixed fixed = {ogr::parts_of(shapes_in(given.file, run)), given.value};
  for (Line& line : fixed.lines) line.z = {};
  const auto points = static_cast<std::size_t>(std::ranges::count_if(fixed.lines, is_lone_point));
  const std::size_t lines = fixed.lines.size() - points;
  run.note(message(given.file, ": ", lines > 0 ? counted(lines, "line") : "",
                   lines > 0 && points > 0 ? " and " : "",
                   points > 0 ? counted(points, "point") : "", " fixed at ", given.value));
  return fixed;
}

std::vector<Line> breaklines_in(const std::string& file, JobRun& run) {
  const ogr::Shapes shapes = shapes_in(file, run);
  std::vector<Line> lines = lines_in(shapes, "breaklines", run);
  const ReadOptions& options = run.settings().read;
  const std::size_t flat = std::erase_if(lines, [&](const Line& line) {
    return std::ranges::all_of(
        line.z, [&](double z) { return std::ranges::count(options.missing, z) > 0; });
  });
  if (flat > 0) run.note(message(file, ": ", counted(flat, "line"), " without heights left out"));
  // The lines are by now in the survey's CRS, but their heights are still the file's.
  Crs own = run.survey.crs;
  own.heights = shapes.crs.heights;
  own.height_unit = shapes.crs.height_unit;
  bool is_changed = false;
  std::vector<double> heights;
  for (Line& line : lines) {
    for (std::size_t i = 0; i < line.z.size(); ++i) {
      if (std::isfinite(line.z[i]) && std::ranges::count(options.missing, line.z[i]) == 0) continue;
      throw InputError(prose(FileName{file}, " has a line without a height at (", line.x[i], ", ",
                             line.y[i], ")\n", "breaklines"_option,
                             " takes 3D lines. For lines at one value use ", "fixed"_option,
                             ", and for lines with none ", "barriers"_option, "."));
    }
    const std::vector<double> raw = line.z;
    // The survey's kind of heights already allows for the scale.
    const bool is_converted =
        convert_heights(line.x, line.y, line.z, own, run.survey.heights, file);
    for (std::size_t i = 0; i < raw.size(); ++i) {
      is_changed |= line.z[i] != raw[i];
      line.z[i] = is_converted ? line.z[i] + options.value_offset : rescaled(raw[i], options);
      // A 0 that stands for no height is 0 in any unit.
      heights.push_back(raw[i] == 0 ? 0 : line.z[i]);
    }
  }
  if (options.finds_missing) check_zero_heights(heights, run.survey.points.bands[0].values, file);
  run.note(message(file, ": ", counted(lines.size(), "breakline"),
                   is_changed ? ", with heights converted to those of the points" : ""));
  return lines;
}

void settle_spacing(JobRun& run) {
  const PointSet& points = run.survey.points;
  if (joined_points(points).empty()) {
    throw InputError(prose("line-spacing"_option, " is for lines among the inputs, and there are ",
                           "none\nLeave it out, or give a vector file of lines."));
  }
  if (run.settings().model.line_spacing != 0.0) return;
  const double spacing = *with_line_spacing(run.settings().model, points).line_spacing;
  for (Settings& choice : run.choices) choice.model.line_spacing = spacing;
  run.note(run.request.options.contains("line-spacing")
               ? message("--line-spacing auto chose ", spacing, ", the usual gap between the lines")
               : message("the contours are used as lines, which lie about ", spacing,
                         " apart; --line-spacing none uses their vertices"));
}

}  // namespace

void read_lines(JobRun& run) {
  const Settings& settings = run.settings();
  Model read;
  if (!settings.barriers.empty()) read.barriers = barriers_in(settings.barriers, run);
  for (const FixedFile& given : settings.fixed) read.fixed.push_back(fixed_in(given, run));
  if (!settings.breaklines.empty()) read.breaklines = breaklines_in(settings.breaklines, run);
  for (Settings& choice : run.choices) {
    choice.model.barriers = read.barriers;
    choice.model.fixed = read.fixed;
    choice.model.breaklines = read.breaklines;
  }
  if (settings.model.line_spacing) settle_spacing(run);
}

}  // namespace idwgrid
