// Refuses results that a fitted gradient has carried far beyond the readings. A few stations at
// nearly one height can give any gradient, and a mountain then magnifies it.
//
// It sees the values after the transforms, since rain makes a dry cell 0 whatever the gradient, and
// before the clamp, which would hide the fault.
#include <algorithm>
#include <cmath>

#include "pipeline/stages/stage.hpp"

namespace idwgrid {
namespace {

/// The readings' range, with ten times its width on each side.
Clamp believable_around(double lowest, double highest) {
  return {lowest - 10 * (highest - lowest), highest + 10 * (highest - lowest)};
}

class GradientCheck : public Stage {
 public:
  explicit GradientCheck(const StageInputs& job) : job_(job) {}

  void back(Estimates& estimates) const override {
    const PointSummary& all = job_.readings[estimates.band];
    if (estimates.use == ValuesFor::scores || !(all.lowest < all.highest)) return;
    const double gradient = job_.stages.gradients[estimates.band];
    Clamp limits = believable_around(all.lowest, all.highest);
    if (job_.stages.transform == Transform::log) {
      limits = believable_around(std::log(all.lowest), std::log(all.highest));
      limits = {std::exp(limits.lowest), std::exp(limits.highest)};
    }
    const auto is_wild = [&](double z) { return z < limits.lowest || z > limits.highest; };
    if (gradient == 0 || std::ranges::none_of(estimates.values[0], is_wild)) return;
    throw InputError(prose(
        "the gradient of ", gradient, " that was fitted to ", shown(job_.names[estimates.band]),
        " gives values beyond the readings by over ten times their range, which is from ",
        all.lowest, " to ", all.highest,
        "\nThe covariate differs too little among these points to fit one. Give it with ",
        "gradient"_option,
        ", such as -0.0065 for the air's temperature in degrees Celsius, with heights in metres."));
  }

 private:
  const StageInputs& job_;
};

}  // namespace

std::unique_ptr<Stage> gradient_check_stage(const StageInputs& job) {
  return job.has_fitted_gradients ? std::make_unique<GradientCheck>(job) : nullptr;
}

}  // namespace idwgrid
