#include "task/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace idwgrid {
namespace {

/// The task's distances, smoothing included, as base-2 logarithms.
struct Spread {
  double middle;
  /// From the unit, which is the middle rounded, to either end.
  double reach;
};

Spread spread_of(const Task& task) {
  const Bounds& points = task.sources.bounds();
  const Bounds& targets = task.targets.bounds();
  // Patches and boxes overhang the grid by up to this many cells.
  constexpr double overhang = 256;
  const CellSize cell = task.targets.grid() ? task.targets.grid()->cell() : CellSize{};
  const Bounds all = joined(points, {targets.west, targets.south - overhang * cell.height,
                                     targets.east + overhang * cell.width, targets.north});
  const double farthest = std::sqrt(task.metric().squared_span(all, all));
  // The square of anything shorter is 0.
  constexpr double shortest = 1e-162;
  const double smoothing = task.model.smoothing;
  const double least =
      std::log2(std::max(shortest, std::hypot(task.coincident.closest(), smoothing)));
  const double most = std::log2(std::max(shortest, std::hypot(farthest, smoothing)));
  return {(least + most) / 2, std::abs(most - least) / 2 + 1};
}

/// The powers of two from 1 down to the band's smallest value, once that is scaled.
double log2_value_ratio(const SourceBand& band) {
  return std::max(0.0, std::log2(band.half_range()) - std::log2(band.smallest));
}

double log2_value_ratio(const Task& task) {
  double ratio = 0;
  for (const SourceBand& band : task.sources.bands())
    ratio = std::max(ratio, log2_value_ratio(band));
  return ratio;
}

/// On the sphere: no difference of longitudes wraps round, no arc passes a right angle, and no
/// haversine that counts is too small for a float.
bool is_regional(const Task& task) {
  const Bounds all = joined(task.sources.bounds(), task.targets.bounds());
  return all.east - all.west < 180 &&
         task.metric().squared_span(all, all) < std::pow(1.5 * Metric::earth_radius, 2) &&
         std::max(task.coincident.closest(), task.model.smoothing) > 1e-9;
}

}  // namespace

double distance_rounding(const Task& task) {
  return task.metric().is_sphere() ? 2 : task.metric().elongation();
}

double least_term(const Task& task) {
  const double log2_weights = task.model.power * 2 * (spread_of(task).reach - 1);
  double depth = 0;
  for (const SourceBand& band : task.sources.bands()) {
    // Where the near points hold 0, a value is made of the far ones alone.
    const bool may_be_far = band.has_zero && band.half_range() > 0;
    depth = std::max(depth, log2_value_ratio(band) + (may_be_far ? log2_weights : 0));
  }
  return std::exp2(-depth) / task.sources.weight_ratio();
}

double rounding_error(const Task& task, bool double_precision) {
  const double half_ulp = double_precision ? std::numeric_limits<double>::epsilon() / 2
                                           : std::numeric_limits<float>::epsilon() / 2;
  // The greatest offset from a band's centre, as a share of its range.
  double offset = 0.5;
  for (const SourceBand& band : task.sources.bands()) {
    offset = std::max(offset, band.half_range() / (band.highest - band.lowest));
  }
  // With a share q of the weight at that end of the range, the errors in the weights move a value
  // by weights * q * (1 - q), and those in the sums by sums * q.
  const double weights = 20 * task.model.power * distance_rounding(task);
  const double sums = (task.sources.has_weights() ? 164 : 160) * offset;
  const double q = weights > sums ? (weights + sums) / (2 * weights) : 1;
  return (weights * (1 - q) + sums) * q * half_ulp;
}

Arithmetic arithmetic_in(const Task& task, bool double_precision) {
  const Spread spread = spread_of(task);
  const double log2_weight_ratio = std::log2(task.sources.weight_ratio());
  const double safe = safe_log2_range(double_precision) - log2_weight_ratio;
  // A product of squared distances need only stay normal, as it is divided out before any sum.
  const double log2_product_range = (double_precision ? 1020 : 124) - log2_weight_ratio * 4 / 3;
  int sharing = task.model.power == 2 && !task.targets.leave_out() ? 4 : 1;
  while (sharing > 1 && 2 * sharing * spread.reach > log2_product_range) sharing /= 2;
  // A weight times a value must stay normal, and so must a shared numerator.
  const double log2_room =
      (double_precision ? 1020 : 124) - log2_weight_ratio - log2_value_ratio(task);
  while (sharing > 1 && 2 * (sharing - 1) * spread.reach > log2_room) sharing /= 2;
  // The unit may not cost a rounding: it is a power of two, times a cell where wholes count cells.
  const double base = double_precision ? 1 : task.targets.grid()->cell().width;
  return {.double_precision = double_precision,
          .scaled = task.model.power * spread.reach > std::min(safe, log2_room),
          .sharing = sharing,
          .unit = base * std::exp2(std::round(spread.middle - std::log2(base)))};
}

bool is_too_small_to_round(const Task& task) {
  const double pairs =
      static_cast<double>(task.sources.size()) * static_cast<double>(task.targets.size());
  return task.engine.method == Method::automatic && pairs <= 2e7;
}

Arithmetic choose_arithmetic(const Task& task, const Processor& processor, double share) {
  // A float holds a cell's centre exactly up to this index, overhang included.
  constexpr std::size_t longest_side = 8'000'000;
  const auto& grid = task.targets.grid();
  const bool single = grid && (processor || !is_too_small_to_round(task)) &&
                      (!task.metric().is_sphere() || (!processor && is_regional(task))) &&
                      std::max(grid->columns(), grid->rows()) <= longest_side &&
                      spread_of(task).reach <= 31 && task.sources.weight_ratio() <= 1e9 &&
                      log2_value_ratio(task) <= 64 && least_term(task) >= 0x1p-110 &&
                      rounding_error(task, false) <= share * task.tolerance();
  return arithmetic_in(task, !single);
}

double log_weight(const Task& task, double unit, double sum, double squared_scale) {
  return std::log(sum) + std::log(task.sources.greatest_weight()) -
         task.model.power * (std::log(unit) + std::log(squared_scale) / 2);
}

int whole_halves(double exponent) {
  const double halves = 2 * exponent;
  return halves == std::floor(halves) && halves <= 256 ? static_cast<int>(halves) : -1;
}

}  // namespace idwgrid
