#include <algorithm>
#include <cmath>
#include <iostream>
#include <tuple>

#include "commands.hpp"
#include "inputs.hpp"
#include "interrupts.hpp"
#include "io/staged_file.hpp"
#include "io/stopwatch.hpp"
#include "io/validation_plot.hpp"
#include "messages.hpp"
#include "model/checks.hpp"
#include "options/groups.hpp"
#include "places.hpp"
#include "progress_bar.hpp"
#include "validation/trial.hpp"

namespace idwgrid::app {
namespace {

OptionGroup check_points_group() {
  return places_group("Check points",
                      {"against", "FILE", "predict these points, rather than the inputs' own"});
}

Syntax validate_syntax() {
  OptionGroup model = model_group();
  std::erase_if(model.options, [](const Option& option) { return option.name == "stats"; });
  return {
      "validate",
      "INPUT... [options]",
      R"(Predicts each point from the others, and reports the errors. --power, --neighbors, --smoothing
and --radius take lists, whose combinations are ranked.

Examples:
  idwgrid validate meuse.csv --value zinc --power 1,2,3 --neighbors 8,12,all
  idwgrid validate meuse.csv --value zinc --power auto -o residuals.csv --plot zinc.png
  idwgrid validate tracks.xyz --duplicates median --neighbors 12 --folds 10
  idwgrid validate ground.las --against checks.csv)",
      {input_group(),
       {"Folds",
        {
            {"folds", "K", "leave out each of K random groups (default: each point)"},
            {"seed", "N", "which random groups (default: 1)"},
        }},
       check_points_group(),
       model,
       engine_group(),
       {"Output",
        {
            {"output,o", "FILE", "the best model's residuals, as .csv or a vector file"},
            {"plot", "PNG", "draw observed against predicted, and error against power"},
            {"overwrite", "", "replace the outputs if they exist"},
            {"quiet", "", "print only the results, warnings and errors"},
            {"json", "", "print the results as JSON"},
        }}},
      true};
}

/// The arguments of each model that the lists make.
std::vector<Arguments> combinations(const Arguments& arguments) {
  std::vector all{arguments};
  for (const char* name : {"power", "neighbors", "smoothing", "radius"}) {
    if (!arguments.has(name)) continue;
    std::vector<Arguments> more;
    for (const Arguments& partial : all) {
      for (const std::string_view part : arguments.parts(name)) {
        more.push_back(partial.with(name, part));
      }
    }
    all = std::move(more);
  }
  return all;
}

std::vector<Model> models_for(const std::vector<Arguments>& choices, Survey& survey) {
  std::vector models{model_for(choices[0], survey)};
  const ReadReport said_once = survey.report;
  for (const Arguments& choice : std::span(choices).subspan(1)) {
    models.push_back(model_for(choice.with("barriers", {}), survey));
    models.back().barriers = models[0].barriers;
  }
  survey.report = said_once;
  return models;
}

Folds folds_in(const Arguments& arguments) {
  const Folds folds{arguments.count("folds").value_or(0), arguments.count("seed").value_or(1)};
  if (arguments.has("folds") && folds.count < 2) arguments.refuse("folds", "a number from 2 up");
  if (arguments.has("seed") && !arguments.has("folds")) throw UsageError("--seed needs --folds");
  if (arguments.has("folds") && arguments.has("against")) {
    throw UsageError("--folds and --against are two ways to validate\nKeep one.");
  }
  for (const Option& option : check_points_group().options) {
    if (arguments.has(option.name) && !arguments.has("against")) {
      throw UsageError("--" + option.name + " needs --against");
    }
  }
  return folds;
}

void check_outputs(const Arguments& arguments, const InputFiles& inputs) {
  const auto output = arguments.text("output");
  const auto plot = arguments.text("plot");
  for (const auto& made : {output, plot}) {
    inputs.refuse_as_output(made.value_or(""), {arguments.text("against").value_or("")});
  }
  if (plot && !plot->ends_with(".png") && !plot->ends_with(".PNG")) {
    arguments.refuse("plot", "a name that ends in .png");
  }
  if (output) check_places_output(*output, arguments.has("overwrite"));
  if (plot) check_target(*plot, arguments.has("overwrite"));
}

/// What makes the figures mean less than they seem to.
std::vector<std::string> caveats(const Trial& trial) {
  std::vector<std::string> warnings;
  const PointSet& points = trial.scored();
  if (!trial.checks) {
    const PointSet locations = merge_duplicates({points.x, points.y, {{"x", points.x}}},
                                                Duplicates::min, trial.surface.engine().threads);
    const std::size_t repeats = points.size() - locations.size();
    if (repeats * 100 >= points.size()) {
      warnings.push_back(message(
          repeats, " of ", points.size(), " points repeat a location, and are predicted from ",
          "their duplicates\nPass --duplicates mean to leave out whole locations."));
    }
  }
  for (std::size_t band = 0; band < points.bands.size(); ++band) {
    std::size_t all = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      all += takes_part(points, points.bands[band], i) ? 1 : 0;
    }
    std::size_t fewest = all;
    for (const Ranked& each : trial.rankings[band]) fewest = std::min(fewest, each.score.count);
    if (fewest == all) continue;
    warnings.push_back(message(points.bands[band].name, ": up to ", all - fewest, " of ", all,
                               " points got no prediction, and aren't scored\n",
                               "Errors compare fairly only where n is the same."));
  }
  return warnings;
}

std::vector<std::string> write_residuals(const std::string& path, const Trial& trial,
                                         const Crs& crs, bool overwrite) {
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
  return write_places(path, {points.x, points.y, crs}, columns, overwrite);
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

/// Returns warnings.
std::vector<std::string> write_outputs(const Arguments& arguments, const Trial& trial,
                                       const Crs& crs) {
  const bool overwrite = arguments.has("overwrite");
  std::optional<StagedFile> picture;
  if (const auto name = arguments.text("plot")) {
    const ValidationPlot plot = plot_of(trial);
    defer_interrupts();
    draw_validation(plot, picture.emplace(*name, overwrite).path(), *name);
  }
  std::vector<std::string> warnings;
  if (const auto name = arguments.text("output")) {
    defer_interrupts();
    warnings = write_residuals(*name, trial, crs, overwrite);
  }
  if (picture) picture->commit();
  return warnings;
}

}  // namespace

void run_validate(const std::vector<std::string>& words) {
  const Stopwatch total;
  const std::optional<Arguments> parsed = Arguments::parse(validate_syntax(), words);
  if (!parsed) return;
  const Arguments& arguments = *parsed;
  const std::vector<Arguments> choices = combinations(arguments);
  for (const Arguments& choice : choices) std::ignore = model_options(choice);
  const Folds folds = folds_in(arguments);
  const Engine engine = engine_options(arguments);
  const InputFiles inputs(arguments);
  check_outputs(arguments, inputs);

  const Stopwatch reading;
  Survey survey = inputs.read(engine.threads);
  std::optional<PointSet> checks;
  if (arguments.has("against")) checks = read_check_points(arguments, survey);
  const std::vector<Model> models = models_for(choices, survey);
  Seconds seconds{.read = reading.seconds()};

  const Stopwatch computing;
  Trial trial{Interpolator(std::move(survey.points), models[0], engine), std::move(checks), folds,
              models};
  for (std::size_t i = 0; i < models.size(); ++i) {
    if (choices[i].text("power") != "auto") continue;
    trial.models[i].band_powers = best_powers(trial.surface.with(models[i], engine));
  }
  {
    ProgressBar bar(!arguments.has("quiet"));
    trial.run([&](double done) {
      bar.show(done);
      return true;
    });
  }
  const std::vector<std::string> doubts = caveats(trial);
  seconds.compute = computing.seconds();

  const Stopwatch writing;
  std::vector<std::string>& warnings = survey.report.warnings;
  for (const auto& more : {doubts, write_outputs(arguments, trial, survey.crs)}) {
    warn(more);
    warnings.insert(warnings.end(), more.begin(), more.end());
  }
  seconds.write = writing.seconds();
  seconds.total = total.seconds();
  std::string text = inputs.describe(survey, trial.surface.points());
  for (const char* option : {"output", "plot"}) {
    if (const auto name = arguments.text(option)) text += "\nwrote " + *name;
  }
  if (!arguments.has("quiet")) say(text);
  std::cout << (arguments.has("json")
                    ? trial_as_json(trial, survey.report.skipped, warnings, seconds)
                    : trial_as_text(trial));
}

}  // namespace idwgrid::app
