// The lines that a job's options name.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <utility>

#include "base/numbers.hpp"
#include "io/read/heights.hpp"
#include "io/read/values.hpp"
#include "io/vector/layer.hpp"
#include "io/vector/shapes.hpp"
#include "jobs/run.hpp"
#include "model/estimator.hpp"
#include "model/lines.hpp"
#include "pipeline/checks/checks.hpp"
#include "pipeline/checks/targets.hpp"

namespace idwgrid {
namespace {

using Notes = std::vector<std::string>;

ogr::Shapes shapes_in(const std::string& file, const Survey& survey, Notes& notes) {
  ogr::Shapes shapes = ogr::read_shapes(file, area_of(survey.outline));
  if (!shapes.reprojection.empty()) notes.push_back(file + ": " + shapes.reprojection);
  // Lines in a known system may well lie far from one tile of a survey.
  if (!shapes.crs.known()) {
    check_shapes_near(survey.outline, shapes.vertices.bounds(),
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
std::vector<Line> lines_in(const ogr::Shapes& shapes, const char* kind, Notes& notes) {
  const std::string& file = shapes.file;
  std::vector<Line> lines = ogr::parts_of(shapes);
  const std::size_t points = std::erase_if(lines, is_lone_point);
  if (lines.empty()) {
    throw InputError(
        prose(FileName{file}, " holds no lines, only points\nGive a file of lines or polygons."));
  }
  if (points > 0) {
    notes.push_back(
        message(file, ": ", counted(points, "point"), " left out, since ", kind, " are lines"));
  }
  return lines;
}

std::vector<Line> barriers_in(const std::string& file, const Survey& survey, Notes& notes) {
  std::vector<Line> lines = lines_in(shapes_in(file, survey, notes), "barriers", notes);
  for (Line& line : lines) line.z = {};
  return lines;
}

Fixed fixed_in(const FixedFile& given, const Survey& survey, Notes& notes) {
  Fixed fixed = {ogr::parts_of(shapes_in(given.file, survey, notes)), given.value};
  for (Line& line : fixed.lines) line.z = {};
  const auto points = static_cast<std::size_t>(std::ranges::count_if(fixed.lines, is_lone_point));
  const std::size_t lines = fixed.lines.size() - points;
  notes.push_back(message(given.file, ": ", lines > 0 ? counted(lines, "line") : "",
                          lines > 0 && points > 0 ? " and " : "",
                          points > 0 ? counted(points, "point") : "", " fixed at ", given.value));
  return fixed;
}

/// Gives a line of these shapes the heights that the survey's points would have there. Returns
/// whether any has changed.
bool match_heights(Line& line, const ogr::Shapes& shapes, const ReadOptions& options,
                   const Survey& survey) {
  // The lines are by now in the survey's CRS, but their heights are still the file's.
  Crs own = survey.crs;
  own.heights = shapes.crs.heights;
  own.height_unit = shapes.crs.height_unit;
  const std::vector<double> raw = line.z;
  // The survey's kind of heights already allows for the scale.
  const bool is_converted =
      convert_heights(line.x, line.y, line.z, own, survey.heights, shapes.file);
  for (std::size_t i = 0; i < raw.size(); ++i)
    line.z[i] = is_converted ? line.z[i] + options.value_offset : rescaled(raw[i], options);
  return line.z != raw;
}

/// A 0 that stands for no height is 0 in any unit, and a height that an offset brings to 0 is real.
double as_checked(double raw, double height) {
  return raw == 0 ? 0 : (height == 0 ? std::numeric_limits<double>::min() : height);
}

/// Throws InputError for heights of 0 that seem to stand for none.
void check_drawn_flat(const std::vector<double>& heights, const std::string& file,
                      const ReadOptions& options, const Survey& survey) {
  const PointSet& known = survey.spilled ? survey.spilled->samples[0] : survey.points;
  if (options.finds_missing) check_zero_heights(heights, known.bands[0].values, file);
}

std::vector<Line> breaklines_in(const ogr::Shapes& shapes, const ReadOptions& options,
                                const Survey& survey, Notes& notes) {
  const std::string& file = shapes.file;
  std::vector<Line> lines = lines_in(shapes, "breaklines", notes);
  const std::size_t flat = std::erase_if(lines, [&](const Line& line) {
    return std::ranges::all_of(
        line.z, [&](double z) { return std::ranges::count(options.missing, z) > 0; });
  });
  if (flat > 0)
    notes.push_back(message(file, ": ", counted(flat, "line"), " without heights left out"));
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
    is_changed |= match_heights(line, shapes, options, survey);
    for (std::size_t i = 0; i < raw.size(); ++i) heights.push_back(as_checked(raw[i], line.z[i]));
  }
  check_drawn_flat(heights, file, options, survey);
  notes.push_back(message(file, ": ", counted(lines.size(), "breakline"),
                          is_changed ? ", with heights converted to those of the points" : ""));
  return lines;
}

/// The number that each feature has in a field, or NaN.
std::map<std::int64_t, double> levels_in_field(const FlatFile& given) {
  const ogr::Layer layer(given.file, "");
  const int field = OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer.handle()), given.level.c_str());
  if (field < 0) {
    throw InputError(prose(FileName{given.file}, " has no field ", shown(given.level),
                           "\nAfter the = of ", "flatten"_option,
                           ", give a number or the name of a field."));
  }
  std::map<std::int64_t, double> levels;
  layer.for_each_feature([&](OGRFeatureH feature) {
    double& level = levels[OGR_F_GetFID(feature)];
    if (!text::Notation{}.parse(ogr::text_of(feature, field), level)) level = std::nan("");
    return true;
  });
  return levels;
}

/// The median of the rings' heights, or NaN where they lack one.
double own_level(std::vector<Line>& rings, const ogr::Shapes& shapes, const ReadOptions& options,
                 const Survey& survey) {
  std::vector<double> heights;
  for (Line& ring : rings) {
    const auto is_missing = [&](double z) {
      return !std::isfinite(z) || std::ranges::count(options.missing, z) > 0;
    };
    if (std::ranges::any_of(ring.z, is_missing)) return std::nan("");
    match_heights(ring, shapes, options, survey);
    heights.insert(heights.end(), ring.z.begin(), ring.z.end());
  }
  std::ranges::sort(heights);
  if (heights.back() - heights.front() > surveyed_height_error) {
    throw InputError(prose(FileName{shapes.file}, " has a polygon at (", rings[0].x[0], ", ",
                           rings[0].y[0], ") that isn't level: its heights run from ",
                           heights.front(), " to ", heights.back(),
                           "\nGive its level, as in FILE=VALUE or FILE=FIELD, or pass a ",
                           "sloping bank with ", "breaklines"_option, "."));
  }
  return heights[heights.size() / 2];
}

/// One for each feature.
std::vector<Fixed> flats_in(const FlatFile& given, const ReadOptions& options, const Survey& survey,
                            Notes& notes) {
  const ogr::Shapes shapes = shapes_in(given.file, survey, notes);
  double number = 0;
  const bool is_number = text::Notation{}.parse(given.level, number);
  std::map<std::int64_t, double> levels;
  if (!is_number && !given.level.empty()) levels = levels_in_field(given);

  std::vector<Line> rings = ogr::parts_of(shapes);
  std::vector<Fixed> flats;
  std::vector<double> heights;
  for (std::size_t i = 0; i < rings.size(); ++i) {
    const Position start = {rings[i].x.front(), rings[i].y.front()};
    if (rings[i].x.size() < 4 || start != Position{rings[i].x.back(), rings[i].y.back()}) {
      throw InputError(prose(FileName{given.file}, " has a shape that isn't closed at (", start.x,
                             ", ", start.y, ")\n", "flatten"_option,
                             " takes polygons. For lines at one value use ", "fixed"_option, "."));
    }
    if (i == 0 || shapes.features[i] != shapes.features[i - 1]) flats.push_back({.is_flat = true});
    Fixed& flat = flats.back();
    flat.lines.push_back(std::move(rings[i]));
    if (i + 1 < rings.size() && shapes.features[i + 1] == shapes.features[i]) continue;

    if (given.level.empty()) {
      const double raw = flat.lines[0].z[0];
      flat.value = own_level(flat.lines, shapes, options, survey);
      heights.push_back(as_checked(raw, flat.value));
    } else {
      flat.value = is_number ? number : levels[shapes.features[i]];
    }
    if (!std::isfinite(flat.value)) {
      throw InputError(
          prose(FileName{given.file}, " has a polygon without a level at (", start.x, ", ", start.y,
                ")\n", "flatten"_option,
                " takes 3D polygons, FILE=VALUE, or FILE=FIELD with a number for each."));
    }
    for (Line& ring : flat.lines) ring.z = {};
  }
  if (!heights.empty()) check_drawn_flat(heights, given.file, options, survey);
  const auto [lowest, highest] = std::ranges::minmax(flats, {}, &Fixed::value);
  notes.push_back(message(given.file, ": ", counted(flats.size(), "polygon"), " flattened at ",
                          lowest.value,
                          highest.value > lowest.value ? message(" to ", highest.value) : ""));
  return flats;
}

/// Adds the breaklines that the inputs bring to each choice that can follow them. They make a TIN
/// of one whose options leave the fit open.
void add_own_breaklines(const std::string& input, std::vector<Settings>& choices,
                        const Survey& survey, const Options& given, Notes& notes) {
  const ReadOptions& options = choices[0].read;
  if (choices[0].breaklines == "none" || choices[0].breaklines == input) return;
  const auto shapes = ogr::read_own_breaklines(input, options, area_of(survey.outline));
  if (!shapes) return;
  const auto is_given = [&](std::string_view name) { return given.contains(std::string(name)); };
  const bool is_open = !is_given("fit") && std::ranges::none_of(neighborhood_options, is_given) &&
                       !is_given("stats") && !is_given("method");
  const bool are_heights =
      options.values.empty() && !is_given("transform") && !is_given("covariate");
  std::vector<Line> lines;
  for (Settings& choice : choices) {
    Model& model = choice.model;
    if (!are_heights || (!is_open && estimator_of(model).has_neighborhood())) continue;
    if (lines.empty()) lines = breaklines_in(*shapes, options, survey, notes);
    model.breaklines.insert(model.breaklines.end(), lines.begin(), lines.end());
    if (!is_open) continue;
    model.fit = Fit::tin;
    model.neighbors = 0;
  }
  notes.push_back(
      lines.empty()
          ? input + ": its breaklines are left out, since they need a TIN or kriging of its heights"
          : input + ": the surface follows its own breaklines; --breaklines none leaves them out");
}

void settle_spacing(std::vector<Settings>& choices, const Survey& survey, const Options& given,
                    Notes& notes) {
  const PointSet& points = survey.points;
  if (joined_points(points).empty()) {
    throw InputError(prose("line-spacing"_option, " is for lines among the inputs, and there are ",
                           "none\nLeave it out, or give a vector file of lines."));
  }
  if (choices[0].model.line_spacing != 0.0) return;
  for (Settings& choice : choices) choice.model = with_line_spacing(choice.model, points);
  const double spacing = *choices[0].model.line_spacing;
  notes.push_back(message(given.contains("line-spacing") ? "--line-spacing auto makes the lines"
                                                         : "the contours become",
                          " points about ", spacing,
                          " apart along their length; --line-spacing none uses their vertices"));
}

}  // namespace

void read_lines(std::vector<Settings>& choices, const std::vector<std::string>& inputs,
                const Survey& survey, const Options& given, Notes& notes) {
  const Settings& settings = choices[0];
  Model read;
  if (!settings.barriers.empty()) read.barriers = barriers_in(settings.barriers, survey, notes);
  for (const FixedFile& file : settings.fixed) read.fixed.push_back(fixed_in(file, survey, notes));
  for (const FlatFile& file : settings.flatten)
    std::ranges::move(flats_in(file, settings.read, survey, notes), std::back_inserter(read.fixed));
  if (!settings.breaklines.empty() && settings.breaklines != "none") {
    read.breaklines =
        breaklines_in(shapes_in(settings.breaklines, survey, notes), settings.read, survey, notes);
  }
  for (Settings& choice : choices) {
    choice.model.barriers = read.barriers;
    choice.model.fixed = read.fixed;
    choice.model.breaklines = read.breaklines;
  }
  for (const std::string& input : inputs) add_own_breaklines(input, choices, survey, given, notes);
  if (settings.model.line_spacing) settle_spacing(choices, survey, given, notes);
}

}  // namespace idwgrid
