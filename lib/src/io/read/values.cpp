#include "io/read/values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/checks.hpp"

namespace idwgrid {
namespace {

void check_value_options(const ReadOptions& options) {
  if (options.value_range && !((*options.value_range)[0] <= (*options.value_range)[1])) {
    throw UsageError("the range of values must give its lower end first");
  }
  if (!std::isfinite(options.value_scale) || options.value_scale == 0) {
    throw UsageError("the scale of the values must be a finite number other than 0");
  }
  if (!std::isfinite(options.value_offset)) {
    throw UsageError("the offset of the values must be a finite number");
  }
}

/// Each sentinel, and what a file in single precision holds in its place.
std::vector<double> in_both_precisions(const std::vector<double>& sentinels) {
  constexpr double largest_float = std::numeric_limits<float>::max();
  std::vector<double> both = sentinels;
  for (const double sentinel : sentinels) {
    // The largest float is usually written rounded up, as 3.4028235e38.
    if (!(std::abs(sentinel) < largest_float * (1 + 1e-7))) continue;
    both.push_back(static_cast<float>(std::clamp(sentinel, -largest_float, largest_float)));
  }
  return both;
}

/// Returns how many were dropped.
std::size_t drop_valueless(PointSet& points, Extras& extras) {
  std::vector<std::size_t> rows;
  const std::size_t count = points.size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto lacks = [i](const Band& band) { return std::isnan(band.values[i]); };
    if (std::ranges::all_of(points.bands, lacks)) continue;
    if (kept != i) {
      points.x[kept] = points.x[i];
      points.y[kept] = points.y[i];
      if (!points.weights.empty()) points.weights[kept] = points.weights[i];
      if (!points.lines.empty()) points.lines[kept] = points.lines[i];
      for (Band& band : points.bands) band.values[kept] = band.values[i];
    }
    if (!extras.columns.empty()) rows.push_back(i);
    ++kept;
  }
  points.x.resize(kept);
  points.y.resize(kept);
  if (!points.weights.empty()) points.weights.resize(kept);
  if (!points.lines.empty()) points.lines.resize(kept);
  for (Band& band : points.bands) band.values.resize(kept);
  extras.keep(rows);
  return count - kept;
}

}  // namespace

double rescaled(double value, const ReadOptions& options) {
  return std::fma(value, options.value_scale, options.value_offset);
}

Prose weight_fault(const std::string& column, double number) {
  return prose("the weight in \"", column, "\" is ", number, ", which is ",
               number < 0 ? "negative" : "neither 0 nor from 1e-50 to 1e50",
               "\nCorrect it, or leave it out with ", "where"_option, ".");
}

LeftOut& LeftOut::operator+=(const LeftOut& more) {
  return *this = {declared + more.declared, outside + more.outside, points + more.points};
}

void LeftOut::add_to(ReadReport& report) const {
  if (declared > 0) report.notes.push_back(message("values left out by --missing: ", declared));
  if (outside > 0) report.notes.push_back(message("values left out by --value-range: ", outside));
  report.skipped += points;
}

LeftOut clean_values(PointSet& points, const ReadOptions& options, Extras& extras) {
  check_value_options(options);
  const std::vector<double> sentinels = in_both_precisions(options.missing);
  const auto& range = options.value_range;
  std::size_t declared = 0;
  std::size_t outside = 0;
  for (Band& band : points.bands) {
    if (sentinels.empty() && !range && options.value_scale == 1 && options.value_offset == 0) break;
    for (double& value : band.values) {
      if (std::ranges::find(sentinels, value) != sentinels.end()) {
        ++declared;
        value = std::numeric_limits<double>::quiet_NaN();
      } else if (range && (value < (*range)[0] || value > (*range)[1])) {
        ++outside;
        value = std::numeric_limits<double>::quiet_NaN();
      }
      value = rescaled(value, options);
    }
  }

  const auto has_gaps = [](const Band& band) {
    return std::ranges::any_of(band.values, [](double value) { return std::isnan(value); });
  };
  return {declared, outside,
          std::ranges::all_of(points.bands, has_gaps) ? drop_valueless(points, extras) : 0};
}

}  // namespace idwgrid
