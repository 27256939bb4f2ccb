// What lines with values mean to every method: which points they join, which points they
// become, and the map that they are measured on.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <numbers>
#include <optional>
#include <vector>

#include "model/targets.hpp"

namespace idwgrid {

/// Heights that should be one may differ by this much, in their own unit, without being a blunder.
inline constexpr double surveyed_height_error = 0.2;

[[nodiscard]] inline bool has_lines(const Model& model) {
  return !model.breaklines.empty() || !model.fixed.empty();
}

/// Throws UsageError for lines that are unusable, or that don't go with the rest of the model.
void check_lines(const Model& model);

struct PointsAndModel {
  PointSet points;
  Model model;
};

/// The same surface, with points in place of the lines that its fit takes as points; nothing where
/// there are none. The given points keep their indices, though vertices lose their values, and the
/// new ones follow.
///
/// Every fit takes the lines of Model::line_spacing in this way. Kriging also takes the fixed lines
/// and the breaklines, as exact points. Their spacing follows from `lag`, which is about that of
/// the readings, and by default the first variogram's. Without either, they stay in the model.
///
/// A TIN gets its lines' vertices as points, and keeps the lines as its edges. The points in flat
/// polygons lose their values, and those polygons stay in the model. So a second call may give
/// a result again, which is the same surface.
[[nodiscard]] std::optional<PointsAndModel> lines_as_points(const PointSet& points,
                                                            const Model& model, double lag = 0);

/// The points that lines_as_points gives for Model::line_spacing and the flat polygons, a batch at
/// a time, for a job that can't hold them all.
void contours_in_batches(PointSet points, const Model& model,
                         const std::function<void(PointSet)>& take);

/// The two points at the ends of each segment of the lines among them.
[[nodiscard]] std::vector<std::array<std::size_t, 2>> joined_points(const PointSet& points);

/// Most of the segments among the points belong to lines that each have one value.
[[nodiscard]] bool are_contours(const PointSet& points);

/// With a line spacing of 0 replaced by a share of the usual gap between the lines.
[[nodiscard]] Model with_line_spacing(Model model, const PointSet& points);

/// The least and the greatest value that the points, and the model's lines, give the band. The
/// first is infinite where they give none.
[[nodiscard]] std::array<double, 2> value_range(const PointSet& points, std::size_t band,
                                                const Model& model);

struct FixedPoint {
  /// In the points' coordinates.
  Position at;
  double value;
};

[[nodiscard]] std::vector<FixedPoint> fixed_points(const Model& model);

/// Those of the fixed shapes and the breaklines, without bands.
[[nodiscard]] PointSet vertices_of(const Model& model);

/// Offsets from one target in the metric's lengths. It is linear, so segments stay straight; on the
/// sphere it is true to scale at the target.
class LocalMap {
 public:
  static constexpr double metres_per_degree = Metric::earth_radius * std::numbers::pi / 180;

  LocalMap(const Metric& metric, Position target)
      : target_(target), is_sphere_(metric.is_sphere()), stretch_(metric.stretch()) {
    if (!is_sphere_) return;
    const double parallel = std::cos((metric.north() + target.y) * std::numbers::pi / 180);
    stretch_ = {metres_per_degree * std::max(parallel, 1e-12), 0, metres_per_degree};
  }

  /// The degrees that bring this longitude within half a turn of the target; 0 off the sphere.
  [[nodiscard]] double turn(double x) const {
    return is_sphere_ ? 360 * std::round((target_.x - x) / 360) : 0;
  }

  [[nodiscard]] Position offset(Position position, double turn) const {
    const double north = position.y - target_.y;
    return {stretch_.x * (position.x + turn - target_.x) + stretch_.shear * north,
            stretch_.y * north};
  }

 private:
  Position target_;
  bool is_sphere_;
  Metric::Stretch stretch_;
};

}  // namespace idwgrid
