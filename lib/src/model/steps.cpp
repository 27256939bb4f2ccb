#include "model/steps.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/strings.hpp"
#include "model/names.hpp"

namespace idwgrid {

void check(const Steps& steps, const Model& model) {
  const auto refuse = [](const Prose& step, const Prose& other, const char* reason) {
    throw UsageError(prose(step, " doesn't go with ", other, ": ", reason, "\nKeep one of them."));
  };
  if (steps.thin > 0 && model.line_spacing)
    refuse(prose("thin"_option), prose("line-spacing"_option), "it would break up the lines");
  if (steps.has_covariate()) {
    const Prose step = prose("covariate"_option);
    const char* reason = "it is known at points, and not along lines";
    if (!model.fixed.empty()) refuse(step, prose("fixed"_option), reason);
    if (!model.breaklines.empty()) refuse(step, prose("breaklines"_option), reason);
    if (model.line_spacing) refuse(step, prose("line-spacing"_option), reason);
  }
  if (steps.transform == Transform::none) return;

  const Prose step = prose("transform"_option, " ", name_of(steps.transform));
  if (!model.breaklines.empty())
    refuse(step, prose("breaklines"_option), "those are followed as plain heights");
  if (steps.transform == Transform::log) {
    if (std::ranges::any_of(model.fixed, [](const Fixed& fixed) { return fixed.value <= 0; }))
      refuse(step, prose("fixed"_option, " at 0 or less"), "that has no logarithm");
    return;
  }
  if (steps.has_covariate()) refuse(step, prose("covariate"_option), "a direction has no gradient");
  if (!model.fixed.empty()) refuse(step, prose("fixed"_option), "it holds a plain number");
  for (const Statistic statistic : model.statistics) {
    if (statistic < Statistic::min) continue;
    refuse(step, prose("stats"_option, " ", name_of(statistic)), "directions go round in a circle");
  }
}

std::vector<std::pair<std::string, std::string>> settings_of(const Steps& steps) {
  std::vector<std::pair<std::string, std::string>> found;
  if (steps.thin > 0) found.emplace_back("thin", spelled(steps.thin));
  if (steps.transform != Transform::none) found.emplace_back("transform", name_of(steps.transform));
  if (steps.has_covariate()) found.emplace_back("covariate", steps.covariate);
  std::string gradients;
  for (const double each : steps.gradients)
    gradients += (gradients.empty() ? "" : ",") + spelled(each);
  if (!gradients.empty()) found.emplace_back("gradient", gradients);
  return found;
}

}  // namespace idwgrid
