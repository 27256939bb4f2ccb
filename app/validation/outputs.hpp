// The files that `idwgrid validate` makes: residuals and a plot.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/gdal/crs.hpp"
#include "io/gdal/output_rules.hpp"
#include "options/arguments.hpp"
#include "validation/trial.hpp"

namespace idwgrid::app {

class TrialOutputs {
 public:
  /// Refuses whatever it can without the points.
  TrialOutputs(const Arguments& arguments, OutputRules rules);

  /// Both or neither. Returns warnings.
  [[nodiscard]] std::vector<std::string> write(const Trial& trial, const Crs& crs) const;

 private:
  std::optional<std::string> residuals_;
  std::optional<std::string> plot_;
  OutputRules rules_;
};

}  // namespace idwgrid::app
