// Values at the places of a second file.
#include <algorithm>
#include <cmath>

#include "jobs/places.hpp"
#include "model/checks.hpp"
#include "model/longitudes.hpp"
#include "model/names.hpp"

namespace idwgrid {
namespace {

/// In the order of Interpolator::at.
std::vector<std::string> predicted_names(const Interpolator& surface) {
  std::vector<std::string> names;
  for (const Band& band : surface.points().bands) names.push_back(band.name + "_predicted");
  for (const Band& band : surface.points().bands) {
    for (const Statistic statistic : surface.model().statistics) {
      names.push_back(message(band.name, '_', name_of(statistic)));
    }
  }
  return names;
}

/// Column after column, with a value for each row of the table.
std::vector<double> values_at(const Pipeline& surface, const PlacesRead& places, JobRun& run) {
  const PointSet& at = places.located;
  std::vector<double> heights;
  if (run.covariate) heights = run.covariate->at(at.x, at.y);
  if (const auto lacking = std::ranges::count_if(heights, [](double h) { return std::isnan(h); })) {
    run.warn(message(run.covariate->file(), " has no value at ", lacking, " of ",
                     counted(at.size(), "place"), ", which get no prediction"));
  }
  const std::vector<double> found =
      surface.at({at.x, at.y}, heights, run.report.plan, run.request.progress);
  const std::size_t located = places.rows.size();
  const std::size_t rows = places.table.x.size();
  std::vector values(found.size() / located * rows, std::nan(""));
  for (std::size_t i = 0; i < found.size(); ++i) {
    values[i / located * rows + places.rows[i % located]] = found[i];
  }
  return values;
}

}  // namespace

Report run_predict(JobRun& run) {
  if (run.settings().at.empty()) {
    throw UsageError(prose("no places were given\nName their file with ", "at"_option, "."));
  }
  check_places_output(run.settings().output, run.rules);
  run.read();
  const Settings& settings = run.settings();
  const PlacesRead places = read_places_for(run);
  Pipeline pipeline = run.take_pipeline();
  pipeline.divide(bounds_of_all({&places.located}, run.survey.crs.geographic),
                  run.request.progress);
  const Interpolator& surface = pipeline.readings();
  const std::vector<double> values = values_at(pipeline, places, run);
  run.charge(run.seconds.compute);

  const std::size_t rows = places.table.x.size();
  std::vector<AddedColumn> added;
  for (const std::string& name : predicted_names(surface)) {
    added.push_back({name, std::span(values).subspan(added.size() * rows, rows)});
  }
  for (const std::string& warning :
       write_places(settings.output, places.table, added, run.rules, run.writing_progress())) {
    run.warn(warning);
  }
  run.charge(run.seconds.write);

  const ReadReport& read = places.table.report;
  std::string text =
      message('\n', settings.at, ": ", counted(rows, "place"), "; x: ", read.x, "; y: ", read.y);
  if (read.skipped > 0) text += message("; ", read.skipped, " without a location");
  if (read.other_lines > 0) {
    text += "; " + counted(read.other_lines, "line") + " of titles, units or comments left out";
  }
  std::vector<Json> results(surface.points().bands.size());
  for (std::size_t band = 0; band < results.size(); ++band) {
    const auto count = static_cast<std::size_t>(
        std::ranges::count_if(added[band].values, [](double value) { return !std::isnan(value); }));
    const double power = power_of(surface.model(), band);
    text += message('\n', added[band].name, ": a value at ", count, " of them, with power ", power,
                    settings.fits_power ? ", fitted" : "");
    if (count == 0) run.warn(added[band].name + " is empty: no place has points enough in reach");
    results[band]
        .set("value", surface.points().bands[band].name)
        .set("n", count)
        .set("power", power);
    if (run.covariate) results[band].set("gradient", pipeline.stages().gradients[band]);
  }
  Json json;
  json.set("output", settings.output).set("places", rows).set("results", results);
  describe_steps(pipeline, json);
  return run.finish(pipeline, text + plan_in_words(run.report.plan) + "\nwrote " + settings.output,
                    json);
}

}  // namespace idwgrid
