#include "model/plane_fit.hpp"

namespace idwgrid {

Taper::Taper(const Model& model, const Selection& selection, double beyond)
    : beyond_(beyond), radius_(std::min(beyond, model.radius.value_or(HUGE_VAL))) {
  if (selection.ellipse() || model.ellipse) {
    const Ellipse area = model.radius ? Ellipse{*model.radius, *model.radius} : *model.ellipse;
    radius_ = std::min(beyond, std::max(area.along, area.across));
    if (selection.ellipse()) {
      ellipse_ = area;
      axis_ = direction_at(area.angle);
    }
  }
  if (std::isfinite(radius_)) tie_ = selection.tie_at(radius_) / radius_;
}

}  // namespace idwgrid
