#include "analysis/value_steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/bearings.hpp"
#include "model/checks.hpp"

namespace idwgrid {

void check_values(const PointSet& points, Transform transform) {
  if (transform != Transform::log) return;
  for (const Band& band : points.bands) {
    std::size_t count = 0;
    std::size_t first = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (takes_part(points, band, i) && band.values[i] <= 0 && count++ == 0) first = i;
    }
    if (count == 0) continue;
    throw InputError(
        prose("transform"_option, " log needs values above 0, and ", shown(band.name), " is ",
              band.values[first], " at (", points.x[first], ", ", points.y[first], ")",
              count > 1 ? ", and 0 or less at " + counted(count - 1, "more point") : "",
              "\nLeave such points out, or give them a small value above 0."));
  }
}

PointSet with_heights(PointSet points, std::span<const double> heights) {
  const std::size_t count = points.bands.size();
  for (std::size_t band = 0; band < count; ++band) {
    Band own = points.bands[band];
    for (std::size_t i = 0; i < heights.size(); ++i) {
      if (!std::isnan(own.values[i])) own.values[i] = heights[i];
    }
    points.bands.push_back(std::move(own));
  }
  return points;
}

std::vector<Band> transformed(std::vector<Band> parts, std::size_t count, Transform transform) {
  for (std::size_t band = 0; band < count && transform != Transform::none; ++band) {
    if (transform == Transform::log) {
      // Points of weight 0 may hold anything.
      for (double& z : parts[band].values) z = z > 0 ? std::log(z) : std::nan("");
      continue;
    }
    Band second = parts[band];
    for (std::size_t i = 0; i < second.values.size(); ++i) {
      if (std::isnan(second.values[i])) continue;
      const Position direction = direction_at(second.values[i]);
      parts[band].values[i] = direction.x;
      second.values[i] = direction.y;
    }
    parts.push_back(std::move(second));
  }
  return parts;
}

std::vector<Band> detrended(std::vector<Band> parts, std::span<const double> gradients) {
  if (gradients.empty()) return parts;
  for (std::size_t band = 0; band < gradients.size(); ++band) {
    const std::vector<double>& heights = parts[gradients.size() + band].values;
    for (std::size_t i = 0; i < heights.size(); ++i)
      parts[band].values[i] -= gradients[band] * heights[i];
  }
  parts.resize(gradients.size());
  return parts;
}

double best_gradient(std::span<const double> z, std::span<const double> predicted_z,
                     std::span<const double> h, std::span<const double> predicted_h,
                     double tolerance) {
  long double products = 0;
  long double squares = 0;
  double worst = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (std::size_t i = 0; i < z.size(); ++i) {
    const long double z_error = predicted_z[i] - z[i];
    const double h_error = predicted_h[i] - h[i];
    if (std::isnan(z_error) || std::isnan(h_error)) continue;
    products += z_error * h_error;
    squares += static_cast<long double>(h_error) * h_error;
    worst = std::max(worst, std::abs(h_error));
    lowest = std::min(lowest, h[i]);
    highest = std::max(highest, h[i]);
  }
  const double noise = std::min(tolerance, 1e-5) * (highest - lowest) +
                       finest_tolerance * std::max(std::abs(lowest), std::abs(highest));
  return squares > 0 && worst > noise ? static_cast<double>(products / squares) : 0;
}

double restored(double first, double second, Transform transform, double tolerance) {
  if (transform == Transform::bearing)
    return bearing_of({first, second}, std::clamp(tolerance, finest_tolerance, 1e-6));
  return transform == Transform::log ? std::exp(first + second) : first + second;
}

}  // namespace idwgrid
