// The files that a job reads.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "io/gdal/output_rules.hpp"
#include "model/options/settings.hpp"

namespace idwgrid {

struct InputFiles {
  /// Replaces each @FILE by the names that it lists and each folder or virtual point cloud by its
  /// files of points, and refuses a file that is named twice.
  explicit InputFiles(const std::vector<std::string>& given, const Options& options);

  /// Protects these, their lists, and every file that an option names.
  [[nodiscard]] OutputRules output_rules(const Settings& settings, const Options& options) const;

  std::vector<std::string> paths;
  std::vector<std::string> lists;
  std::set<std::string> from_folders;
};

}  // namespace idwgrid
