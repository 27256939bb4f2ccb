// Models put to the test on the points of files.
#include <cmath>
#include <map>

#include "base/numbers.hpp"
#include "jobs/places.hpp"
#include "jobs/validation_outputs.hpp"

namespace idwgrid {
namespace {

/// The same number for the same entry, and NaN for none.
std::vector<double> group_numbers(const ExtraColumn& column) {
  std::map<std::string, double> numbers;
  std::vector<double> groups;
  for (const std::string& entry : column.texts) {
    groups.push_back(
        text::is_missing(entry)
            ? std::nan("")
            : numbers.try_emplace(entry, static_cast<double>(numbers.size())).first->second);
  }
  return groups;
}

}  // namespace

Report run_validate(JobRun& run) {
  const std::string residuals = run.settings().output;
  const std::string plot = run.settings().plot;
  if (!plot.empty() && !lower_case(plot).ends_with(".png")) {
    throw UsageError(prose("plot"_option, " takes a name that ends in .png, not \"", plot, '"'));
  }
  if (!residuals.empty()) check_places_output(residuals, run.rules);
  if (!plot.empty()) run.rules.check(plot);
  if (!residuals.empty() && !plot.empty()) refuse_overlap(plot, residuals);

  run.wanted_extras.all_others = !residuals.empty() && run.settings().against.empty();
  const std::string folds_by = run.settings().folds_by;
  if (!folds_by.empty()) run.wanted_extras.columns.push_back(folds_by);
  run.read();
  std::vector<double> groups;
  if (!folds_by.empty())
    groups = group_numbers(run.survey.extras.columns[run.wanted_extras.columns.size() - 1]);
  std::optional<PointSet> checks;
  std::vector<double> check_heights;
  if (!run.settings().against.empty()) checks = read_check_points(run, check_heights);
  Trial trial{run.take_readings(), std::move(checks), std::move(check_heights),
              run.folds(),         std::move(groups), folds_by};
  for (const Settings& choice : run.choices) {
    trial.candidates.push_back({run.fitted(trial.readings, choice), choice.stages});
  }
  trial.run(run.request.progress);
  for (const Prose& caveat : trial.caveats()) run.warn(caveat.text());
  run.charge(run.seconds.compute);
  write_trial(trial, run);
  run.charge(run.seconds.write);

  const PointSet& points = trial.readings.surface.points();
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    for (const auto& [index, score, predicted] : trial.rankings[band]) {
      const Candidate& tried = trial.candidates[index];
      run.report.scores.push_back({points.bands[band].name, tried.model, score, tried.stages.thin});
    }
  }
  const Series series(run, points);
  run.report.table = trial_as_text(trial, series);
  std::string text;
  for (const std::string& file : {residuals, plot}) text += file.empty() ? "" : "\nwrote " + file;
  return run.finish(points, points.size(), text, trial_as_json(trial, series));
}

}  // namespace idwgrid
