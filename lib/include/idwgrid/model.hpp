// What is computed. At a location, over the points selected for it:
//
//   w = weight * (d^2 + smoothing^2)^(-power / 2)        value = sum(w * z) / sum(w)
//
// Without smoothing and above power 0, a location that has points on it takes their weighted mean,
// whatever the limits on their number. "On" means within 1e-15 of the largest coordinate of the
// grid or the places.
//
// Points rank by distance, then by x, then by y. Where a limit falls among points at one location,
// they share the places left equally, so the order of the points never decides.
//
// Lengths that differ by no more than the coordinates' rounding are equal: by twice the distance
// that "on" means, plus 2e-15 of the length. So points that near to the distance of the last place
// under a limit tie for it, and a point that near to the boundary of an area or a sector, or to
// `max_gap`, is on it. A tile then equals that part of a larger grid.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace idwgrid {

struct Ellipse {
  /// The radius in the direction of `angle`, and the one across it.
  double along = 0;
  double across = 0;
  /// Degrees counter-clockwise from east.
  double angle = 0;

  bool operator==(const Ellipse&) const = default;
};

struct Anisotropy {
  /// Distances in the direction of `angle` count this many times less. From 0.01 to 100.
  double ratio = 1;
  double angle = 0;

  bool operator==(const Anisotropy&) const = default;
};

/// Straight from each vertex to the next, in the points' coordinates; on the sphere, straight in
/// longitude and latitude and the short way round, as lines of sight are. A ring repeats its first
/// vertex.
struct Line {
  std::vector<double> x;
  std::vector<double> y;
  /// For a breakline, the height at each vertex.
  std::vector<double> z;

  bool operator==(const Line&) const = default;
};

/// Shapes held at one value in every band, such as a shore at depth 0.
struct Fixed {
  /// Together they weigh as one point, where they come nearest to the location, outside the limits
  /// on the number of points. A line of one vertex is an ordinary point.
  std::vector<Line> lines;
  double value = 0;
  /// The lines are the rings of polygons, such as a lake's. The surface has the value all over
  /// them, and the points in them take no part.
  bool is_flat = false;

  bool operator==(const Fixed&) const = default;
};

/// How the readings at two locations differ with the distance d between them. Half of their mean
/// squared difference is in proportion to
///
///   nugget + (k(d) - k(0)) / (k(lag) - k(0)),   where k(d) = (d^2 + smoothing^2)^(exponent / 2)
///
/// There is no sill, since each patch of the map finds its own factor from its readings.
struct Variogram {
  /// From 0.05, which is rough, to 1.96, which is smooth.
  double exponent = 1;
  /// A length. Anything under a thousandth of `lag` counts as that.
  double smoothing = 0;
  /// The variance of a reading's own error. A reading with twice the usual weight has half of it.
  double nugget = 0;
  /// A length above 0. When it is fitted, it is about the points' spacing.
  double lag = 1;
  /// Model::anisotropy overrides it. On the sphere there is none.
  Anisotropy anisotropy;
  /// In the values' unit, or 0 for none. Where the root of that half square at one lag passes it,
  /// the ground is rougher than the variogram was fitted for, and the readings are followed
  /// closely.
  double limit = 0;

  bool operator==(const Variogram&) const = default;
};

/// All but the error are about the points selected for a location, each counting by its share of a
/// place.
enum class Statistic {
  count,
  /// The least distance.
  nearest,
  mean_distance,
  /// Of their values.
  min,
  max,
  /// Divided by the count, not by one less.
  stddev,
  /// The standard error of the value, against a new reading there. For a fit other than kriging,
  /// its square is the kriging variance plus the squared difference from the kriged value.
  error,
};

enum class Distance {
  /// On the sphere for geographic points, and otherwise planar.
  automatic,
  planar,
  /// Great circles on a sphere of 6,371,008.8 m. Longitudes may be written in any turn, and a
  /// point within a micrometre of a location is on it.
  sphere,
};

enum class Fit {
  /// The weighted mean.
  mean,
  /// The value of a plane fitted to the selected points, under weights that taper to 0 at the first
  /// point beyond the limit and at the edge of the area. It keeps slopes, and stays within
  /// [zmin, zmax]. It suits about 16 `neighbors`, and takes no sectors. Of the two bounds of
  /// Engine::tolerance, it promises the first.
  plane,
  /// Ordinary kriging in overlapping patches. It has no neighbourhood to set, so it takes no power,
  /// smoothing, limits, areas, sectors or barriers, and of the statistics only `nearest` and
  /// `error`. Its values may leave [zmin, zmax]. It promises the first bound of Engine::tolerance.
  kriging,
  /// Planes over the constrained Delaunay triangulation of the points, the breaklines and the fixed
  /// lines. There is no value outside their hull. Points at one location count as their weighted
  /// mean. It takes the same options as kriging, and promises the same bound.
  tin,
};

/// Lengths are in the units of the coordinates, or in metres on the sphere.
struct Model {
  /// Any finite power from 0 up. Power 0 gives the plain mean.
  double power = 2;
  double smoothing = 0;
  /// Keeps this many of the nearest points; 0 keeps all.
  std::size_t neighbors = 0;
  /// Keeps the points in this area, its boundary included. At most one of the two is set.
  std::optional<double> radius;
  std::optional<Ellipse> ellipse;
  /// A location with fewer selected points has no value.
  std::size_t min_points = 1;
  /// From 2 to 64 equal sectors, counter-clockwise from east; 0 for none. A point on a boundary
  /// belongs to the sector east of it, or north of it where the boundary runs east and west.
  std::size_t sectors = 0;
  /// Keeps this many of the nearest points in each sector, before `neighbors` applies. Default:
  /// `neighbors` divided among the sectors, rounded up.
  std::size_t per_sector = 0;
  /// A location farther than this from every point has no value and no statistics.
  std::optional<double> max_gap;
  /// More bands after those of the values: these statistics for the first band, then for the next.
  /// A location that lacks a value for too few points still has them.
  std::vector<Statistic> statistics;
  Distance distance = Distance::automatic;
  /// Changes the distances that weigh and rank points, and that statistics report. Areas, sectors
  /// and `max_gap` stay as they are on the ground. Not on the sphere.
  std::optional<Anisotropy> anisotropy;
  /// A location uses only the points that it sees: those whose straight line to it neither crosses
  /// a barrier nor touches one of its vertices. A point or a location that lies on a barrier is
  /// seen from both sides. Limits count the points seen; `max_gap` counts all.
  std::vector<Line> barriers;
  /// Empty, or a power for each band, in place of `power`.
  std::vector<double> band_powers;
  Fit fit = Fit::mean;

  // No value depends on how a line is cut into parts, nor, outside a TIN, on how densely it is
  // drawn. `max_gap` counts lines, and `min_points` and the statistics count only the points that a
  // fit makes of them. Engine::tolerance promises its first bound, with their values in the range.
  std::vector<Fixed> fixed;
  /// The surface follows their heights. They are edges of a TIN, and exact points for kriging. With
  /// Fit::plane they mean Fit::tin. They need a single band.
  std::vector<Line> breaklines;
  /// Turns PointSet::lines into points about this far apart along their length, in place of their
  /// vertices; 0 chooses it from the usual gap between the lines. Best with Fit::kriging.
  std::optional<double> line_spacing;
  /// For kriging and for Statistic::error: one for all bands, or one for each. Default: those that
  /// fit_variograms gives.
  std::vector<Variogram> variograms;

  bool operator==(const Model&) const = default;
};

}  // namespace idwgrid
