// Whole jobs, from files to files, exactly as the command does them. Link idwgrid::io.
//
//   const idwgrid::Report report = idwgrid::run(
//       idwgrid::Job::grid,
//       {.inputs = {"north.csv", "south.gpkg"},
//        .options = {{"like", "dem.tif"}, {"radius", "500m"}, {"output", "depth.tif"}}});
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/options.hpp"
#include "idwgrid/validation.hpp"

namespace idwgrid {

struct Request {
  /// Files of points, or folders of them. "@FILE" stands for those that the file lists, one a line.
  std::vector<std::string> inputs;
  Options options;

  /// A job with several stages starts again from 0 for each.
  Progress progress;
  /// Is given each warning as soon as it is known, which for most is before the long computing.
  std::function<void(const std::string& warning)> warn;
  /// Called before the job makes its first file. From then on, only stopping it through `progress`
  /// is sure to leave nothing behind.
  std::function<void()> before_writing;
  /// As Engine::note, but once at most.
  std::function<void(const std::string& line)> note;
};

struct ModelScore {
  /// The band's name.
  std::string value;
  Model model;
  Score score;
  /// The size that the points were thinned with; 0 for none.
  double thin = 0;
};

struct Report {
  Plan plan;
  /// From Job::grid.
  std::optional<Grid> grid;
  /// From Job::validate: for each band its models, the best first; and the same as text.
  std::vector<ModelScore> scores;
  std::string table;

  std::vector<std::string> warnings;
  /// What was read, decided and written, in a few lines for people.
  std::string summary;
  /// The same for programs: the object that the command prints with --json, on one line.
  std::string json;
};

/// Throws UsageError, as far as it can before reading the points, and otherwise as read_points,
/// Interpolator and write_raster do. Outputs appear whole or not at all, and never replace an
/// input.
Report run(Job job, const Request& request);

}  // namespace idwgrid
