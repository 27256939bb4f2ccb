// Interpolates whether it rained apart from how much. A plain mean of wet and dry gauges would
// spread a drizzle over the whole map.
//
// The first set of parts has the wet gauges' amounts alone. The second is 1 at a wet gauge and 0 at
// a dry one, so it comes back as the wet gauges' share of the weight.
#include <algorithm>
#include <cmath>

#include "model/checks.hpp"
#include "pipeline/stages/stage.hpp"

namespace idwgrid {
namespace {

class RainStage : public Stage {
 public:
  explicit RainStage(const StageInputs& job)
      : job_(job), has_limits_(job.model.min_points > 1 || job.model.max_gap) {}

  void forward(PointSet& points) const override {
    const std::span amounts = std::span(points.bands).first(job_.bands());
    std::vector<Band> added(amounts.begin(), amounts.end());
    for (Band& wet : added) {
      for (double& z : wet.values) z = z > 0 ? 1 : z * 0;
    }
    if (has_limits_) added.insert(added.end(), amounts.begin(), amounts.end());
    for (Band& band : amounts) {
      for (double& z : band.values) z = z > 0 ? z : std::nan("");
    }
    insert_parts(points, job_.bands(), std::move(added));
  }

  void back(const Estimates& estimates) const override {
    // Exactly half is wet, whichever way the share was rounded.
    const double half = 0.5 - std::clamp(job_.engine.tolerance, finest_tolerance, 1e-5);
    for (std::size_t i = 0; i < estimates.values.size(); ++i) {
      double& amount = estimates.values[i];
      const double share = estimates.part(1, i);
      const bool lacks_covariate =
          !estimates.covariate.empty() && std::isnan(estimates.covariate[i]);
      if (std::isnan(share) || lacks_covariate) {
        amount = std::nan("");
      } else if (share < half) {
        amount = 0;
      } else if (std::isnan(amount) && has_limits_) {
        amount = estimates.part(2, i) / share;
      }
      amount = std::max(amount, 0.0);
    }
  }

 private:
  const StageInputs& job_;
  /// All the gauges together may meet a limit that the wet ones alone don't. A third set of parts
  /// then has the plain readings, whose mean over the wet share is the mean of the wet gauges.
  bool has_limits_;
};

}  // namespace

std::unique_ptr<Stage> rain_stage(const StageInputs& job) {
  if (job.stages.transform != Transform::rain) return nullptr;
  const Prose stage = prose("transform"_option, " rain");
  if (!job.model.breaklines.empty())
    refuse_together(stage, prose("breaklines"_option), "those are followed as plain heights");
  if (!job.model.fixed.empty())
    refuse_together(stage, prose("fixed"_option), "a line is no gauge that could be wet or dry");
  for (std::size_t band = 0; band < job.bands(); ++band) {
    const PointSummary& all = job.readings[band];
    if (all.negatives == 0) continue;
    throw InputError(prose(stage, " takes no negative value, and ", shown(job.names[band]), " is ",
                           all.lowest, " at (", all.lowest_at.x, ", ", all.lowest_at.y,
                           ")\nIf that stands for no reading, pass ", "missing"_option, "=",
                           spelled(all.lowest), "."));
  }
  return std::make_unique<RainStage>(job);
}

}  // namespace idwgrid
