#include "model/selection.hpp"

#include <algorithm>
#include <cmath>

#include "model/checks.hpp"
#include "model/estimator.hpp"
#include "model/plane_fit.hpp"
#include "model/sight.hpp"

namespace idwgrid {

Selection::Selection(const Model& model, double rounding)
    : has_barriers_(!model.barriers.empty()),
      rounding_(rounding),
      stretch_(model.anisotropy ? std::max(1.0, 1 / model.anisotropy->ratio) : 1) {
  if (model.sectors > 0) {
    const std::size_t shared = (model.neighbors - 1) / model.sectors + 1;
    per_sector_ = std::min(model.per_sector > 0 ? model.per_sector : shared, max_points);
    limit_ = per_sector_ * model.sectors;
    for (std::size_t i = 1; i < model.sectors; ++i) {
      rays_.push_back(
          direction_at(360 * static_cast<double>(i) / static_cast<double>(model.sectors)));
    }
  }
  if (model.radius || model.ellipse) {
    Ellipse area = model.radius ? Ellipse{*model.radius, *model.radius} : *model.ellipse;
    area.along += rounding_at(area.along);
    area.across += rounding_at(area.across);
    const double ratio = model.anisotropy ? model.anisotropy->ratio : 1;
    const double reach = std::max(area.along, area.across) / std::min(ratio, 1.0);
    squared_reach_ = reach * reach;
    if (area.along != area.across || ratio != 1) {
      ellipse_ = area;
      axis_ = direction_at(area.angle);
      squared_reach_ *= 1 + 1e-12;
    }
  }
  if (model.neighbors > 0) {
    limit_ = std::min({limit_, model.neighbors, max_points}) + estimator_of(model).points_beyond;
  }
}

Selection Selection::counted(const Model& model, double rounding) {
  Selection selection(model, rounding);
  if (model.neighbors > 0) selection.limit_ -= estimator_of(model).points_beyond;
  return selection;
}

Selection Selection::with_limit(std::size_t limit) const {
  Selection selection = *this;
  selection.limit_ = limit;
  return selection;
}

bool Selection::in_ellipse(Position offset) const {
  const double first = ellipse_->along * ellipse_->along;
  if (ellipse_->along == ellipse_->across) return squared_distance({}, offset) <= first;
  const double along = axis_.x * offset.x + axis_.y * offset.y;
  const double across = cross(axis_, offset);
  const double second = ellipse_->across * ellipse_->across;
  return second * along * along + first * across * across <= first * second;
}

std::size_t Selection::sector_of(Position offset) const {
  const double slack = rounding_at(std::abs(offset.x) + std::abs(offset.y));
  std::size_t sector = 0;
  for (std::size_t i = 1; i < rays_.size(); ++i) {
    const double side = cross(rays_[i], offset);
    const bool is_northern = rays_[i].y > 0;
    const bool is_past =
        offset.y >= -slack ? is_northern && side > slack : rays_[i].y >= 0 || side >= -slack;
    sector += is_past ? 1 : 0;
  }
  return sector;
}

bool Selection::may_meet(std::size_t sector, const Bounds& offsets) const {
  const auto max_side = [&](Position ray) {
    return cross(
        ray, {ray.y > 0 ? offsets.west : offsets.east, ray.x > 0 ? offsets.north : offsets.south});
  };
  const Position end = rays_[(sector + 1) % rays_.size()];
  const double slack = 2 * rounding_at(std::max(-offsets.west, offsets.east) +
                                       std::max(-offsets.south, offsets.north));
  if (max_side(rays_[sector]) >= -slack && max_side({-end.x, -end.y}) >= -slack) return true;
  // Close to the target, an offset is within rounding of several boundaries.
  const double close = static_cast<double>(rays_.size()) * slack;
  return squared_gap({}, offsets) <= close * close;
}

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
