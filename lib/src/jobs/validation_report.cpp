#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>

#include "jobs/validation_outputs.hpp"
#include "model/checks.hpp"
#include "model/options/table.hpp"
#include "model/selection.hpp"

namespace idwgrid {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

/// Six decimals, and never fewer than six digits.
std::string figure(double value) {
  if (std::isnan(value)) return "none";
  const bool is_small = value != 0 && std::abs(value) < 0.1;
  return message(is_small ? std::defaultfloat : std::fixed, std::setprecision(6), value);
}

std::string aligned(const TextRows& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text.append(widths[i] + 2 - row[i].size(), ' ') += row[i];
    }
    text += '\n';
  }
  return text;
}

/// The options that tell the models apart or limit the points, with a column each.
TextRows ranking_rows(const Trial& trial, std::size_t band) {
  std::vector<std::map<std::string, std::string>> described;
  const auto is_thinned = [](const Candidate& each) { return each.steps.thin > 0; };
  for (const auto& [model, steps, gradients] : trial.candidates) {
    const auto settings = settings_of(model);
    auto& words = described.emplace_back(settings.begin(), settings.end());
    words["power"] = message(power_of(model, band), model.band_powers.empty() ? "" : " (auto)");
    for (const auto& [option, value] : settings_of(steps)) words[option] = value;
    if (std::ranges::any_of(trial.candidates, is_thinned)) words.emplace("thin", "none");
    if (steps.has_covariate()) words["gradient"] = message(std::setprecision(4), gradients[band]);
    if (model.smoothing == 0) words.erase("smoothing");
    if (model.neighbors == 0 && model.sectors > 0)
      words["neighbors"] = message(Selection(model).limit());
  }
  std::vector<const OptionRow*> columns;
  TextRows rows(1);
  for (const OptionRow& row : option_table()) {
    const auto has_it = [&](const auto& words) { return words.contains(row.name); };
    if (std::ranges::none_of(described, has_it)) continue;
    columns.push_back(&row);
    rows[0].push_back(row.name);
  }
  rows[0].insert(rows[0].end(), {"n", "RMSE", "MAE", "bias"});
  for (const auto& [index, score] : trial.rankings[band]) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const OptionRow* column : columns) {
      const auto words = described[index].find(column->name);
      row.push_back(words != described[index].end() ? words->second : default_words(*column));
    }
    row.insert(row.end(),
               {message(score.count), figure(score.rmse), figure(score.mae), figure(score.bias)});
  }
  return rows;
}

}  // namespace

std::string trial_as_text(const Trial& trial) {
  const PointSet& points = trial.scored();
  std::string text;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    std::string name = trial.readings.surface.points().bands[band].name;
    std::ranges::replace(name, '\n', '?');
    text += message(band == 0 ? "" : "\n", name, ", ", trial.scheme(), ":\n",
                    aligned(ranking_rows(trial, band)));
    TextRows rows{{"x", "y", "observed", "predicted", "residual"}};
    for (const std::size_t i : trial.worst_points(band)) {
      const double observed = points.bands[band].values[i];
      const double predicted = trial.best_values(band)[i];
      rows.push_back({message(points.x[i]), message(points.y[i]), message(observed),
                      figure(predicted), figure(trial.residual(band, i))});
    }
    if (rows.size() == 1) continue;
    text += message("\nThe worst points", trial.candidates.size() > 1 ? " of the best model" : "",
                    ":\n", aligned(rows));
  }
  return text;
}

Json trial_as_json(const Trial& trial) {
  const PointSet& points = trial.scored();
  std::vector<Json> results;
  std::vector<Json> worst;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::string& name = trial.readings.surface.points().bands[band].name;
    for (const auto& [index, score] : trial.rankings[band]) {
      const auto& [model, steps, gradients] = trial.candidates[index];
      Json result = model_as_json(model, steps);
      if (steps.has_covariate()) result.set("gradient", gradients[band]);
      result.Delete("band_powers");
      result.set("value", name).set("power", power_of(model, band));
      results.push_back(result.set("n", score.count)
                            .set("rmse", score.rmse)
                            .set("mae", score.mae)
                            .set("bias", score.bias));
    }
    for (const std::size_t i : trial.worst_points(band)) {
      Json point;
      point.set("value", name).set("x", points.x[i]).set("y", points.y[i]);
      worst.push_back(point.set("observed", points.bands[band].values[i])
                          .set("predicted", trial.best_values(band)[i]));
    }
  }
  return Json().set("scheme", trial.scheme()).set("results", results).set("worst", worst);
}

}  // namespace idwgrid
