// The stages of one job, in their order. The chain holds no points, so the same one serves a job in
// memory, each batch of a job on disk, and each worker of a cluster.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/cell_source.hpp"
#include "model/options/settings.hpp"
#include "pipeline/stages/stage.hpp"

namespace idwgrid {

/// Throws UsageError, which names both options, where a stage doesn't go with another option.
void check_stages(const Settings& settings);

/// The readings as a chain with a covariate takes them: each band is followed, in a second set of
/// bands, by the covariate. A point without one loses its values.
[[nodiscard]] PointSet with_covariate(PointSet points, std::span<const double> covariate);

class StageChain {
 public:
  /// Throws UsageError as check_stages does, and InputError for readings that a stage can't take.
  explicit StageChain(StageInputs inputs);

  [[nodiscard]] const StageInputs& inputs() const { return *inputs_; }
  /// There is no stage, so the engine's values are the results.
  [[nodiscard]] bool is_empty() const { return !merging_ && stages_.empty(); }
  [[nodiscard]] bool changes_results() const { return !stages_.empty(); }
  /// What is interpolated differs from the merged readings.
  [[nodiscard]] bool changes_points() const { return changes_points_; }
  /// The results have the same bands as the parts, and can take their place in any precision.
  [[nodiscard]] bool keeps_bands() const { return keeps_bands_; }
  /// Some stage has yet to be fitted.
  [[nodiscard]] bool is_open() const;
  [[nodiscard]] std::vector<Prose> notes() const;

  /// The stage that makes one point of each group, which comes first; or null.
  [[nodiscard]] const Stage* merging() const { return merging_.get(); }
  [[nodiscard]] PointSet merged(PointSet readings) const;
  /// The parts of any of the merged readings. Statistics about values are in the readings' own
  /// unit, so where the model has any, the readings are the last set of parts.
  [[nodiscard]] PointSet parts_of(PointSet merged) const;
  /// The readings' `model`, for that many parts.
  [[nodiscard]] Model model_of_parts(Model model, std::size_t parts) const;

  /// Turns what the engine gave for the parts, at `count` targets, into the readings' values, their
  /// statistics and the chances of exceeding. Where `results` has room for the values alone, the
  /// parts have no statistics. `covariate` has an entry for each target, or such a set for each
  /// band.
  void back(CellSpan parts, std::size_t count, std::span<const double> covariate, CellSpan results,
            ValuesFor use = ValuesFor::results) const;

  /// The chain with its open stages fitted. See Stage::fit.
  [[nodiscard]] StageChain fitted(const PointSet& parts, std::span<double> predicted) const;
  [[nodiscard]] StageChain with(const Model& model) const;
  /// For gradients that an earlier fit found. The chain checks its results as that fit's own does.
  [[nodiscard]] StageChain with_gradients_checked() const;

 private:
  [[nodiscard]] bool keeps_readings() const;

  std::shared_ptr<const StageInputs> inputs_;
  std::shared_ptr<const Stage> merging_;
  std::vector<std::shared_ptr<const Stage>> stages_;
  bool changes_points_ = false;
  bool keeps_bands_ = true;
};

}  // namespace idwgrid
