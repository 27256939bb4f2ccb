// What `validate` makes of a trial: its report, a file of residuals and a plot.
#pragma once

#include "analysis/trial.hpp"
#include "jobs/run.hpp"

namespace idwgrid {

/// A table for each band, and its worst points.
[[nodiscard]] std::string trial_as_text(const Trial& trial);
[[nodiscard]] Json trial_as_json(const Trial& trial);

/// Those that the settings ask for: both or neither.
void write_trial(const Trial& trial, JobRun& run);

}  // namespace idwgrid
