// The error of interpolation is measured rather than bounded by a formula. Along one side of a box,
// the weight of a point at a given gap is interpolated through the Chebyshev nodes, and compared
// with the true weight where the error peaks. That is done for points all the way round the side,
// and the gap is bisected until the worst error is small enough.
#include "sums/tree/design.hpp"

#include <map>
#include <mutex>
#include <tuple>
#include <vector>

namespace idwgrid::tree {
namespace {

constexpr double narrowest_gap = 0.25;
constexpr double widest_gap = 8;

struct Fit {
  /// The worst relative error of a weight.
  double error = 0;
  /// The worst root sum of squares of the terms that make a weight, relative to it.
  double magnification = 1;
};

/// Interpolation along one side of a box, tried on points all the way round it.
class Probe {
 public:
  Probe(const Chebyshev& rule, double power) : rule_(rule), exponent_(-power / 2) {
    // The error peaks where the Chebyshev polynomial does.
    for (std::size_t i = 0; i <= rule.order(); ++i) {
      peaks_.push_back(
          std::cos(std::numbers::pi * static_cast<double>(i) / static_cast<double>(rule.order())));
      rule.shares_at(peaks_.back(), shares_.emplace_back());
    }
  }

  [[nodiscard]] Fit at(double gap) const {
    constexpr int steps = 6;
    Fit fit;
    for (int step = 0; step <= steps; ++step) {
      const double part = static_cast<double>(step) / steps;
      const double angle = part * std::numbers::pi / 2;
      if (step < steps) try_point({part, 2 * gap}, fit);
      try_point({1 + 2 * gap * std::sin(angle), 2 * gap * std::cos(angle)}, fit);
    }
    return fit;
  }

  /// The least gap, to within 1%, whose error is at most `error`.
  [[nodiscard]] double gap_for(double error) const {
    double low = narrowest_gap;
    double high = widest_gap;
    while (high > 1.01 * low) {
      const double middle = std::sqrt(low * high);
      (at(middle).error <= error ? high : low) = middle;
    }
    return high;
  }

 private:
  void try_point(Position point, Fit& fit) const {
    const auto weight = [&](double u) {
      return std::pow(squared_distance({u, 0}, point), exponent_);
    };
    Chebyshev::Values weights{};
    for (std::size_t i = 0; i < rule_.order(); ++i) weights[i] = weight(rule_.nodes()[i]);
    for (std::size_t peak = 0; peak < peaks_.size(); ++peak) {
      double sum = 0;
      double squares = 0;
      for (std::size_t i = 0; i < rule_.order(); ++i) {
        const double term = shares_[peak][i] * weights[i];
        sum += term;
        squares += term * term;
      }
      const double exact = weight(peaks_[peak]);
      fit = {std::max(fit.error, std::abs(sum / exact - 1)),
             std::max(fit.magnification, std::sqrt(squares) / exact)};
    }
  }

  const Chebyshev& rule_;
  double exponent_;
  std::vector<double> peaks_;
  std::vector<Chebyshev::Values> shares_;
};

std::optional<Separation> measure_separation(const Chebyshev& rule, double power, double error) {
  const Probe probe(rule, power);
  // Each end is interpolated along two sides. Most of the work is on small boxes of targets, whose
  // sources are plain points, so that end gets most of the error.
  const double target_gap = probe.gap_for(0.8 * error / 2);
  const double source_gap = probe.gap_for(0.2 * error / 2);
  if (source_gap == widest_gap) return std::nullopt;
  return Separation{target_gap, source_gap,
                    probe.at(target_gap).magnification * probe.at(source_gap).magnification};
}

}  // namespace

std::optional<Separation> separation_for(const Chebyshev& rule, double power, double error) {
  // A time series asks the same for each of hundreds of bands, at half a millisecond each.
  static std::mutex mutex;
  static std::map<std::tuple<std::size_t, double, double>, std::optional<Separation>> known;
  const std::scoped_lock lock(mutex);
  if (known.size() > 64) known.clear();
  const auto [entry, is_new] = known.try_emplace({rule.order(), power, error});
  if (is_new) entry->second = measure_separation(rule, power, error);
  return entry->second;
}

std::size_t order_for(double power, double gap, double error) {
  static std::mutex mutex;
  static std::map<std::array<double, 3>, std::size_t> known;
  const std::scoped_lock lock(mutex);
  if (known.size() > 64) known.clear();
  const auto [entry, is_new] = known.try_emplace({power, gap, error});
  for (std::size_t order = 4; is_new && order <= Chebyshev::max_nodes; ++order) {
    if (Probe(Chebyshev(order), power).at(gap).error <= error) return entry->second = order;
  }
  return entry->second;
}

}  // namespace idwgrid::tree
