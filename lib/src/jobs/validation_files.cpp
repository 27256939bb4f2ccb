#include <algorithm>
#include <cmath>

#include "base/progress.hpp"
#include "io/gdal/place_table.hpp"
#include "io/gdal/staged_file.hpp"
#include "io/pictures/validation_plot.hpp"
#include "io/places/writers.hpp"
#include "jobs/validation_outputs.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// The points with their rows' other columns, such as ids and codes, after `added`.
PlaceTable rows_of(const PointSet& points, const Extras& extras, const Crs& crs,
                   const std::vector<AddedColumn>& added) {
  // Those columns were never needed, so bytes of another encoding in them are no error.
  const auto readable = [](std::string text) {
    if (!is_utf8(text))
      std::ranges::replace_if(
          text, [](unsigned char c) { return c >= 0x80; }, '?');
    return text;
  };
  PlaceTable table{.x = points.x, .y = points.y, .crs = crs, .cells_come_last = true};
  std::vector<std::string> taken(added.size());
  std::ranges::transform(added, taken.begin(), &AddedColumn::name);
  for (const ExtraColumn& column : extras.columns) {
    table.names.push_back(taken.emplace_back(unused_name(readable(column.name), taken)));
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (const ExtraColumn& column : extras.columns)
      table.cells.push_back(readable(column.texts[i]));
  }
  return table;
}

/// A column without a name of its own is z, or among several has its number.
std::string heading_of(std::string name, std::size_t bands) {
  if (!name.starts_with("column ") || !text::is_number(name.substr(7))) return name;
  return bands == 1 ? "z" : name.erase(6, 1);
}

void write_residuals(const Trial& trial, JobRun& run) {
  const PointSet& points = trial.scored();
  std::vector<AddedColumn> columns{{"x", points.x}, {"y", points.y}};
  std::vector residuals(points.bands.size(), std::vector<double>(points.size()));
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::string name =
        heading_of(trial.readings.surface.points().bands[band].name, points.bands.size());
    const std::vector<double>& observed = points.bands[band].values;
    for (std::size_t i = 0; i < points.size(); ++i) residuals[band][i] = trial.residual(band, i);
    columns.insert(columns.end(), {{name + "_observed", observed},
                                   {name + "_predicted", trial.best_values(band)},
                                   {name + "_residual", residuals[band]}});
  }
  for (const std::string& warning :
       write_places(run.settings().output,
                    rows_of(points, trial.checks ? run.check_extras : run.survey.extras,
                            run.survey.crs, columns),
                    columns, run.rules, run.writing_progress()))
    run.warn(warning);
}

/// Of the first band, with its best model tried again at other powers.
ValidationPlot plot_of(const Trial& trial) {
  const Ranked& best = trial.rankings[0][0];
  if (best.score.count == 0) {
    throw InputError(prose("the first value has no predictions to plot\nPut another ",
                           "value"_option, " first."));
  }
  Candidate tried = trial.candidates[best.candidate];
  ValidationPlot plot{trial.readings.surface.points().bands[0].name + ", " + trial.scheme(),
                      trial.scored().bands[0].values,
                      {trial.best_values(0).begin(), trial.best_values(0).end()},
                      {power_of(tried.model, 0), best.score.rmse}};
  for (std::size_t i = 0; trial.transform() == Transform::bearing && i < plot.predicted.size(); ++i)
    plot.predicted[i] = plot.observed[i] - trial.residual(0, i);
  constexpr int steps = 12;
  const double highest = std::max(6.0, std::ceil(1.25 * plot.chosen.power));
  Trial sweep{trial.readings, trial.checks, trial.check_heights, trial.folds, trial.groups};
  tried.model.band_powers.clear();
  for (int step = 0; step <= steps; ++step) {
    tried.model.power = highest * step / steps;
    sweep.candidates.push_back(tried);
  }
  sweep.run({});
  for (const Ranked& each : sweep.rankings[0]) {
    plot.curve.push_back({sweep.candidates[each.candidate].model.power, each.score.rmse});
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
