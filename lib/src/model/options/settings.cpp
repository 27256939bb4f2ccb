#include "model/options/settings.hpp"

#include <algorithm>
#include <tuple>

#include "base/strings.hpp"
#include "model/checks.hpp"
#include "model/estimator.hpp"
#include "model/names.hpp"
#include "model/options/table.hpp"
#include "model/variogram.hpp"

namespace idwgrid {
namespace {

const OptionRow& checked_row(const Options& options, const std::string& name, Job job) {
  const auto row = std::ranges::find_if(
      option_table(), [&](const OptionRow& each) { return each.name == name && each.is_for(job); });
  const OptionName option{name};
  if (row == option_table().end()) throw UsageError(prose("there is no option ", option, " here"));
  if (!row->repeats && options.count(name) > 1) {
    throw UsageError(prose(option, " is given more than once"));
  }
  if (!row->needs.empty() && !options.contains(row->needs)) {
    throw UsageError(prose(option, " needs ", OptionName{row->needs}));
  }
  for (const std::string& other : row->excludes) {
    if (!options.contains(other)) continue;
    throw UsageError(prose(option, name == "like" ? " sets the whole grid and its CRS, so it" : "",
                           " doesn't go with ", OptionName{other}, "\nKeep one of them."));
  }
  return *row;
}

/// With the fit that the options name, or else the default one.
Model with_fit_of(const Options& options) {
  const std::optional<std::string> words = words_of(options, "fit");
  return words ? settings_from({{"fit", *words}, {"device", "host"}}, Job::grid).model : Model{};
}

/// Whether kriging can be the default: no option belongs to the fits that have a neighbourhood.
bool suit_kriging(const Options& options) {
  return std::ranges::all_of(options, [](const auto& option) {
    const auto& [name, words] = option;
    const UnitConverter unused;
    const auto is_of_any_fit = [](const Words& part) {
      return part.text() == "error" || part.text() == "nearest";
    };
    if (name == "stats")
      return std::ranges::all_of(Words(name, words, unused).parts(), is_of_any_fit);
    if (name == "method") return words == "auto" || words == "patches" || words == "reference";
    return name != "fit" && name != "breaklines" && applies_to({.fit = Fit::kriging}, name);
  });
}

struct InWords {
  std::string operator()(std::monostate /*none*/) const { return "all"; }
  std::string operator()(std::size_t count) const { return std::to_string(count); }
  std::string operator()(double number) const { return spelled(number); }
  std::string operator()(const std::string& text) const { return text; }
  template <typename Part>
  std::string operator()(const std::vector<Part>& parts) const {
    std::string text;
    for (const Part& part : parts) text.append(text.empty() ? "" : ",").append((*this)(part));
    return text;
  }
};

}  // namespace

bool OptionRow::is_for(Job job) const {
  return std::ranges::count(jobs, job) > 0;
}

bool OptionRow::is_set(const Model& model) const {
  return field.value_in && field.value_in(model) != field.value_in({});
}

std::vector<OptionInfo> options_of(Job job) {
  std::vector<OptionInfo> found;
  for (const OptionRow& row : option_table()) {
    if (!row.is_for(job)) continue;
    found.push_back({row.name, row.value, row.example, row.help,
                     std::string(group_title(row.group)), row.repeats});
  }
  return found;
}

Settings settings_from(const Options& options, Job job, const std::optional<MapUnits>& map) {
  // Cells are measured on the map, and the model's lengths as its distances are.
  UnitConverter on_map;
  UnitConverter by_model;
  if (map) {
    const bool on_sphere =
        is_on_sphere(settings_from(options, job).model.distance, map->geographic);
    if (on_sphere && !map->geographic && !map->crs_name.empty()) {
      throw UsageError(prose("distance"_option, " sphere needs longitude and latitude, not ",
                             map->crs_name, "\nLeave it out, or reproject to EPSG:4326 with ",
                             "to-crs"_option, "."));
    }
    on_map = {*map, false};
    by_model = {*map, on_sphere};
  }

  Settings settings;
  for (const auto& [name, words] : options) {
    const OptionRow& row = checked_row(options, name, job);
    row.field.read(settings, {name, words, row.group == OptionGroup::grid ? on_map : by_model});
  }
  if (settings.model.line_spacing && !options.contains("fit")) settings.model.fit = Fit::plane;
  if (options.contains("breaklines") &&
      (!options.contains("fit") || settings.model.fit == Fit::plane))
    settings.model.fit = Fit::tin;
  if (settings.model.line_spacing && options.contains("band-by")) {
    throw UsageError(
        prose("line-spacing"_option, " doesn't go with ", "band-by"_option, "\nKeep one of them."));
  }
  for (const auto& [name, words] : options) {
    if (!applies_to(settings.model, name))
      refuse_neighborhood(settings.model.fit, prose(OptionName{name}));
  }
  if (options.contains("variogram") && !uses_variograms(settings.model) &&
      !settings.stages.exceed) {
    throw UsageError(
        prose("variogram"_option,
              " is for kriging and for standard errors, and this job has neither\nAdd ",
              "fit"_option, " kriging, or leave it out."));
  }
  if (!options.contains("neighbors"))
    settings.model.neighbors = estimator_of(settings.model).default_neighbors;
  // All the points of the far contours together would outweigh the near ones.
  if (settings.model.line_spacing && settings.model.fit == Fit::mean &&
      !options.contains("neighbors") && !options.contains("per-sector"))
    settings.model.neighbors = 16;
  if (!options.contains("device") && settings.engine.method != Method::reference)
    settings.engine.device = default_device();
  settings.read.threads = settings.engine.threads;
  // Against bounds that suit any sound options, only unsound ones fail.
  std::ignore = Grid::fitted(settings.grid.size ? Bounds{0, 0, 1, 1} : Bounds{}, settings.grid);
  check(settings.model);
  check(settings.engine);
  return settings;
}

Options with_input_defaults(Options options, const InputKind& kind) {
  const auto has_any = [&](const OptionNames& names) {
    return std::ranges::any_of(
        names, [&](std::string_view name) { return options.contains(std::string(name)); });
  };
  // Nobody wants the terraces that IDW makes of contours, or its steps in the gaps of the ground.
  const bool are_lines = kind.has_contours && words_of(options, "line-spacing") != "none";
  if ((kind.is_ground || are_lines) && suit_kriging(options)) options.emplace("fit", "kriging");
  if (kind.has_contours && !options.contains("line-spacing")) {
    options.emplace("line-spacing", "auto");
    try {
      Options of_model = options;
      std::erase_if(of_model, [](const auto& option) {
        const auto row = std::ranges::find(option_table(), option.first, &OptionRow::name);
        return row == option_table().end() || row->group != OptionGroup::model;
      });
      std::ignore = settings_from(of_model, Job::grid);
    } catch (const UsageError& error) {
      throw UsageError(prose("the inputs are contours, which are used as lines, and ",
                             Prose::of(error), " To use their vertices as points, which makes ",
                             "terraces, pass ", "line-spacing"_option, " none."));
    }
  }
  const bool chooses_points = has_any({"neighbors", "radius", "ellipse", "per-sector"});
  // Ground is smooth and sloping, and a mean would make steps of it.
  if (kind.is_ground && !chooses_points &&
      !has_any({"fit", "power", "smoothing", "sectors", "min-points", "breaklines"}))
    options.emplace("fit", "plane");
  // A cloud is so dense that its far points together would outweigh the near ones. The other fits
  // have limits of their own.
  const bool has_lines = options.contains("breaklines") ||
                         words_of(options, "line-spacing").value_or("none") != "none";
  if (kind.has_cloud && !chooses_points &&
      words_of(options, "fit").value_or(has_lines ? "plane" : "mean") == "mean")
    options.emplace("neighbors", "12");
  return options;
}

std::vector<Options> combinations(const Options& options) {
  std::vector all{options};
  const UnitConverter unused;
  for (const OptionRow& row : option_table()) {
    if (!row.is_listed || options.count(row.name) != 1) continue;
    std::vector<Options> more;
    for (const Options& partial : all) {
      for (const Words& part : Words(row.name, options.find(row.name)->second, unused).parts()) {
        more.push_back(with_option(partial, row.name, part.text()));
      }
    }
    all = std::move(more);
  }
  // An option that no fit takes stays, to be refused.
  const auto takes = [](const Options& each, const std::string& name) {
    const Model model = with_fit_of(each);
    return name == "variogram" ? uses_variograms(model) : applies_to(model, name);
  };
  std::vector<Options> distinct;
  for (Options each : all) {
    for (const auto& option : options) {
      const auto takes_it = [&](const Options& any) { return takes(any, option.first); };
      if (!takes_it(each) && std::ranges::any_of(all, takes_it)) each.erase(option.first);
    }
    if (std::ranges::count(distinct, each) == 0) distinct.push_back(std::move(each));
  }
  return distinct;
}

bool applies_to(const Model& model, const std::string& option) {
  return estimator_of(model).has_neighborhood() ||
         std::ranges::count(neighborhood_options, option) == 0;
}

Options with_option(Options options, const std::string& name,
                    const std::optional<std::string>& words) {
  options.erase(name);
  if (words) options.emplace(name, *words);
  return options;
}

std::optional<std::string> words_of(const Options& options, const std::string& name) {
  const auto found = options.find(name);
  return found == options.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::pair<std::string, std::string>> settings_of(const Model& model) {
  std::vector<std::pair<std::string, std::string>> found;
  for (const OptionRow& row : option_table()) {
    const bool is_basic = row.name == "power" || row.name == "smoothing" || row.name == "neighbors";
    if (!(is_basic && applies_to(model, row.name)) && !row.is_set(model)) continue;
    found.emplace_back(row.key.empty() ? row.name : row.key,
                       std::visit(InWords(), row.field.value_in(model)));
  }
  return found;
}

std::vector<std::pair<std::string, std::string>> settings_of(const Stages& stages) {
  std::vector<std::pair<std::string, std::string>> found;
  if (stages.thin > 0) found.emplace_back("thin", spelled(stages.thin));
  if (stages.keep != Keep::all)
    found.emplace_back("keep", stages.keep == Keep::highest ? "highest" : "lowest");
  if (stages.transform != Transform::none)
    found.emplace_back("transform", name_of(stages.transform));
  if (stages.has_covariate()) found.emplace_back("covariate", stages.covariate);
  std::string gradients;
  for (const double each : stages.gradients)
    gradients += message(gradients.empty() ? "" : ",", spelled(each));
  if (!gradients.empty()) found.emplace_back("gradient", gradients);
  if (const auto& clamp = stages.clamp) {
    found.emplace_back("clamp", *clamp == Clamp{}
                                    ? "none"
                                    : spelled(clamp->lowest) + "," + spelled(clamp->highest));
  }
  if (stages.exceed) found.emplace_back("exceed", spelled(*stages.exceed));
  return found;
}

std::string default_words(const OptionRow& row) {
  const OptionValue value = row.field.value_in({});
  return value == OptionValue() ? "none" : std::visit(InWords(), value);
}

std::optional<OptionName> undeclared(const Model& model, const OptionNames& declared,
                                     const OptionNames& more) {
  for (const OptionRow& row : option_table()) {
    const auto listed = std::ranges::count(declared, row.name) + std::ranges::count(more, row.name);
    if (listed == 0 && row.is_set(model)) return OptionName{row.name};
  }
  return std::nullopt;
}

}  // namespace idwgrid
