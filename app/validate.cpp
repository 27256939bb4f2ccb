#include <algorithm>
#include <iostream>
#include <tuple>

#include "base/stopwatch.hpp"
#include "commands.hpp"
#include "inputs.hpp"
#include "messages.hpp"
#include "model/checks.hpp"
#include "options/groups.hpp"
#include "places.hpp"
#include "progress_bar.hpp"
#include "validation/outputs.hpp"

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
  const TrialOutputs outputs(arguments, inputs.output_rules(arguments));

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
    trial.run(bar.callback());
  }
  const std::vector<std::string> doubts = caveats(trial);
  seconds.compute = computing.seconds();

  const Stopwatch writing;
  std::vector<std::string>& warnings = survey.report.warnings;
  for (const auto& more : {doubts, outputs.write(trial, survey.crs)}) {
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
