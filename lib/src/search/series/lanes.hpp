// The vector loops of a series. Each lane of a vector holds one band.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "task/method.hpp"

namespace idwgrid::series {

/// Bands are summed this many at a time.
inline constexpr std::size_t block_bands = 16;
/// A product takes its targets this many at a time.
inline constexpr std::size_t product_targets = 3;

/// A site near a target.
struct Station {
  double distance = 0;
  /// The weight for the distance alone, over that of the nearest station.
  double weight = 0;
  /// Metric::offset, for a plane.
  Position offset;
  std::uint32_t site = 0;
};

/// The nearest stations that a target sees in its area.
struct Nearby {
  /// In the order in which they are selected. With each come all that tie with it.
  std::vector<Station> stations;
  /// The area holds no others.
  bool is_whole = false;
};

/// Some bands' readings. Each point has `rows` rows with a number for each band, all 0 where it has
/// no value there.
///
/// For a product the rows are weight * value, and the weight. Otherwise a site's first point stands
/// for all of them. Its rows are the mean of weight * value, the number of points, and the mean
/// weight, which is left out where each site is one point of weight 1.
struct Block {
  const double* readings;
  std::size_t rows;
  /// For each band, how many points have a value.
  const double* counts;
};

/// A value that the lanes can't settle comes out as infinity.
enum class Outcome { settled, unsettled, too_few_stations };

/// Each writes `block_bands` values for a target, `stride` apart.
struct Lanes {
  /// Gives each band the first stations that have a value in it.
  Outcome (*select)(const Task&, const Block&, const Nearby&, double* values, std::size_t stride);
  /// For `product_targets` targets, each of which has a row with the weight of every point.
  Outcome (*multiply)(const Task&, const Block&, const double* weights, double* values,
                      std::size_t stride);
};

/// For this processor's vectors.
[[nodiscard]] Lanes best_lanes();

}  // namespace idwgrid::series
