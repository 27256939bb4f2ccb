#include <cpl_json.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "model/checks.hpp"
#include "validation/trial.hpp"

namespace idwgrid::app {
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
  const bool has_radius = trial.models[0].radius.has_value();
  TextRows rows{{"power", "neighbors"}};
  if (smooths) rows[0].emplace_back("smoothing");
  if (has_radius) rows[0].emplace_back("radius");
  rows[0].insert(rows[0].end(), {"n", "RMSE", "MAE", "bias"});
  for (const auto& [index, score] : trial.rankings[band]) {
    const Model& model = trial.models[index];
    std::vector row{message(power_of(model, band), model.band_powers.empty() ? "" : " (auto)"),
                    model.neighbors == 0 ? "all" : message(model.neighbors)};
    if (smooths) row.push_back(message(model.smoothing));
    if (model.radius) row.push_back(message(*model.radius));
    row.insert(row.end(),
               {message(score.count), figure(score.rmse), figure(score.mae), figure(score.bias)});
    rows.push_back(row);
  }
  return rows;
}

CPLJSONObject json_result(const Model& model, std::size_t band, const Score& score) {
  CPLJSONObject result;
  result.Add("n", static_cast<GInt64>(score.count));
  result.Add("power", power_of(model, band));
  result.Add("smoothing", model.smoothing);
  if (model.neighbors > 0) result.Add("neighbors", static_cast<GInt64>(model.neighbors));
  if (model.radius) result.Add("radius", *model.radius);
  for (const auto& [name, value] :
       {std::pair("rmse", score.rmse), {"mae", score.mae}, {"bias", score.bias}}) {
    std::isfinite(value) ? result.Add(name, value) : result.AddNull(name);
  }
  return result;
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

std::string trial_as_json(const Trial& trial, std::size_t skipped,
                          const std::vector<std::string>& warnings, const Seconds& seconds) {
  const PointSet& points = trial.scored();
  CPLJSONArray results;
  CPLJSONArray worst;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::string& name = trial.surface.points().bands[band].name;
    for (const auto& [model, score] : trial.rankings[band]) {
      CPLJSONObject result = json_result(trial.models[model], band, score);
      result.Add("value", name);
      results.Add(result);
    }
    for (const std::size_t i : trial.worst_points(band)) {
      CPLJSONObject point;
      point.Add("value", name);
      point.Add("x", points.x[i]);
      point.Add("y", points.y[i]);
      point.Add("observed", points.bands[band].values[i]);
      point.Add("predicted", trial.best_values(band)[i]);
      worst.Add(point);
    }
  }
  CPLJSONArray said;
  for (const std::string& warning : warnings) said.Add(warning);
  CPLJSONObject object;
  object.Add("scheme", trial.scheme());
  object.Add("points", static_cast<GInt64>(trial.surface.points().size()));
  object.Add("skipped", static_cast<GInt64>(skipped));
  object.Add("results", results);
  object.Add("worst", worst);
  object.Add("warnings", said);
  object.Add("seconds", as_json(seconds));
  return object.Format(CPLJSONObject::PrettyFormat::Plain) + '\n';
}

}  // namespace idwgrid::app
