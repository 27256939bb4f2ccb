#include "estimators/lines/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace idwgrid::lines {

Quadrature::Quadrature(double steepness, double error, double range)
    : range_(std::max(range, 1e-300)) {
  // A rule of n nodes errs by about 4^-n of the term of degree 2n in the integrand's series, which
  // is at most that of (1 - ratio)^-steepness.
  double term = 1;
  for (std::size_t count = 1; count <= rules_.size(); ++count) {
    const auto n = static_cast<double>(count);
    term *= (steepness + 2 * n - 2) * (steepness + 2 * n - 1) / ((2 * n - 1) * 2 * n) / 4;
    Rule& rule = rules_[count - 1];
    rule.squared_ratios = {std::min(std::pow(error / (2 * term), 1 / n), 0.25),
                           std::min(std::pow(error / (2 * term), 2 / (2 * n - 1)), 0.25)};

    // The nodes are the roots of Legendre's polynomial, which Newton's method finds.
    for (std::size_t node = 0; node < count; ++node) {
      double x = std::cos(std::numbers::pi * (static_cast<double>(node) + 0.75) / (n + 0.5));
      double slope = 0;
      for (int step = 0; step < 8; ++step) {
        double value = x;
        double before = 1;
        for (int k = 2; k <= n; ++k) {
          before = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * before) / k);
        }
        slope = n * (x * value - before) / (x * x - 1);
        x -= value / slope;
      }
      rule.nodes.push_back({x, 2 / ((1 - x * x) * slope * slope)});
    }
  }
}

}  // namespace idwgrid::lines
