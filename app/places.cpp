#include "places.hpp"

#include <algorithm>
#include <cmath>

#include "io/read/formats.hpp"
#include "io/read/text/columns.hpp"
#include "messages.hpp"
#include "model/checks.hpp"
#include "model/longitudes.hpp"
#include "options/groups.hpp"

namespace idwgrid::app {
namespace {

constexpr std::array place_options{"x", "y", "columns", "crs", "layer", "decimal"};

/// A reader's message, with the options that apply to the places.
std::string in_terms_of_places(std::string text) {
  for (const std::string name : place_options) {
    for (std::size_t at = 0; (at = text.find("--" + name, at)) != std::string::npos;) {
      text.insert(at + 2, "at-");
    }
  }
  return text;
}

template <typename Read>
auto reading_places(const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(in_terms_of_places(error.what()));
  } catch (const UsageError& error) {
    throw UsageError(in_terms_of_places(error.what()));
  }
}

/// With each --at-NAME in the place of --NAME.
Arguments for_places(Arguments arguments) {
  for (const std::string name : place_options) {
    arguments = arguments.with(name, arguments.text("at-" + name));
  }
  return arguments;
}

void add_warning(Survey& survey, const std::string& warning) {
  warn({survey.report.warnings.emplace_back(warning)});
}

void bring_to_survey(PointSet& points, const Crs& crs, const std::string& file,
                     const Arguments& arguments, Survey& survey) {
  if (!crs.known() && arguments.has("to-crs")) {
    throw InputError(file + " has no CRS, and may be in the inputs' own or in that of --to-crs\n" +
                     "Say which with --crs.");
  }
  if ((crs.known() ? crs : survey.crs).in_degrees) {
    check_degrees(points, file, prose("Say what they are in with ", "crs"_option, "."));
  }
  if (crs.known() && !survey.crs.known()) {
    add_warning(survey, message("the inputs have no CRS, and are taken to be in that of ", file,
                                ", ", crs.name, "\nSay what they are in with --crs."));
  } else if (crs.known() && !same_on_the_map(crs, survey.crs)) {
    reproject(points.x, points.y, crs, survey.crs, file, engine_options(arguments).threads);
    survey.report.notes.push_back(message(file, ": reprojected from ", crs.name));
  }

  const Bounds own = points.bounds();
  const Bounds data = survey.points.bounds();
  const double span = std::hypot(data.east - data.west, data.north - data.south);
  const double gap = std::max(
      {own.west - data.east, data.west - own.east, own.south - data.north, data.south - own.north});
  if (!survey.crs.geographic && span > 0 && gap > span) {
    add_warning(survey, "all of " + file + " lies far from the inputs\n" +
                            "Check --at-x, --at-y and --at-crs.");
  }
}

}  // namespace

OptionGroup places_group(const std::string& title, Option file) {
  return {title,
          {
              std::move(file),
              {"at-x", "COL", "as --x, for that file"},
              {"at-y", "COL", "as --y"},
              {"at-columns", "LETTERS", "as --columns"},
              {"at-crs", "CRS", "as --crs (default: what the file says, or else the inputs')"},
              {"at-layer", "NAME", "as --layer"},
              {"at-decimal", "MARK", "as --decimal"},
          }};
}

PlacesRead read_places_for(const Arguments& arguments, Survey& survey) {
  return reading_places([&] {
    const std::string file = arguments.text("at").value_or("");
    const ReadOptions options = read_options(for_places(arguments));
    PlacesRead places{read_places(file, options)};
    PlaceTable& table = places.table;
    if (!options.crs.empty()) {
      const Crs stated = crs_from(options.crs);
      if (table.crs.known() && !same_on_the_map(table.crs, stated)) {
        add_warning(survey, message(file, " says that it is in ", table.crs.name,
                                    ", and --at-crs overrides that"));
      }
      table.crs = stated;
    } else if (!table.crs.known() && text::named_as_degrees(table.report.x, table.report.y)) {
      table.crs = survey.crs.in_degrees ? survey.crs : crs_from("EPSG:4326");
    }
    for (std::size_t row = 0; row < table.x.size(); ++row) {
      if (std::isnan(table.x[row])) continue;
      places.rows.push_back(row);
      places.located.x.push_back(table.x[row]);
      places.located.y.push_back(table.y[row]);
    }
    bring_to_survey(places.located, table.crs, file, arguments, survey);
    if (!table.crs.known()) table.crs = survey.crs;
    return places;
  });
}

PointSet read_check_points(const Arguments& arguments, Survey& survey) {
  const std::string file = arguments.text("against").value_or("");
  const InputFormat format = format_of_input(file);
  Arguments own = for_places(arguments);
  for (const char* name : {"where", "duplicates", "weight", "to-crs"}) own = own.with(name, {});
  if (format != InputFormat::las) own = own.with("classes", {});
  if (format == InputFormat::table && !own.has("x") && !own.has("y") && !own.has("columns")) {
    for (const char* name : {"x", "y", "columns"}) own = own.with(name, arguments.text(name));
  }
  if (!own.has("decimal")) own = own.with("decimal", arguments.text("decimal"));
  Survey checks = reading_places([&] {
    Survey read = read_survey({file}, read_options(own));
    bring_to_survey(read.points, read.crs, file, arguments, survey);
    return read;
  });
  for (const std::string& warning : checks.report.warnings) {
    add_warning(survey, in_terms_of_places(warning));
  }
  std::vector<Band> found = std::move(checks.points.bands);
  checks.points.bands.clear();
  const bool has_one_each = found.size() == 1 && survey.points.bands.size() == 1;
  for (const Band& band : survey.points.bands) {
    const auto match =
        has_one_each ? found.begin() : std::ranges::find(found, band.name, &Band::name);
    if (match == found.end()) {
      throw InputError(message(file, " has no values for \"", band.name,
                               "\"\nName its columns as the inputs do."));
    }
    checks.points.bands.push_back(*match);
  }
  survey.report.notes.push_back(message(file, ": ", counted(checks.points.size(), "check point"),
                                        ", ", checks.report.skipped,
                                        " skipped; x: ", checks.report.x, "; y: ", checks.report.y,
                                        has_one_each ? "; value: " + found[0].name : ""));
  return std::move(checks.points);
}

}  // namespace idwgrid::app
