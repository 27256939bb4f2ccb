// Keeps the results within limits, such as rain from going below 0.
#include <algorithm>
#include <cmath>

#include "model/estimator.hpp"
#include "pipeline/stages/stage.hpp"

namespace idwgrid {
namespace {

/// Positive readings alone don't show a floor: with a covariate, a summit may well be below 0
/// degrees. Several readings of exactly 0 do.
bool has_floor(const StageInputs& job, std::size_t band) {
  const PointSummary& readings = job.readings[band];
  return readings.negatives == 0 && (readings.zeros > 1 || !job.stages.has_covariate());
}

class ClampStage : public Stage {
 public:
  explicit ClampStage(const StageInputs& job) : job_(job) {}

  void back(const Estimates& estimates) const override {
    Clamp range = job_.stages.clamp.value_or(has_floor(job_, estimates.band) ? Clamp{0} : Clamp{});
    if (estimates.become_floats) range = within_floats(range);
    for (double& z : estimates.values) z = std::min(std::max(z, range.lowest), range.highest);
  }

  [[nodiscard]] Prose note() const override {
    if (job_.stages.clamp) return {};
    return prose("no reading is below 0, so the values have a floor at 0; ", "clamp"_option,
                 " none lifts it");
  }

 private:
  /// Rounding a limit to single precision could step outside it.
  static Clamp within_floats(const Clamp& range) {
    const auto lowest = static_cast<float>(std::max(range.lowest, -1e38));
    const auto highest = static_cast<float>(std::min(range.highest, 1e38));
    const Clamp inner = {
        lowest < range.lowest ? std::nextafter(lowest, HUGE_VALF) : range.lowest,
        highest > range.highest ? std::nextafter(highest, -HUGE_VALF) : range.highest};
    return inner.lowest <= inner.highest ? inner : range;
  }

  const StageInputs& job_;
};

}  // namespace

std::unique_ptr<Stage> clamp_stage(const StageInputs& job) {
  const std::optional<Clamp>& given = job.stages.clamp;
  if (given && !(given->lowest <= given->highest))
    throw UsageError(prose("clamp"_option, " takes the lower limit first"));
  bool acts = given && *given != Clamp{};
  // A floor is idle where no value can leave the readings' range. Transforms have their own.
  const bool may_leave_range =
      job.stages.has_covariate() || estimator_of(job.model).range == Estimator::Range::unbounded;
  if (!given && may_leave_range && job.stages.transform == Transform::none) {
    for (std::size_t band = 0; band < job.bands(); ++band) acts = acts || has_floor(job, band);
  }
  return acts ? std::make_unique<ClampStage>(job) : nullptr;
}

}  // namespace idwgrid
