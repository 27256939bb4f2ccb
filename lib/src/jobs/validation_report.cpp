#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <optional>
#include <utility>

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

/// The options that tell the models apart or limit the points, with a column each. The ranking is a
/// band's, or else pooled.
TextRows ranking_rows(const Trial& trial, const std::vector<Ranked>& ranking,
                      std::optional<std::size_t> band) {
  std::vector<std::map<std::string, std::string>> described;
  const auto is_thinned = [](const Candidate& each) { return each.stages.thin > 0; };
  for (const auto& [model, stages, gradients] : trial.candidates) {
    const auto settings = settings_of(model);
    auto& words = described.emplace_back(settings.begin(), settings.end());
    words["power"] = model.band_powers.empty() ? message(model.power)
                     : band                    ? message(power_of(model, *band), " (auto)")
                                               : "auto";
    for (const auto& [option, value] : settings_of(stages)) words[option] = value;
    if (std::ranges::any_of(trial.candidates, is_thinned)) words.emplace("thin", "none");
    if (stages.has_covariate()) {
      words["gradient"] = !band && stages.fits_gradients()
                              ? "fitted"
                              : message(std::setprecision(4), gradients[band.value_or(0)]);
    }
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
  const bool reach_differs = std::ranges::any_of(
      ranking, [&](const Ranked& each) { return each.predicted != ranking[0].score.count; });
  if (reach_differs) rows[0].emplace_back("predicted");
  rows[0].insert(rows[0].end(), {"n", "RMSE", "MAE", "bias"});
  for (const auto& [index, score, predicted] : ranking) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const OptionRow* column : columns) {
      const auto words = described[index].find(column->name);
      row.push_back(words != described[index].end() ? words->second : default_words(*column));
    }
    if (reach_differs) row.push_back(message(predicted));
    row.insert(row.end(),
               {message(score.count), figure(score.rmse), figure(score.mae), figure(score.bias)});
  }
  return rows;
}

std::string on_one_line(std::string name) {
  std::ranges::replace(name, '\n', '?');
  return name;
}

std::vector<std::string> miss_row(const Trial& trial, std::size_t band, std::size_t i) {
  const PointSet& points = trial.scored();
  return {message(points.x[i]), message(points.y[i]), message(points.bands[band].values[i]),
          figure(trial.best_values(band)[i]), figure(trial.residual(band, i))};
}

std::string pooled_text(const Trial& trial, const Series& series, const CubeVariable& value) {
  constexpr std::size_t max_listed = 5;
  std::multimap<double, std::vector<std::string>, std::greater<>> worst;
  for (std::size_t key = 0; key < series.keys.size(); ++key) {
    const std::size_t band = value.bands[key];
    for (const std::size_t i : trial.worst_points(band)) {
      std::vector<std::string> row = miss_row(trial, band, i);
      row.insert(row.begin(), on_one_line(series.keys[key]));
      worst.emplace(std::abs(trial.residual(band, i)), std::move(row));
      if (worst.size() > max_listed) worst.erase(std::prev(worst.end()));
    }
  }
  TextRows rows{{"band", "x", "y", "observed", "predicted", "residual"}};
  for (const auto& [miss, row] : worst) rows.push_back(row);
  return message(on_one_line(value.name), ", pooled over ", counted(value.bands.size(), "band"),
                 ", ", trial.scheme(), ":\n",
                 aligned(ranking_rows(trial, trial.pooled(value.bands), {})), "\nThe worst points",
                 trial.candidates.size() > 1 ? " of each band's best model" : "", ":\n",
                 aligned(rows));
}

Json scored_as_json(const Trial& trial, const Ranked& ranked, const std::string& name) {
  const Candidate& tried = trial.candidates[ranked.candidate];
  const Score& score = ranked.score;
  Json result = model_as_json(tried.model, tried.stages);
  result.Delete("band_powers");
  result.set("value", name).set("n", score.count).set("rmse", score.rmse);
  return result.set("mae", score.mae).set("bias", score.bias).set("predicted", ranked.predicted);
}

}  // namespace

std::string trial_as_text(const Trial& trial, const Series& series) {
  // More columns or entries than this are hardly different quantities.
  constexpr std::size_t max_quantities = 20;
  const PointSet& points = trial.scored();
  std::string text;
  if (series.keys.size() > (series.dates.found ? 1 : max_quantities)) {
    for (const CubeVariable& value : series.values)
      text.append(text.empty() ? "" : "\n").append(pooled_text(trial, series, value));
    return text;
  }
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::string name = on_one_line(trial.readings.surface.points().bands[band].name);
    text += message(band == 0 ? "" : "\n", name, ", ", trial.scheme(), ":\n",
                    aligned(ranking_rows(trial, trial.rankings[band], band)));
    TextRows rows{{"x", "y", "observed", "predicted", "residual"}};
    for (const std::size_t i : trial.worst_points(band)) rows.push_back(miss_row(trial, band, i));
    if (rows.size() == 1) continue;
    text += message("\nThe worst points", trial.candidates.size() > 1 ? " of the best model" : "",
                    ":\n", aligned(rows));
  }
  return text;
}

Json trial_as_json(const Trial& trial, const Series& series) {
  const PointSet& points = trial.scored();
  std::vector<Json> results;
  std::vector<Json> worst;
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    const std::string& name = trial.readings.surface.points().bands[band].name;
    for (const Ranked& ranked : trial.rankings[band]) {
      const auto& [model, stages, gradients] = trial.candidates[ranked.candidate];
      Json result = scored_as_json(trial, ranked, name);
      if (stages.has_covariate()) result.set("gradient", gradients[band]);
      results.push_back(result.set("power", power_of(model, band)));
    }
    for (const std::size_t i : trial.worst_points(band)) {
      Json point;
      point.set("value", name).set("x", points.x[i]).set("y", points.y[i]);
      worst.push_back(point.set("observed", points.bands[band].values[i])
                          .set("predicted", trial.best_values(band)[i]));
    }
  }
  std::vector<Json> pooled;
  for (const CubeVariable& value : series.values) {
    for (const Ranked& ranked : trial.pooled(value.bands))
      pooled.push_back(scored_as_json(trial, ranked, value.name));
  }
  Json json;
  json.set("scheme", trial.scheme()).set("results", results).set("worst", worst);
  return series.keys.size() > 1 ? json.set("pooled", pooled) : json;
}

}  // namespace idwgrid
