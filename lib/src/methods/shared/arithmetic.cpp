#include "methods/shared/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace idwgrid {
namespace {

/// The job's distances, smoothing included, as base-2 logarithms.
struct Spread {
  double middle;
  /// From the unit, which is the middle rounded, to either end.
  double reach;
};

Spread spread_of(const Job& job) {
  const Bounds& points = job.sources.bounds();
  const Bounds& targets = job.targets.bounds();
  // Patches and boxes overhang the grid by up to this many cells.
  constexpr double overhang = 256;
  const CellSize cell = job.targets.grid() ? job.targets.grid()->cell() : CellSize{};
  const Bounds all = joined(points, {targets.west, targets.south - overhang * cell.height,
                                     targets.east + overhang * cell.width, targets.north});
  const double farthest = std::sqrt(job.metric().squared_span(all, all));
  // The square of anything shorter is 0.
  constexpr double shortest = 1e-162;
  const double smoothing = job.model.smoothing;
  const double least = std::log2(std::max(shortest, std::hypot(job.contacts.closest(), smoothing)));
  const double most = std::log2(std::max(shortest, std::hypot(farthest, smoothing)));
  return {(least + most) / 2, std::abs(most - least) / 2 + 1};
}

}  // namespace

double rounding_error(const Job& job, bool double_precision) {
  const double half_ulp = double_precision ? std::numeric_limits<double>::epsilon() / 2
                                           : std::numeric_limits<float>::epsilon() / 2;
  return (5 * job.model.power * job.metric().elongation() + 80 +
          (job.sources.has_weights() ? 2 : 0)) *
         half_ulp;
}

Arithmetic arithmetic_in(const Job& job, bool double_precision) {
  const Spread spread = spread_of(job);
  const double weight_octaves = std::log2(job.sources.weight_ratio());
  const double safe = safe_octaves(double_precision) - weight_octaves;
  // A product of squared distances need only stay normal, as it is divided out before any sum.
  const double product_octaves = (double_precision ? 1020 : 124) - weight_octaves * 4 / 3;
  int sharing =
      job.model.power == 2 && job.metric().is_planar() && !job.targets.leave_out() ? 4 : 1;
  while (sharing > 1 && 2 * sharing * spread.reach > product_octaves) sharing /= 2;
  // The unit may not cost a rounding: it is a power of two, times a cell where wholes count cells.
  const double base = double_precision ? 1 : job.targets.grid()->cell().width;
  return {.double_precision = double_precision,
          .scaled = job.model.power * spread.reach > safe,
          .sharing = sharing,
          .unit = base * std::exp2(std::round(spread.middle - std::log2(base)))};
}

Arithmetic choose_arithmetic(const Job& job, const Processor& processor, double share) {
  // A float holds a cell's centre exactly up to this index, overhang included.
  constexpr std::size_t longest_side = 8'000'000;
  const auto& grid = job.targets.grid();
  const bool single = processor && grid && !job.metric().is_sphere() &&
                      std::max(grid->columns(), grid->rows()) <= longest_side &&
                      spread_of(job).reach <= 31 && job.sources.weight_ratio() <= 1e9 &&
                      rounding_error(job, false) <= share * job.tolerance();
  return arithmetic_in(job, !single);
}

int whole_halves(double exponent) {
  const double halves = 2 * exponent;
  return halves == std::floor(halves) && halves <= 256 ? static_cast<int>(halves) : -1;
}

}  // namespace idwgrid
