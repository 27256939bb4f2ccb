#include "validation/outputs.hpp"

#include <algorithm>
#include <cmath>

#include "base/progress.hpp"
#include "interrupts.hpp"
#include "io/gdal/place_table.hpp"
#include "io/gdal/staged_file.hpp"
#include "io/pictures/validation_plot.hpp"
#include "model/checks.hpp"

namespace idwgrid::app {
namespace {

std::vector<std::string> write_residuals(const std::string& path, const Trial& trial,
                                         const Crs& crs, const OutputRules& rules) {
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
  return write_places(path, {points.x, points.y, crs}, columns, rules, interruptible());
}

/// Of the first band, with its best model tried again at other powers.
ValidationPlot plot_of(const Trial& trial) {
  const Ranked& best = trial.rankings[0][0];
  if (best.score.count == 0) {
    throw InputError("the first value has no predictions to plot\nPut another --value first.");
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

TrialOutputs::TrialOutputs(const Arguments& arguments, OutputRules rules)
    : residuals_(arguments.text("output")),
      plot_(arguments.text("plot")),
      rules_(std::move(rules)) {
  if (plot_ && !plot_->ends_with(".png") && !plot_->ends_with(".PNG")) {
    arguments.refuse("plot", "a name that ends in .png");
  }
  if (residuals_) check_places_output(*residuals_, rules_);
  if (plot_) rules_.check(*plot_);
}

std::vector<std::string> TrialOutputs::write(const Trial& trial, const Crs& crs) const {
  std::optional<StagedFile> picture;
  if (plot_) {
    const ValidationPlot plot = plot_of(trial);
    report_progress(interruptible(), 0);
    draw_validation(plot, picture.emplace(*plot_, rules_).path(), *plot_);
    picture->check();
    report_progress(interruptible(), 1);
  }
  std::vector<std::string> warnings;
  if (residuals_) warnings = write_residuals(*residuals_, trial, crs, rules_);
  if (picture) picture->commit();
  return warnings;
}

}  // namespace idwgrid::app
