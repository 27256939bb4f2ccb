// From a command's inputs and input options to points, and to the words that describe them.
//
//   const InputFiles files(arguments);
//   files.output_rules(arguments).check(output);
//   Survey survey = files.read(engine.threads);
//   const Model model = model_for(arguments, survey);
#pragma once

#include <string>
#include <vector>

#include "idwgrid/model.hpp"
#include "io/gdal/output_rules.hpp"
#include "io/read/survey.hpp"
#include "options/arguments.hpp"

namespace idwgrid::app {

class InputFiles {
 public:
  /// Replaces each @FILE by the names that it lists, and checks the input options.
  explicit InputFiles(const Arguments& arguments);

  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

  /// Heeds --overwrite, and protects the inputs, their lists and the files that options name, but
  /// for those of --fixed and --mask.
  [[nodiscard]] OutputRules output_rules(const Arguments& arguments) const;

  /// Prints the warnings. `target` is as read_survey takes it.
  [[nodiscard]] Survey read(unsigned threads, const Crs& target = {}) const;

  /// Two lines on the points, their columns and their CRS, then one for each note. The first
  /// argument may have given its points away.
  [[nodiscard]] std::string describe(const Survey& survey, const PointSet& points) const;

 private:
  std::vector<std::string> paths_;
  std::vector<std::string> lists_;
  ReadOptions options_;
};

/// The model options, with lengths in the survey's unit and the defaults for its kind of points,
/// which it notes in the survey's report. It reads the barriers, and leaves `--power auto` to the
/// caller.
[[nodiscard]] Model model_for(const Arguments& arguments, Survey& survey);

[[nodiscard]] bool is_on_sphere(Distance distance, const Crs& crs);

}  // namespace idwgrid::app
