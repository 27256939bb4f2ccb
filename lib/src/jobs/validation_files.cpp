#include <algorithm>
#include <cmath>
#include <functional>

#include "base/progress.hpp"
#include "io/gdal/place_table.hpp"
#include "io/gdal/staged_file.hpp"
#include "io/pictures/validation_plot.hpp"
#include "jobs/validation_outputs.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

void write_residuals(const Trial& trial, JobRun& run) {
  const PointSet& points = trial.scored();
  std::vector<AddedColumn> columns{{"x", points.x}, {"y", points.y}};
  std::vector residuals(points.bands.size(), std::vector<double>(points.size()));
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::string& name = trial.surface.points().bands[band].name;
    const std::vector<double>& observed = points.bands[band].values;
    std::ranges::transform(observed, trial.best_values(band), residuals[band].begin(),
                           std::minus());
    columns.insert(columns.end(), {{name + "_observed", observed},
                                   {name + "_predicted", trial.best_values(band)},
                                   {name + "_residual", residuals[band]}});
  }
  for (const std::string& warning :
       write_places(run.settings().output, {points.x, points.y, run.survey.crs}, columns, run.rules,
                    run.writing_progress()))
    run.warn(warning);
}

/// Of the first band, with its best model tried again at other powers.
ValidationPlot plot_of(const Trial& trial) {
  const Ranked& best = trial.rankings[0][0];
  if (best.score.count == 0) {
    throw InputError(prose("the first value has no predictions to plot\nPut another ",
                           "value"_option, " first."));
  }
  Model model = trial.models[best.model];
  ValidationPlot plot{trial.surface.points().bands[0].name + ", " + trial.scheme(),
                      trial.scored().bands[0].values,
                      trial.best_values(0),
                      {power_of(model, 0), best.score.rmse}};
  constexpr int steps = 12;
  const double highest = std::max(6.0, std::ceil(1.25 * plot.chosen.power));
  Trial sweep{trial.surface, trial.checks, trial.folds};
  model.band_powers.clear();
  for (int step = 0; step <= steps; ++step) {
    model.power = highest * step / steps;
    sweep.models.push_back(model);
  }
  sweep.run({});
  for (const auto& [index, score] : sweep.rankings[0]) {
    plot.curve.push_back({sweep.models[index].power, score.rmse});
  }
  plot.curve.push_back(plot.chosen);
  std::ranges::sort(plot.curve, {}, &PowerError::power);
  return plot;
}

}  // namespace

void write_trial(const Trial& trial, JobRun& run) {
  std::optional<StagedFile> picture;
  if (const std::string& name = run.settings().plot; !name.empty()) {
    const ValidationPlot plot = plot_of(trial);
    report_progress(run.writing_progress(), 0);
    draw_validation(plot, picture.emplace(name, run.rules).path(), name);
    picture->check();
    report_progress(run.writing_progress(), 1);
  }
  if (!run.settings().output.empty()) write_residuals(trial, run);
  if (picture) picture->commit();
}

}  // namespace idwgrid
