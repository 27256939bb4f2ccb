#include "model/steps.hpp"

#include "base/strings.hpp"
#include "model/names.hpp"

namespace idwgrid {

std::vector<std::pair<std::string, std::string>> settings_of(const Steps& steps) {
  std::vector<std::pair<std::string, std::string>> found;
  if (steps.thin > 0) found.emplace_back("thin", spelled(steps.thin));
  if (steps.transform != Transform::none) found.emplace_back("transform", name_of(steps.transform));
  if (steps.has_covariate()) found.emplace_back("covariate", steps.covariate);
  std::string gradients;
  for (const double each : steps.gradients)
    gradients += (gradients.empty() ? "" : ",") + spelled(each);
  if (!gradients.empty()) found.emplace_back("gradient", gradients);
  if (const auto& clamp = steps.clamp) {
    found.emplace_back("clamp", *clamp == Clamp{}
                                    ? "none"
                                    : spelled(clamp->lowest) + "," + spelled(clamp->highest));
  }
  return found;
}

}  // namespace idwgrid
