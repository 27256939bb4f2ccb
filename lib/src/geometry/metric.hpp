// Distances between positions in the targets' frame, and bounds on those between boxes.
// kernels/metric.cl is its counterpart.
#pragma once

#include <cmath>

#include "geometry/plane.hpp"
#include "idwgrid/model.hpp"

namespace idwgrid {

class Metric {
 public:
  /// The values are those of the kernels' METRIC.
  enum class Kind { planar, stretched, sphere };

  static constexpr double earth_radius = 6'371'008.8;
  /// Covers the rounding of a longitude or a latitude in any frame.
  static constexpr double degree_rounding = 1e-10;

  /// A linear map whose second row starts with 0: x' = x * dx + shear * dy, y' = y * dy.
  struct Stretch {
    double x = 1;
    double shear = 0;
    double y = 1;
  };

  Metric() = default;
  /// Throws for anisotropy on the sphere, and for a latitude beyond a pole.
  Metric(const Model& model, const PointSet& points);

  /// The same in a frame whose y is 0 at this latitude.
  [[nodiscard]] Metric from_latitude(double north) const;

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_planar() const { return kind_ == Kind::planar; }
  [[nodiscard]] bool is_sphere() const { return kind_ == Kind::sphere; }
  [[nodiscard]] double north() const { return north_; }
  /// Has the lengths of the anisotropy.
  [[nodiscard]] Stretch stretch() const { return stretch_; }
  /// The least that a length on the ground counts for, and how many times as much another may.
  [[nodiscard]] double least_stretch() const { return std::min(1.0, per_ratio_); }
  [[nodiscard]] double elongation() const { return std::max(per_ratio_, 1 / per_ratio_); }

  [[nodiscard]] double squared(Position from, Position to) const {
    return is_planar() ? squared_distance(from, to)
                       : squared(offset_between(from, to), from.y, to.y);
  }
  /// For a caller that knows the offset more exactly than the positions.
  [[nodiscard]] double squared(Position offset, double from_y, double to_y) const;

  /// Anisotropy aside.
  [[nodiscard]] double squared_on_ground(Position from, Position to) const {
    return is_sphere() ? squared(from, to) : squared_distance(from, to);
  }

  /// The degrees that bring the longitude `to` within half a turn of `from`; 0 off the sphere.
  /// Half way round, to within rounding, counts as west.
  [[nodiscard]] double turn(double from, double to) const {
    if (!is_sphere()) return 0;
    const double east = to - from + degree_rounding;
    return east >= 180 ? -360 : east < -180 ? 360 : 0;
  }
  /// Where `to` lies for one who goes there the short way from `from`.
  [[nodiscard]] Position short_way(Position from, Position to) const {
    return {to.x + turn(from.x, to.x), to.y};
  }

  /// East and north, on the ground. On the sphere its length is the distance, and its direction
  /// that on a plane map which is true to scale at `from`.
  [[nodiscard]] Position heading(Position from, Position to) const;
  /// On a flat map about `from` whose lengths are the metric's. `squared` is that of the distance.
  [[nodiscard]] Position offset(Position from, Position to, double squared) const;
  /// Holds a positive multiple of the heading to each position in the box.
  [[nodiscard]] Bounds headings(Position from, const Bounds& box) const;

  /// No squared distance between the boxes is below the gap, or above the span.
  [[nodiscard]] double squared_gap(const Bounds& a, const Bounds& b) const {
    return is_planar() ? idwgrid::squared_gap(a, b) : other_gap(a, b);
  }
  [[nodiscard]] double squared_span(const Bounds& a, const Bounds& b) const;

  /// A plain radius in the frame that holds everything within `distance` of a position in the box.
  [[nodiscard]] double frame_radius(const Bounds& box, double distance) const;

  /// The greatest lengths of the box's lines along x and along y.
  [[nodiscard]] Position sides(const Bounds& box) const;

  /// The radius of a parallel, in the sphere's radii.
  [[nodiscard]] double parallel(double y) const;

 private:
  [[nodiscard]] double other_gap(const Bounds& a, const Bounds& b) const;
  /// The least and the greatest such radius in a box.
  [[nodiscard]] double least_parallel(const Bounds& box) const;
  [[nodiscard]] double greatest_parallel(const Bounds& box) const;

  Kind kind_ = Kind::planar;
  double north_ = 0;
  Position axis_ = {1, 0};
  double per_ratio_ = 1;
  Stretch stretch_;
};

}  // namespace idwgrid
