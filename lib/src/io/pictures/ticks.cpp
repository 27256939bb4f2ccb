#include "io/pictures/ticks.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "model/checks.hpp"

namespace idwgrid {

std::vector<Tick> round_ticks(double low, double high, double most) {
  const double range = high - low;
  if (!std::isnormal(range)) return {};
  const double least = range / std::max(most, 1.0);
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double ratio = least / decade;
  const double step = decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  std::vector<Tick> ticks;
  for (int i = 0; i <= most + 1; ++i) {
    const double value = (std::ceil(low / step) + i) * step;
    if (value <= high) ticks.push_back({(value - low) / range, tick_label(value, range)});
  }
  return ticks;
}

std::string tick_label(double value, double range) {
  if (value == 0) return "0";
  const double decade = std::floor(std::log10(std::abs(value)));
  double digits = range > 0 ? decade - std::floor(std::log10(range)) + 4 : 7;
  // Coordinates read best without an exponent.
  if (decade < 9) digits = std::max(digits, decade + 1);
  return message(std::setprecision(static_cast<int>(std::clamp(digits, 1.0, 15.0))), value);
}

}  // namespace idwgrid
