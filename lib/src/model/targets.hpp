// Where values are wanted: the cells of a grid, or scattered places.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "idwgrid/interpolator.hpp"

namespace idwgrid {

inline constexpr std::size_t no_point = std::numeric_limits<std::size_t>::max();

/// A position in the frame of the targets.
struct Position {
  double x = 0;
  double y = 0;

  friend bool operator==(const Position&, const Position&) = default;
  /// By x, then y: the order in which equal distances rank.
  friend bool operator<(const Position& a, const Position& b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
  }
};

inline Position offset_between(Position from, Position to) {
  return {to.x - from.x, to.y - from.y};
}

/// The metric. Every selection of points is defined on exactly this arithmetic.
inline double squared_distance(Position from, Position to) {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  return dx * dx + dy * dy;
}

/// Targets and the frame that distances are measured in. A grid's frame starts at its north-west
/// corner, with y to the north, so its cells have negative y. Places keep their own coordinates,
/// and are addressed as the columns of a single row.
class Targets {
 public:
  explicit Targets(const Grid& grid);
  /// The places' arrays must outlive this object.
  explicit Targets(const Places& places);

  [[nodiscard]] const std::optional<Grid>& grid() const { return grid_; }
  [[nodiscard]] Window whole() const;
  [[nodiscard]] std::size_t size() const { return whole().cells(); }

  [[nodiscard]] Position in_frame(double x, double y) const {
    return {x - origin_.x, y - origin_.y};
  }

  [[nodiscard]] Position position(std::size_t column, std::size_t row) const {
    if (!grid_) return {places_.x[column], places_.y[column]};
    return {(static_cast<double>(column) + 0.5) * grid_->cell().width,
            -(static_cast<double>(row) + 0.5) * grid_->cell().height};
  }

  [[nodiscard]] bool leave_out() const { return !places_.leave_out.empty(); }

  /// The index of the point that this target must not use; no_point for none.
  [[nodiscard]] std::size_t left_out(std::size_t column) const {
    return leave_out() ? places_.leave_out[column] : no_point;
  }

  /// Around all the targets, in the frame.
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  /// A point no farther than this from a target lies on it.
  [[nodiscard]] double contact_radius() const { return contact_radius_; }

 private:
  std::optional<Grid> grid_;
  Places places_;
  Position origin_;
  Bounds bounds_;
  double contact_radius_ = 0;
};

}  // namespace idwgrid
