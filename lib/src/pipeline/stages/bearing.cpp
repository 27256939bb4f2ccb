// Interpolates each direction as the two parts of a unit vector.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/checks.hpp"
#include "model/names.hpp"
#include "pipeline/stages/stage.hpp"

namespace idwgrid {
namespace {

/// In degrees. Where an angle is normal with the deviation s, its unit vectors have a variance of
/// exp(s^2) - 1 times the squared length of their mean. No error is above that of a blind guess.
double error_of_bearing(Position mean, Position errors) {
  const double ratio = squared_distance({}, errors) / squared_distance({}, mean);
  return std::min(std::sqrt(std::log1p(ratio)) * (180 / std::numbers::pi),
                  180 / std::numbers::sqrt3);
}

class BearingStage : public Stage {
 public:
  explicit BearingStage(const StageInputs& job) : job_(job) {}

  void forward(PointSet& points) const override {
    std::vector<Band> sines;
    for (Band& band : std::span(points.bands).first(job_.bands())) {
      Band& sine = sines.emplace_back(band);
      for (std::size_t i = 0; i < points.size(); ++i) {
        if (std::isnan(band.values[i])) continue;
        const Position direction = direction_at(band.values[i]);
        band.values[i] = direction.x;
        sine.values[i] = direction.y;
      }
    }
    insert_parts(points, job_.bands(), std::move(sines));
  }

  void back(Estimates& estimates) const override {
    const double rounding = std::clamp(job_.engine.tolerance, finest_tolerance, 1e-6);
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      const Position mean = {estimates.values[0][i], estimates.values[1][i]};
      const double degrees = bearing_of(mean, rounding);
      const double rounded = estimates.become_floats ? static_cast<float>(degrees) : degrees;
      estimates.values[0][i] = rounded == 360 ? 0 : degrees;
      if (estimates.errors.empty()) continue;
      estimates.errors[0][i] =
          error_of_bearing(mean, {estimates.errors[0][i], estimates.errors[1][i]});
    }
  }

 private:
  const StageInputs& job_;
};

}  // namespace

double bearing_of(Position mean, double error) {
  // Well above what the default tolerance leaves of directions that cancel exactly.
  constexpr double shortest = 1e-4;
  if (!(std::hypot(mean.x, mean.y) > shortest)) return std::nan("");
  if (mean.y <= 0 && -mean.y <= error * mean.x) return 0;
  const double degrees = std::atan2(mean.y, mean.x) * (180 / std::numbers::pi);
  return degrees < 0 ? degrees + 360 : degrees;
}

std::unique_ptr<Stage> bearing_stage(const StageInputs& job) {
  if (job.stages.transform != Transform::bearing) return nullptr;
  const Prose stage = prose("transform"_option, " bearing");
  constexpr const char* circle = "directions go round in a circle";
  if (!job.model.breaklines.empty())
    refuse_together(stage, prose("breaklines"_option), "those are followed as plain heights");
  if (job.stages.has_covariate())
    refuse_together(stage, prose("covariate"_option), "a direction has no gradient");
  if (!job.model.fixed.empty())
    refuse_together(stage, prose("fixed"_option), "it holds a plain number");
  if (job.stages.clamp.value_or(Clamp{}) != Clamp{})
    refuse_together(stage, prose("clamp"_option), circle);
  for (const Statistic statistic : job.model.statistics) {
    if (is_about_values(statistic))
      refuse_together(stage, prose("stats"_option, " ", name_of(statistic)), circle);
  }
  return std::make_unique<BearingStage>(job);
}

}  // namespace idwgrid
