// What a run of `grid` decided and did, for people and for programs.
#pragma once

#include <cpl_json.h>

#include <string>

#include "inputs.hpp"
#include "jobs/write_raster.hpp"

namespace idwgrid::app {

struct Summary {
  const InputFiles& inputs;
  const std::string& output;
  const Interpolator& surface;
  const Grid& grid;
  /// Its points have moved into `surface`.
  const Survey& survey;
  const TimedReport& written;
  double read_seconds;
  double total_seconds;
};

/// By stage. Every command reports them under "seconds".
struct Seconds {
  double read = 0;
  double compute = 0;
  double write = 0;
  double total = 0;
};

[[nodiscard]] CPLJSONObject as_json(const Seconds& seconds);

/// A few lines.
[[nodiscard]] std::string as_text(const Summary& run);

/// One object on one line.
[[nodiscard]] std::string as_json(const Summary& run);

}  // namespace idwgrid::app
