// Variograms as text, which a summary prints and an option takes:
//
//   exponent=1.5,smoothing=2,nugget=0.1,lag=10,ratio=2,angle=30
//
// The last two give the anisotropy, and may be missing. A slash separates those of several bands.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "idwgrid/model.hpp"

namespace idwgrid {

inline constexpr double least_exponent = 0.05;
inline constexpr double greatest_exponent = 1.96;

/// The smoothest that a variogram may be.
struct Smoothest {
  double exponent = greatest_exponent;
  double smoothing_in_lags = HUGE_VAL;
};

/// Under a smoother one, a surface can't bend at the model's lines. It would miss them, or swing
/// far beyond them. Only a low exponent lets the slope break, as it does at a breakline.
[[nodiscard]] inline Smoothest smoothest_for(const Model& model) {
  if (!model.breaklines.empty()) return {0.5, 0.01};
  return model.fixed.empty() ? Smoothest{} : Smoothest{.smoothing_in_lags = 1};
}

/// Where Statistic::error stands among the model's statistics, from 1; or 0.
[[nodiscard]] inline std::size_t error_part_of(const Model& model) {
  const auto found = std::ranges::find(model.statistics, Statistic::error);
  return found == model.statistics.end()
             ? 0
             : static_cast<std::size_t>(found - model.statistics.begin()) + 1;
}

/// The model needs a variogram for each band.
[[nodiscard]] inline bool uses_variograms(const Model& model) {
  return model.fit == Fit::kriging || error_part_of(model) > 0;
}

/// Of a model whose variograms are known, under the model's anisotropy.
[[nodiscard]] Variogram variogram_of(const Model& model, std::size_t band);

/// The same variogram, with its nugget measured against the rise at another lag.
[[nodiscard]] Variogram at_lag(Variogram variogram, double lag);

/// A fit other than kriging takes its errors from this model's values and errors.
[[nodiscard]] Model kriging_for_errors(const Model& model);
[[nodiscard]] inline double error_beside(double value, double kriged, double kriging_error) {
  return std::isnan(value) ? value : std::hypot(kriging_error, value - kriged);
}

/// Throws UsageError for numbers outside their ranges.
void check(const Variogram& variogram);

/// Throws UsageError for a given variogram under which the surface would miss the model's lines.
void check_variograms_hold_lines(const Model& model);

/// It reads back to the same bits.
[[nodiscard]] std::string text_of(std::span<const Variogram> variograms);
/// Nothing for any other text.
[[nodiscard]] std::optional<std::vector<Variogram>> variograms_from(std::string_view text);

}  // namespace idwgrid
