// Fits what a job leaves open by cross-validation: the power, and whatever its stages fit.
#pragma once

#include <optional>
#include <span>

#include "idwgrid/validation.hpp"
#include "pipeline/stage_chain.hpp"

namespace idwgrid {

/// Asks for the power with the least error in the readings' own unit.
struct PowerFit {
  /// One power for all the bands, and not one for each.
  bool pooled = false;
  LeaveOut leave_out = LeaveOut::tracks;
};

/// Of merged readings, the ones to fit on: all of a band's up to 100,000, or fewer among many
/// bands. Beyond that they are those in a few dozen squares, which keep the points' own spacing.
/// `bands` summarise all the merged readings, without the covariate.
///
/// The sample of a whole is the sample of its parts' samples, joined. So it is the same in memory,
/// in batches and on a cluster, whatever the order of the rows.
[[nodiscard]] PointSet fitting_sample(PointSet merged, std::span<const PointSummary> bands);

/// The chain with its open stages fitted, and with the `power` where that is asked for. The open
/// stages are fitted anew for each power that is tried.
[[nodiscard]] StageChain fitted(const StageChain& open, const PointSet& sample,
                                const std::optional<PowerFit>& power, const Progress& progress);

}  // namespace idwgrid
