// The files that a job reads.
#pragma once

#include <string>
#include <vector>

#include "io/gdal/output_rules.hpp"
#include "model/options/settings.hpp"

namespace idwgrid {

struct InputFiles {
  /// Replaces each @FILE by the names that it lists, and refuses a file that is named twice.
  explicit InputFiles(const std::vector<std::string>& given);

  /// Protects these, their lists, and every file that an option names.
  [[nodiscard]] OutputRules output_rules(const Settings& settings, const Options& options) const;

  std::vector<std::string> paths;
  std::vector<std::string> lists;
};

}  // namespace idwgrid
