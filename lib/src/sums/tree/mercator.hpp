// Lets the lattice work on the sphere, at power 2. Its boxes are then equal on Mercator's map,
// where the squared chord between two positions is the product of their parallels' radii and of a
// function of their offset alone. So the transfers take that function, each point is divided by its
// own radius, and each cell's sums by the cell's. That weighs the far points by their chords. The
// weight by the arc differs from it by an amount that is nearly linear in the squared chord, so
// four sums over all the points give the difference at any cell.
#pragma once

#include <optional>
#include <vector>

#include "task/packing.hpp"

namespace idwgrid::tree {

/// Where a y of the targets' frame lies on the lattice: on Mercator's map in degrees of longitude,
/// or off the sphere unchanged.
[[nodiscard]] double on_map(const Metric& metric, double y);
/// The inverse of that.
[[nodiscard]] double off_map(const Metric& metric, double y);

/// The most that a weight is off, as a share of itself, with leaves of this many degrees a side.
/// Nothing where the task doesn't suit the map.
[[nodiscard]] std::optional<double> mercator_error(const Task& task, double leaf_side);

/// The same points on the map, each divided by the radius of its parallel.
class MercatorPoints : public PointList {
 public:
  MercatorPoints(const PointList& points, double unit);

  [[nodiscard]] std::array<Position, 2> position(std::size_t point) const override {
    return {mapped_[point].position, {}};
  }
  void channels(std::size_t point, double* channels) const override;

  /// What the channel's sum by arcs has more than its sum by chords, at this position of the frame.
  [[nodiscard]] double arcs_less_chords(Position target, std::size_t channel) const;

 private:
  struct Mapped {
    Position position;
    double radius;
  };

  const PointList* points_;
  /// Turns the weights on a sphere of radius 1 into those in the arithmetic's unit.
  double scale_;
  /// How steeply the difference grows with the squared chord.
  double slope_;
  BigVector<Mapped> mapped_;
  /// For each channel, its sum, and then its sums times each part of the points' unit vectors.
  std::vector<double> moments_;
};

}  // namespace idwgrid::tree
