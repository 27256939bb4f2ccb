// Reads only those clouds of a folder, and those nodes of a COPC file, that can affect a grid.
#pragma once

#include <optional>

#include "jobs/run.hpp"

namespace idwgrid {

/// `like` is the grid, where a template gives it. Sets JobRun::unread_range.
void read_nearby(JobRun& run, const Crs& target, const std::optional<Grid>& like);

/// A plane is clamped to the range of all the points, so a cell at an end of the range of those
/// that were read may depend on any of the others.
struct NeedsEveryInput : std::exception {};

/// Throws NeedsEveryInput for such a cell among the pipeline's `cells`.
[[nodiscard]] CellSource watching_range(const JobRun& run, const Pipeline& pipeline,
                                        const CellSource& cells);

}  // namespace idwgrid
