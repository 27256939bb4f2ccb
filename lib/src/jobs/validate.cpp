// Models put to the test on the points of files.
#include "jobs/places.hpp"
#include "jobs/validation_outputs.hpp"

namespace idwgrid {

Report run_validate(JobRun& run) {
  const std::string residuals = run.settings().output;
  const std::string plot = run.settings().plot;
  if (!plot.empty() && !lower_case(plot).ends_with(".png")) {
    throw UsageError(prose("plot"_option, " takes a name that ends in .png, not \"", plot, '"'));
  }
  if (!residuals.empty()) check_places_output(residuals, run.rules);
  if (!plot.empty()) run.rules.check(plot);

  run.wanted_extras.all_others = !residuals.empty() && run.settings().against.empty();
  run.read();
  std::optional<PointSet> checks;
  if (!run.settings().against.empty()) checks = read_check_points(run);
  Trial trial{run.take_surface(), std::move(checks), run.settings().folds};
  for (const Settings& choice : run.choices) {
    trial.models.push_back(run.fitted(trial.surface, choice).model());
  }
  trial.run(run.request.progress);
  for (const Prose& caveat : trial.caveats()) run.warn(caveat.text());
  run.charge(run.seconds.compute);
  write_trial(trial, run);
  run.charge(run.seconds.write);

  const PointSet& points = trial.surface.points();
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    for (const auto& [model, score] : trial.rankings[band]) {
      run.report.scores.push_back({points.bands[band].name, trial.models[model], score});
    }
  }
  run.report.table = trial_as_text(trial);
  std::string text;
  for (const std::string& file : {residuals, plot}) text += file.empty() ? "" : "\nwrote " + file;
  return run.finish(points, text, trial_as_json(trial));
}

}  // namespace idwgrid
