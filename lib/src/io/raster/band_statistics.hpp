// A band's statistics, gathered while its cells are written.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

#include "base/compiler.hpp"

namespace idwgrid {

struct BandStatistics {
  std::size_t count = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double mean = 0;
  /// The sum of squared differences from the mean.
  double squares = 0;

  /// Divided by the count, as in GDAL.
  [[nodiscard]] double stddev() const { return std::sqrt(squares / static_cast<double>(count)); }

  /// Adds a short run of values, none of them nodata.
  template <typename Stored>
  void add(std::span<const Stored> values) {
    if (values.empty()) return;
    // Separate lanes let the loop vectorise, and differences from a value keep the squares' digits.
    constexpr std::size_t lanes = 8;
    const auto pivot = static_cast<double>(values[0]);
    std::array<Stored, lanes> low;
    low.fill(values[0]);
    std::array<Stored, lanes> high = low;
    std::array<double, lanes> sums{};
    std::array<double, lanes> square_sums{};
    const auto take = [&](const Stored* from, std::size_t size) {
      IDWGRID_UNROLL(1)
      for (std::size_t lane = 0; lane < size; ++lane) {
        const Stored value = from[lane];
        low[lane] = low[lane] < value ? low[lane] : value;
        high[lane] = high[lane] > value ? high[lane] : value;
        const double difference = static_cast<double>(value) - pivot;
        sums[lane] += difference;
        square_sums[lane] += difference * difference;
      }
    };
    const std::size_t rest = values.size() % lanes;
    for (std::size_t i = rest; i < values.size(); i += lanes) take(&values[i], lanes);
    take(values.data(), rest);

    double sum = 0;
    double square_sum = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      min = std::min(min, static_cast<double>(low[lane]));
      max = std::max(max, static_cast<double>(high[lane]));
      sum += sums[lane];
      square_sum += square_sums[lane];
    }
    // Chan's rule joins the run to what came before.
    const auto added = static_cast<double>(values.size());
    const auto before = static_cast<double>(count);
    const double step = pivot - mean + sum / added;
    const double share = added / (before + added);
    squares += std::max(square_sum - sum * sum / added, 0.0) + before * share * step * step;
    mean += step * share;
    count += values.size();
  }
};

}  // namespace idwgrid
