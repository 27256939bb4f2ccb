// What `validate` makes of a trial: its report, a file of residuals and a plot.
#pragma once

#include "jobs/series.hpp"
#include "pipeline/validation/trial.hpp"

namespace idwgrid {

/// A table and the worst points for each band, or for each value of a series.
[[nodiscard]] std::string trial_as_text(const Trial& trial, const Series& series);
[[nodiscard]] Json trial_as_json(const Trial& trial, const Series& series);

/// Those that the settings ask for: both or neither.
void write_trial(const Trial& trial, JobRun& run);

}  // namespace idwgrid
