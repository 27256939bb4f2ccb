// Fitting the power.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

namespace idwgrid {

/// Finds where a function of the power is least, from one value at a time, so that several bands
/// can be searched in step.
class PowerSearch {
 public:
  /// In hundredths; nothing once the least is known.
  [[nodiscard]] std::optional<int> next() const {
    if (errors_.size() < first_tries.size()) return first_tries.at(errors_.size());
    const auto least = best();
    const auto below = least == errors_.begin() ? least : std::prev(least);
    const auto above = std::next(least) == errors_.end() ? least : std::next(least);
    const int down = least->first - below->first;
    const int up = above->first - least->first;
    if (is_flat() || std::max(down, up) <= 1) return std::nullopt;
    // The vertex of the parabola through the three; or, where that creeps, a golden section.
    const double left = (below->second - least->second) * up;
    const double right = (above->second - least->second) * down;
    double step = left + right > 0 ? (left * up - right * down) / (left + right) / 2 : 0;
    if (errors_.size() % 3 == 2 || down == 0 || up == 0) step = 0.38 * (up > down ? up : -down);
    const int whole =
        std::clamp(static_cast<int>(std::lround(step)), std::min(1 - down, 0), std::max(up - 1, 0));
    return least->first + (whole != 0 ? whole : up > down ? 1 : -1);
  }

  void record(int hundredths, double error) { errors_[hundredths] = std::isnan(error) ? 0 : error; }

  [[nodiscard]] double power() const { return is_flat() ? 2 : best()->first / 100.0; }

 private:
  using Errors = std::map<int, double>;
  /// Whole powers are the quickest to weigh.
  static constexpr std::array first_tries = {0, 100, 200, 300, 400, 600, 1000, 1600};

  [[nodiscard]] Errors::const_iterator best() const {
    return std::ranges::min_element(errors_, {}, &Errors::value_type::second);
  }
  [[nodiscard]] bool is_flat() const {
    const double worst = std::ranges::max_element(errors_, {}, &Errors::value_type::second)->second;
    return worst - best()->second <= 1e-9 * worst;
  }

  Errors errors_;
};

}  // namespace idwgrid
