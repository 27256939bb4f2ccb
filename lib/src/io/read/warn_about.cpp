#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <utility>

#include "io/read/values.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

constexpr std::array usual_sentinels{-999999.0, -99999.0, -32768.0, -32767.0, -9999.99, -9999.9,
                                     -9999.0,   -999.99,  -999.9,   -999.25,  -999.0,   -99.99,
                                     -99.9,     -99.0,    999.0,    999.9,    9999.0,   9999.9,
                                     32767.0,   65535.0,  99999.0,  999999.0};

/// Such as Surfer's 1.70141e38, or the largest float.
constexpr double least_huge_sentinel = 1e30;

/// Of the values that pass a test. `low` is above `high` where there are none.
struct ValueSpan {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  template <typename Test>
  ValueSpan(const std::vector<double>& values, Test test) {
    for (const double value : values) {
      if (!test(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
};

/// The usual sentinel that `value` was before it was rescaled, or 0.
double sentinel_behind(double value, const ReadOptions& options) {
  for (const double sentinel : usual_sentinels) {
    if (value == rescaled(sentinel, options)) return sentinel;
    if (value == rescaled(static_cast<float>(sentinel), options)) return sentinel;
  }
  const double original = (value - options.value_offset) / options.value_scale;
  return std::abs(original) >= least_huge_sentinel ? original : 0;
}

/// A depth of -999 may be real, so a sentinel must also stand well clear of the other values.
void warn_of_values(const PointSet& points, const ReadOptions& options,
                    std::vector<Prose>& warnings) {
  std::vector<double> reported;
  for (const Band& band : points.bands) {
    const ValueSpan all(band.values, [](double) { return true; });
    if (all.low > all.high) {
      warnings.push_back(prose(shown(band.name), " has no values, so its band is empty"));
      continue;
    }
    for (const double end : {all.low, all.high}) {
      const double sentinel = sentinel_behind(end, options);
      if (sentinel == 0 || std::ranges::find(reported, sentinel) != reported.end()) continue;
      const ValueSpan rest(band.values,
                           [&](double value) { return sentinel_behind(value, options) == 0; });
      const double gap = std::max(rest.low - end, end - rest.high);
      if (gap <= (rest.high - rest.low) / 4) continue;
      reported.push_back(sentinel);
      warnings.push_back(
          prose(shown(band.name), " holds ", sentinel, " at ", std::ranges::count(band.values, end),
                " of ", points.size(), " points, and it is averaged in like any value\n",
                "If it stands for a missing value, pass ", "missing"_option, "=", sentinel, "."));
    }
  }
}

/// Up to `count` indices below `size`, spread by the golden ratio, which no period of rows follows.
std::vector<std::size_t> spread_indices(std::size_t size, std::size_t count) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < std::min(size, count); ++i) {
    const double share = std::fmod(static_cast<double>(i) * 0.6180339887498949, 1.0);
    indices.push_back(size <= count ? i
                                    : static_cast<std::size_t>(share * static_cast<double>(size)));
  }
  return indices;
}

/// A stray lies far outside the box that holds the middle 80% of the points on each axis.
void warn_of_strays(const PointSet& points, std::vector<Prose>& warnings) {
  constexpr double boxes_away = 20;
  if (points.size() < 10) return;
  const std::vector<std::size_t> sample = spread_indices(points.size(), 1000);
  const auto middle = [&](const std::vector<double>& axis) {
    std::vector<double> sorted;
    for (const std::size_t i : sample) sorted.push_back(axis[i]);
    std::ranges::sort(sorted);
    return std::pair(sorted[sorted.size() / 10], sorted[sorted.size() - 1 - sorted.size() / 10]);
  };
  const auto [west, east] = middle(points.x);
  const auto [south, north] = middle(points.y);
  const double reach = boxes_away * std::max(east - west, north - south);
  if (reach == 0) return;

  const double x = (west + east) / 2;
  const double y = (south + north) / 2;
  std::size_t strays = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    double across = std::abs(points.x[i] - x);
    if (across > reach && points.geographic) across = std::abs(std::remainder(across, 360));
    if (across <= reach && std::abs(points.y[i] - y) <= reach) continue;
    if (strays++ == 0) first = i;
  }
  if (strays == 0) return;
  warnings.push_back(prose(strays, strays == 1 ? " point lies" : " points lie",
                           " far from the rest, ", strays == 1 ? "at (" : "such as (",
                           points.x[first], ", ", points.y[first], "), while most are near (", x,
                           ", ", y, ")\nThe default extent covers them all. Leave strays out with ",
                           "where"_option, ", or give ", "extent"_option, "."));
}

/// Looks for the locations of a sample among all the points.
void warn_of_repeats(const PointSet& points, std::vector<Prose>& warnings) {
  if (points.size() < 4) return;
  constexpr unsigned slot_bits = 15;
  const auto slot = [&](std::size_t i) {
    const auto bits = std::bit_cast<std::uint64_t>(points.x[i] + 0.0) ^
                      std::rotl(std::bit_cast<std::uint64_t>(points.y[i] + 0.0), 29);
    return (bits * 0x9E3779B97F4A7C15U) >> (64U - slot_bits);
  };
  const std::vector<std::size_t> sample = spread_indices(points.size(), 128);
  std::vector<char> may_be_sampled(std::size_t{1} << slot_bits);
  std::map<std::pair<double, double>, std::size_t> counts;
  for (const std::size_t i : sample) {
    may_be_sampled[slot(i)] = 1;
    counts[{points.x[i], points.y[i]}] = 0;
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (may_be_sampled[slot(i)] == 0) continue;
    const auto found = counts.find({points.x[i], points.y[i]});
    if (found != counts.end()) ++found->second;
  }
  const auto repeats = [](const auto& location) { return location.second > 1; };
  if (2 * std::ranges::count_if(counts, repeats) <= std::ssize(counts)) return;
  const auto& [location, count] = *std::ranges::find_if(counts, repeats);
  warnings.push_back(prose(
      "most locations repeat, such as (", location.first, ", ", location.second, ") with ", count,
      " points, and their values are averaged together\n"
      "For a band for each date pass ",
      "band-by"_option, " COL; to merge repeats pass ", "duplicates"_option, "."));
}

}  // namespace

void warn_about(const PointSet& points, const ReadOptions& options, std::vector<Prose>& warnings) {
  warn_of_values(points, options, warnings);
  warn_of_strays(points, warnings);
  if (options.duplicates == Duplicates::keep) warn_of_repeats(points, warnings);
}

}  // namespace idwgrid
