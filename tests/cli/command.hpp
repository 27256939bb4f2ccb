// Runs the command as a user would.
#pragma once

#include <cpl_json.h>

#include <string>
#include <vector>

#include "harness/process.hpp"
#include "harness/raster_file.hpp"
#include "harness/scratch.hpp"

namespace idwgrid::test {

/// Splits at spaces.
[[nodiscard]] Words words(const std::string& line);

/// The same, with the folder for a ./ that starts a word or follows its @.
[[nodiscard]] Words words_in(const Scratch& folder, const std::string& line);

/// The options that force each method onto each kind of device that it runs on.
[[nodiscard]] std::vector<std::string> every_engine();

/// The same for models that select points.
[[nodiscard]] std::vector<std::string> selecting_engines();

/// `idwgrid grid points.csv -o out.tif`, in a folder of its own.
class GridJob {
 public:
  explicit GridJob(const std::string& table) : input_(folder_.write("points.csv", table)) {}

  [[nodiscard]] const Scratch& folder() const { return folder_; }
  [[nodiscard]] std::string output() const { return folder_ / "out.tif"; }
  [[nodiscard]] Words command(const std::string& options) const;
  [[nodiscard]] Outcome run(const std::string& options, const Setting& setting = {}) const;

  /// Requires success.
  [[nodiscard]] RasterFile raster(const std::string& options) const;

  [[nodiscard]] bool left_nothing() const { return folder_.names() == Words{"points.csv"}; }

 private:
  Scratch folder_;
  std::string input_;
};

/// Requires success, and JSON on standard output.
[[nodiscard]] CPLJSONObject summary(const Outcome& outcome);

/// Checks that the one cell is `expected`, to the default tolerance of `range`.
void check_cell(const std::string& table, const std::string& options, double expected,
                double range);

/// Checks that the command exits with `status`, mentions `cause` and leaves nothing.
void check_refusal(const std::string& table, const std::string& options, int status,
                   const std::string& cause);

/// The options for one cell centred on (0, 0).
inline const std::string one_cell = " --extent=-0.5,-0.5,0.5,0.5 --cell 1";

/// A table of `count` points within (0, 0) to (1000, 1000).
[[nodiscard]] std::string scattered_table(int count);

}  // namespace idwgrid::test
