#include "estimators/lines/along.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/checks.hpp"
#include "model/plane_fit.hpp"

namespace idwgrid::lines {
namespace {

/// Weighted sums about the target. Their cancellation is slight beside the plane's ridge, and they
/// spare the thousands of terms of a line PlaneFit's divisions.
class Moments {
 public:
  void add(Position offset, double value, double weight) {
    const Position weighted = {weight * offset.x, weight * offset.y};
    weight_ += weight;
    value_ += weight * value;
    offset_ = {offset_.x + weighted.x, offset_.y + weighted.y};
    product_ = {product_.x + weighted.x * value, product_.y + weighted.y * value};
    squares_ = {squares_.x + weighted.x * offset.x, squares_.y + weighted.y * offset.y};
    xy_ += weighted.x * offset.y;
  }

  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] double mean() const { return value_ / weight_; }

  [[nodiscard]] double on_plane(double reach, double ridge) const {
    const Position centre = {offset_.x / weight_, offset_.y / weight_};
    PlaneFit plane(centre, squares_.x / weight_ - centre.x * centre.x,
                   xy_ / weight_ - centre.x * centre.y, squares_.y / weight_ - centre.y * centre.y);
    plane.solve(reach, ridge);
    // The mean of value times factor, which is linear in the offset.
    return (mean() - 1) * plane.factor({}) +
           plane.factor({product_.x / weight_, product_.y / weight_});
  }

 private:
  double weight_ = 0;
  double value_ = 0;
  Position offset_;
  Position product_;
  Position squares_;
  double xy_ = 0;
};

double nearest_part(std::span<const Part> parts) {
  double least = HUGE_VAL;
  for (const Part& part : parts) least = std::min(least, part.piece->nearest(part.from, part.to));
  return least;
}

}  // namespace

AlongLines::AlongLines(const PointSet& points, std::size_t band, const Model& model,
                       const Targets& targets, double tolerance)
    : model_(model),
      targets_(targets),
      power_(power_of(model, band)),
      range_(value_range(points, band, model)),
      rounding_(line_rounding(targets)),
      error_(std::clamp(tolerance, finest_tolerance, 1e-3) / 4),
      quadrature_(power_ + 3, error_, range_[1] - range_[0]),
      contours_(model.line_spacing ? edges_of(points, points.bands[band], targets)
                                   : std::vector<Edge>()),
      breaklines_(edges_of(model.breaklines, targets)),
      barriers_(edges_of(model.barriers, targets)) {
  Gatherer gatherer;
  const auto is_free = [&](Position end) {
    std::vector<Piece> touching;
    gatherer.gather(breaklines_, LocalMap(targets.metric(), end), rounding_, no_point, touching);
    return touching.size() <= 1;
  };
  for (const Edge& edge : breaklines_.edges()) {
    is_free_.push_back({is_free(edge.start), is_free(edge.end)});
  }
}

double AlongLines::squared_gap(const Metric& metric, Position target, double squared_reach,
                               std::size_t left_out) const {
  return std::min(contours_.nearest(metric, target, squared_reach, left_out).squared,
                  breaklines_.nearest(metric, target, squared_reach).squared);
}

double AlongLines::Fitter::look(const LocalMap& map, std::size_t left_out, double reach) {
  const AlongLines& all = *lines_;
  if (all.model_.line_spacing) {
    reach = gatherer_.gather_length(all.contours_, map, gathered_length(all.model_), reach,
                                    all.error_ / 8, left_out, contours_);
  }
  walls_.clear();
  gatherer_.gather(all.breaklines_, map, reach, no_point, walls_);
  breaklines_ = walls_.size();
  gatherer_.gather(all.barriers_, map, reach, no_point, walls_);
  view_.look_at(walls_);

  view_.find_visible(contours_, reach, contour_parts_);
  view_.find_visible(std::span(walls_).first(breaklines_), reach, breakline_parts_);
  return reach;
}

std::optional<double> AlongLines::Fitter::value_on_line() const {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  const auto offer = [&](const Piece& piece) {
    const double rounding = lines_->rounding_;
    if (std::abs(piece.across) > rounding || piece.nearest() > rounding * rounding) return;
    const double value = piece.value_at(std::clamp(-piece.first / piece.length, 0.0, 1.0));
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  };
  std::ranges::for_each(std::span(walls_).first(breaklines_), offer);
  if (lines_->model_.smoothing == 0) std::ranges::for_each(contours_, offer);
  if (lowest > highest) return std::nullopt;
  return std::midpoint(lowest, highest);
}

double AlongLines::Fitter::fit(Position target, const LocalMap& map,
                               std::span<const NearPoint> points, double reach) const {
  const AlongLines& all = *lines_;
  const double smoothing = all.model_.smoothing * all.model_.smoothing;
  const double to_contours = nearest_part(contour_parts_);
  const double to_breaklines = nearest_part(breakline_parts_);
  // Relative to the nearest, a weight can't overflow.
  double unit = std::min(to_contours + smoothing, to_breaklines);
  for (const NearPoint& point : points) unit = std::min(unit, point.squared + smoothing);
  const double per_reach = 1 / reach;
  const auto weight_at = [&, half_power = all.power_ / 2](double distance, double ratio) {
    const double taper = std::max(1 - distance * per_reach, 0.0);
    return taper * taper * (half_power == 1 || ratio == 1 ? ratio : std::pow(ratio, half_power));
  };

  Moments sums;
  const double centre = std::midpoint(all.range_[0], all.range_[1]);
  const double half_range = std::max(all.range_[1] - centre, 1e-300);
  const auto add = [&, scale = 1 / half_range](Position offset, double value, double weight) {
    sums.add(offset, (value - centre) * scale, weight);
  };
  const auto add_point = [&](Position on_map, Position offset, const NearPoint& point) {
    const double own = point.squared + smoothing;
    add(offset, point.value,
        point.weight * weight_at(std::sqrt(point.squared), own == unit ? 1 : unit / own) *
            (breaklines_ > 0 ? view_.clearance(on_map, breakline_parts_) : 1));
  };
  for (const NearPoint& point : points) {
    add_point(map.offset(point.at, map.turn(point.at.x)),
              all.targets_.metric().offset(target, point.at, point.squared), point);
  }
  // Seen end on, a breakline fills no angle, so a point stands in for each free end.
  for (const Piece& piece : std::span(walls_).first(breaklines_)) {
    const auto edge = static_cast<std::size_t>(piece.edge - all.breaklines_.edges().data());
    for (std::size_t end = 0; end < 2; ++end) {
      if (!all.is_free_[edge][end]) continue;
      const Position at = end == 0 ? piece.start : piece.end;
      add_point(at, at, {{}, squared_distance({}, at), piece.edge->values[end], 1});
    }
  }

  const bool is_at_edge = std::min(to_contours, to_breaklines) > reach * reach / 2;
  for (const Part& part : breakline_parts_) {
    const Piece& piece = *part.piece;
    all.quadrature_.integrate(part, 0, is_at_edge, [&](double share, double length) {
      const Position at = piece.at(share);
      const double distance = std::sqrt(squared_distance({}, at));
      const double inverse = 1 / distance;
      const double sine = piece.across * inverse;
      add(at, piece.value_at(share),
          sine * sine * length * inverse * weight_at(distance, unit * inverse * inverse));
    });
  }
  const double others = sums.weight();
  for (const Part& part : contour_parts_) {
    const Piece& piece = *part.piece;
    // The taper has a corner at the target, which is too slight to matter this near to it.
    all.quadrature_.integrate(
        part, 1e-14 * smoothing, is_at_edge, [&](double share, double length) {
          const Position at = piece.at(share);
          const double squared = squared_distance({}, at);
          const double distance = std::sqrt(squared);
          const double inverse = 1 / (smoothing == 0 ? distance : std::sqrt(squared + smoothing));
          add(at, piece.value_at(share),
              piece.edge->weight * length * inverse *
                  weight_at(distance, unit * inverse * inverse));
        });
  }
  const double ridge = std::lerp(contour_ridge, plane_ridge, others / sums.weight());
  const double value = all.model_.fit == Fit::plane ? sums.on_plane(reach, ridge) : sums.mean();
  return std::clamp(centre + half_range * value, all.range_[0], all.range_[1]);
}

std::optional<double> AlongLines::Fitter::value(Position target, std::size_t left_out,
                                                std::span<const NearPoint> points, double reach) {
  const AlongLines& all = *lines_;
  const Metric& metric = all.targets_.metric();
  const double on = all.targets_.coincidence_radius();
  if (all.model_.smoothing == 0 && all.power_ > 0 &&
      std::ranges::any_of(points, [&](const NearPoint& point) {
        return metric.squared_on_ground(target, point.at) <= on * on;
      })) {
    return std::nullopt;
  }
  const LocalMap map(metric, target);
  reach = look(map, left_out, reach);
  if (const std::optional<double> on_line = value_on_line()) return on_line;
  if (contour_parts_.empty() && breakline_parts_.empty()) return std::nullopt;
  const double value = fit(target, map, points, reach);
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

}  // namespace idwgrid::lines
