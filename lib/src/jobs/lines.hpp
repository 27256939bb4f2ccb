// The lines that a job's options name.
#pragma once

#include "jobs/run.hpp"

namespace idwgrid {

/// Reads the barriers, the fixed shapes and the breaklines into the model of each of the run's
/// choices, and settles the spacing of the lines among its points. Call it once those are read.
void read_lines(JobRun& run);

}  // namespace idwgrid
