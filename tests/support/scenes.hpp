// Seeded points for tests.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "idwgrid/interpolator.hpp"

namespace idwgrid::test {

/// The same numbers from every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : bits_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits_() >> 11U) * 0x1p-53);
  }
  std::size_t below(std::size_t count) { return bits_() % count; }

  template <typename Value>
  Value pick(std::initializer_list<Value> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 bits_;
};

struct Point {
  double x;
  double y;
  double z;
};

/// One band, named "z".
[[nodiscard]] PointSet points_of(const std::vector<Point>& points);

void add(PointSet& points, const Point& point);

/// Adds points spread evenly over `area`, with values from `low` to `high`.
void scatter(PointSet& points, Random& random, std::size_t count, const Bounds& area,
             double low = 0, double high = 1);

[[nodiscard]] PointSet scattered(Random& random, std::size_t count, const Bounds& area);

/// As surveys are: an even share, tracks, tight clusters, repeats, points on and beside cell
/// centres, and far outliers, in proportions that the seed decides.
[[nodiscard]] PointSet survey(Random& random, std::size_t count, const Grid& grid);

/// Adds a band of random values that lacks about `missing_share` of them.
void add_band(PointSet& points, Random& random, double missing_share = 0);

/// At coordinates where a float resolves half a metre.
[[nodiscard]] Grid utm_grid(std::size_t columns, std::size_t rows, CellSize cell = {0.1, 0.1});

[[nodiscard]] Point cell_centre(const Grid& grid, std::size_t column, std::size_t row);

/// 0, 1, 2...: each point as a place leaves itself out.
[[nodiscard]] std::vector<std::size_t> each_index(std::size_t count);

}  // namespace idwgrid::test
