#include "jobs/lines.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/read/values.hpp"
#include "io/vector/shapes.hpp"
#include "model/lines.hpp"

namespace idwgrid {
namespace {

std::vector<Line> shapes_in(const std::string& file, JobRun& run) {
  const ogr::Shapes shapes = ogr::read_shapes(file, run.survey.crs);
  for (const Prose& warning : shapes.warnings) run.warn(warning.text());
  return ogr::parts_of(shapes);
}

bool is_lone_point(const Line& line) {
  return line.x.size() == 1;
}

/// `kind` is in the plural.
std::vector<Line> lines_in(const std::string& file, const char* kind, JobRun& run) {
  std::vector<Line> lines = shapes_in(file, run);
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
  std::vector<Line> lines = lines_in(file, "barriers", run);
  for (Line& line : lines) line.z = {};
  return lines;
}

Fixed fixed_in(const FixedFile& given, JobRun& run) {
  Fixed fixed = {shapes_in(given.file, run), given.value};
  for (Line& line : fixed.lines) line.z = {};
  const auto points = static_cast<std::size_t>(std::ranges::count_if(fixed.lines, is_lone_point));
  const std::size_t lines = fixed.lines.size() - points;
  run.note(message(given.file, ": ", lines > 0 ? counted(lines, "line") : "",
                   lines > 0 && points > 0 ? " and " : "",
                   points > 0 ? counted(points, "point") : "", " fixed at ", given.value));
  return fixed;
}

std::vector<Line> breaklines_in(const std::string& file, JobRun& run) {
  std::vector<Line> lines = lines_in(file, "breaklines", run);
  std::size_t at_zero = 0;
  for (Line& line : lines) {
    if (!std::ranges::all_of(line.z, [](double z) { return std::isfinite(z); })) {
      throw InputError(prose(FileName{file}, " has a line without heights, from (", line.x[0], ", ",
                             line.y[0], ")\n", "breaklines"_option,
                             " takes 3D lines. For lines at one value use ", "fixed"_option,
                             ", and for lines with none ", "barriers"_option, "."));
    }
    at_zero += std::ranges::all_of(line.z, [](double z) { return z == 0; }) ? 1 : 0;
    for (double& z : line.z) z = rescaled(z, run.settings().read);
  }
  if (at_zero > 0) {
    run.warn(message(file, ": z is 0 all along ", at_zero, " of ", counted(lines.size(), "line"),
                     ", as in a flat drawing\nThe surface follows them down to 0."));
  }
  run.note(message(file, ": ", counted(lines.size(), "breakline")));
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
  run.note(message("--line-spacing auto chose ", spacing, ", the usual gap between the lines"));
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
