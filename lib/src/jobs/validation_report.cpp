#include <algorithm>
#include <cmath>
#include <iomanip>

#include "jobs/validation_outputs.hpp"
#include "model/checks.hpp"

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

TextRows ranking_rows(const Trial& trial, std::size_t band) {
  const bool smooths = std::ranges::any_of(trial.models, &Model::smoothing);
  const bool has_radius = std::ranges::any_of(
      trial.models, [](const Model& model) { return model.radius.has_value(); });
  TextRows rows{{"power", "neighbors"}};
  if (smooths) rows[0].emplace_back("smoothing");
  if (has_radius) rows[0].emplace_back("radius");
  rows[0].insert(rows[0].end(), {"n", "RMSE", "MAE", "bias"});
  for (const auto& [index, score] : trial.rankings[band]) {
    const Model& model = trial.models[index];
    std::vector row{message(power_of(model, band), model.band_powers.empty() ? "" : " (auto)"),
                    model.neighbors == 0 ? "all" : message(model.neighbors)};
    if (smooths) row.push_back(message(model.smoothing));
    if (has_radius) row.push_back(model.radius ? message(*model.radius) : "none");
    row.insert(row.end(),
               {message(score.count), figure(score.rmse), figure(score.mae), figure(score.bias)});
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::string trial_as_text(const Trial& trial) {
  const PointSet& points = trial.scored();
  std::string text;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    std::string name = trial.surface.points().bands[band].name;
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < ' '; }, '?');
    text += message(band == 0 ? "" : "\n", name, ", ", trial.scheme(), ":\n",
                    aligned(ranking_rows(trial, band)));
    TextRows rows{{"x", "y", "observed", "predicted", "residual"}};
    for (const std::size_t i : trial.worst_points(band)) {
      const double observed = points.bands[band].values[i];
      const double predicted = trial.best_values(band)[i];
      rows.push_back({message(points.x[i]), message(points.y[i]), message(observed),
                      figure(predicted), figure(observed - predicted)});
    }
    if (rows.size() == 1) continue;
    text += message("\nThe worst points", trial.models.size() > 1 ? " of the best model" : "",
                    ":\n", aligned(rows));
  }
  return text;
}

Json trial_as_json(const Trial& trial) {
  const PointSet& points = trial.scored();
  std::vector<Json> results;
  std::vector<Json> worst;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::string& name = trial.surface.points().bands[band].name;
    for (const auto& [index, score] : trial.rankings[band]) {
      const Model& model = trial.models[index];
      Json result;
      result.set("value", name)
          .set("power", power_of(model, band))
          .set("smoothing", model.smoothing);
      if (model.neighbors > 0) result.set("neighbors", model.neighbors);
      if (model.radius) result.set("radius", *model.radius);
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
