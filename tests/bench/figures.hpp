// Summing up and spelling measurements.
#pragma once

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include "model/checks.hpp"

namespace idwgrid::bench {

inline double median(std::vector<double> figures) {
  std::ranges::sort(figures);
  return (figures[figures.size() / 2] + figures[(figures.size() - 1) / 2]) / 2;
}

inline std::string figure(double value) {
  return message(std::setprecision(value < 1000 ? 3 : 6), value < 1000 ? value : std::round(value));
}

inline std::string error_text(double error) {
  return message(std::scientific, std::setprecision(1), error);
}

}  // namespace idwgrid::bench
