#include <cpl_json.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <tuple>

#include "base/stopwatch.hpp"
#include "commands.hpp"
#include "idwgrid/validation.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "messages.hpp"
#include "model/checks.hpp"
#include "model/names.hpp"
#include "options/groups.hpp"
#include "places.hpp"
#include "progress_bar.hpp"
#include "summary.hpp"

namespace idwgrid::app {
namespace {

Syntax predict_syntax() {
  return {
      "predict",
      "INPUT... --at PLACES -o OUTPUT.csv [options]",
      R"(Computes values at given places, and writes the places' own rows with a COLUMN_predicted for
each value.

Examples:
  idwgrid predict meuse.csv --value zinc --at gardens.csv -o gardens_zinc.csv
  idwgrid predict levels.csv --crs EPSG:28992 --neighbors 12 --at wells.shp -o wells.gpkg)",
      {input_group(),
       places_group("Places", {"at", "FILE", "a text table or a vector file of points"}),
       model_group(),
       engine_group(),
       {"Output",
        {
            {"output,o", "FILE", "a .csv, or a vector file such as .gpkg, .geojson or .shp"},
            {"overwrite", "", "replace the output if it exists"},
            {"quiet", "", "print only warnings and errors"},
            {"json", "", "print the summary as JSON on standard output"},
        }}},
      true};
}

/// In the order of Interpolator::at.
std::vector<std::string> predicted_names(const Interpolator& surface) {
  std::vector<std::string> names;
  for (const Band& band : surface.points().bands) names.push_back(band.name + "_predicted");
  for (const Band& band : surface.points().bands) {
    for (const Statistic statistic : surface.model().statistics) {
      names.push_back(message(band.name, '_', statistic_name(statistic)));
    }
  }
  return names;
}

/// Column after column, with a value for each row of the table.
std::vector<double> values_at(const Interpolator& surface, const PlacesRead& places,
                              const Progress& progress) {
  const std::vector<double> found = surface.at({places.located.x, places.located.y}, progress);
  const std::size_t located = places.rows.size();
  const std::size_t rows = places.table.x.size();
  std::vector values(found.size() / located * rows, std::nan(""));
  for (std::size_t i = 0; i < found.size(); ++i) {
    values[i / located * rows + places.rows[i % located]] = found[i];
  }
  return values;
}

}  // namespace

void run_predict(const std::vector<std::string>& words) {
  const Stopwatch total;
  const std::optional<Arguments> parsed = Arguments::parse(predict_syntax(), words);
  if (!parsed) return;
  const Arguments& arguments = *parsed;
  const bool fits_power = arguments.text("power") == "auto";
  const std::string at = arguments.text("at").value_or("");
  const std::string output = arguments.text("output").value_or("");
  if (at.empty()) throw UsageError("no places were given\nName their file with --at.");
  if (output.empty()) throw UsageError("no output was given\nName one, such as -o values.csv.");
  std::ignore = model_options(arguments);
  const Engine engine = engine_options(arguments);
  const InputFiles inputs(arguments);
  const OutputRules rules = inputs.output_rules(arguments);
  check_places_output(output, rules);

  const Stopwatch reading;
  Survey survey = inputs.read(engine.threads);
  const PlacesRead places = read_places_for(arguments, survey);
  Model model = model_for(arguments, survey);
  Seconds seconds{.read = reading.seconds()};

  const Stopwatch computing;
  Interpolator surface(std::move(survey.points), model, engine);
  std::vector<double> values;
  {
    ProgressBar bar(!arguments.has("quiet"));
    if (fits_power) {
      model.band_powers = best_powers(surface);
      surface = surface.with(model, engine);
    }
    values = values_at(surface, places, bar.callback());
  }
  seconds.compute = computing.seconds();

  const Stopwatch writing;
  const std::size_t rows = places.table.x.size();
  std::vector<AddedColumn> added;
  for (const std::string& name : predicted_names(surface)) {
    added.push_back({name, std::span(values).subspan(added.size() * rows, rows)});
  }
  warn(write_places(output, places.table, added, rules, interruptible()));
  seconds.write = writing.seconds();

  const ReadReport& read = places.table.report;
  std::string text = inputs.describe(survey, surface.points());
  text += message('\n', at, ": ", counted(rows, "place"), "; x: ", read.x, "; y: ", read.y);
  if (read.skipped > 0) text += message("; ", read.skipped, " without a location");
  if (read.other_lines > 0) {
    text += "; " + counted(read.other_lines, "line") + " of titles, units or comments left out";
  }
  CPLJSONObject json;
  json.Add("output", output);
  json.Add("points", static_cast<GInt64>(surface.points().size()));
  json.Add("skipped", static_cast<GInt64>(survey.report.skipped));
  json.Add("places", static_cast<GInt64>(rows));
  CPLJSONArray results;
  for (std::size_t band = 0; band < surface.points().bands.size(); ++band) {
    const auto count =
        std::ranges::count_if(added[band].values, [](double value) { return !std::isnan(value); });
    text += message('\n', added[band].name, ": a value at ", count, " of them, with power ",
                    power_of(model, band), fits_power ? ", fitted" : "");
    if (count == 0) warn({added[band].name + " is empty: no place has points enough in reach"});
    CPLJSONObject result;
    result.Add("value", surface.points().bands[band].name);
    result.Add("n", static_cast<GInt64>(count));
    result.Add("power", power_of(model, band));
    results.Add(result);
  }
  json.Add("results", results);
  seconds.total = total.seconds();
  json.Add("seconds", as_json(seconds));
  if (!arguments.has("quiet")) say(text + "\nwrote " + output);
  if (arguments.has("json")) std::cout << json.Format(CPLJSONObject::PrettyFormat::Plain) << '\n';
}

}  // namespace idwgrid::app
