#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <utility>

#include "base/compiler.hpp"
#include "io/read/strays.hpp"
#include "io/read/values.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Beside those that are all nines or all eights: the logs' null, and the ends of integer types.
constexpr std::array other_sentinels{-999.25,      -9999.25,    -32768.0,      -32767.0,
                                     32767.0,      65535.0,     -2147483648.0, -2147483647.0,
                                     2147483647.0, 4294967295.0};

/// Such as Surfer's 1.70141e38, or the largest float.
constexpr double least_huge_sentinel = 1e30;

struct Sentinel {
  /// As the file has it.
  double written = 0;
  /// The more it has, the less likely it is to be measured by chance.
  std::size_t digits = 0;
};

/// The sentinel that `value` was before it was rescaled, in double or in single precision.
std::optional<Sentinel> sentinel_behind(double value, const ReadOptions& options) {
  const double original = (value - options.value_offset) / options.value_scale;
  for (const int precision : {6, 14}) {
    std::array<char, 32> text{};
    char* end = std::to_chars(text.data(), text.data() + text.size(), original,
                              std::chars_format::scientific, precision)
                    .ptr;
    double written = 0;
    number_from_chars(text.data(), end, written);
    const bool fits_float = std::abs(written) <= std::numeric_limits<float>::max();
    if (value != rescaled(written, options) &&
        !(fits_float && value == rescaled(static_cast<float>(written), options)))
      continue;
    if (std::abs(written) >= least_huge_sentinel ||
        std::ranges::count(other_sentinels, written) > 0)
      return Sentinel{written, 5};
    std::string digits(text.data(), std::find(text.data(), end, 'e'));
    std::erase_if(digits, [](char c) { return c == '-' || c == '.'; });
    digits.erase(digits.find_last_not_of('0') + 1);
    const bool repeats = digits.find_first_not_of('9') == std::string::npos ||
                         digits.find_first_not_of('8') == std::string::npos;
    const bool is_usual = digits.size() > 2
                              ? std::abs(written) > 8
                              : written == -9 || written == -9.9 || std::abs(written) == 88 ||
                                    std::abs(written) == 99;
    if (repeats && is_usual) return Sentinel{written, digits.size()};
  }
  if (std::abs(original) >= least_huge_sentinel) return Sentinel{original, 5};
  return std::nullopt;
}

struct ValueSpan {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  [[nodiscard]] bool empty() const { return low > high; }
};

/// Of the band's values between `above` and `below`.
ValueSpan span_of(const PointSet& points, const Band& band, double above, double below) {
  ValueSpan span;
  for (std::size_t i = 0; i < band.values.size(); ++i) {
    const double value = band.values[i];
    if (value > above && value < below && has_weight(points, i))
      span = {std::min(span.low, value), std::max(span.high, value)};
  }
  return span;
}

/// A depth of -999 may be real, so a sentinel must also stand clear of the other values, which are
/// as the file has them.
bool stands_clear(const Sentinel& sentinel, const ValueSpan& rest) {
  const double size = std::abs(sentinel.written);
  const bool is_small = sentinel.written > -99 && size < 99.5;
  if (rest.empty()) return !is_small;
  if (sentinel.written < 0 && rest.low >= 0) return true;
  const double gap = std::max(rest.low - sentinel.written, sentinel.written - rest.high);
  const double range = rest.high - rest.low;
  if (is_small) return gap > std::max(range, size / 2);
  return gap > std::min(range / 4, size / (sentinel.digits > 3 ? 100 : 2));
}

void warn_of_values(const PointSet& points, const ReadOptions& options,
                    std::vector<Prose>& warnings) {
  // A file has a few codes at most, and each costs a pass over the values.
  constexpr std::size_t max_sentinels = 6;
  std::vector<double> reported;
  for (const Band& band : points.bands) {
    ValueSpan rest = span_of(points, band, -HUGE_VAL, HUGE_VAL);
    if (rest.empty())
      warnings.push_back(prose(shown(band.name), " has no values, so its band is empty"));
    std::map<double, Sentinel> ends;
    while (!rest.empty() && ends.size() < max_sentinels) {
      const auto low = sentinel_behind(rest.low, options);
      const auto high = sentinel_behind(rest.high, options);
      if (!low && !high) break;
      if (low) ends[rest.low] = *low;
      if (high) ends[rest.high] = *high;
      rest = span_of(points, band, low ? rest.low : std::nextafter(rest.low, -HUGE_VAL),
                     high ? rest.high : std::nextafter(rest.high, HUGE_VAL));
    }
    if (!rest.empty()) {
      const auto written = [&](double value) {
        return (value - options.value_offset) / options.value_scale;
      };
      rest = {std::min(written(rest.low), written(rest.high)),
              std::max(written(rest.low), written(rest.high))};
    }
    for (const auto& [value, sentinel] : ends) {
      if (std::ranges::count(reported, sentinel.written) > 0 || !stands_clear(sentinel, rest))
        continue;
      reported.push_back(sentinel.written);
      const std::string text = spelled(sentinel.written);
      warnings.push_back(prose(
          shown(band.name), " holds ", text, " at ", std::ranges::count(band.values, value), " of ",
          points.size(),
          " points, and it is averaged in like any value\nIf it stands for a missing value, pass ",
          "missing"_option, '=', text, "."));
    }
  }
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
    if (!has_weight(points, i)) continue;
    may_be_sampled[slot(i)] = 1;
    counts[{points.x[i], points.y[i]}] = 0;
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (may_be_sampled[slot(i)] == 0 || !has_weight(points, i)) continue;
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
  if (options.duplicates == Duplicates::keep && points.lines.empty())
    warn_of_repeats(points, warnings);
}

}  // namespace idwgrid
