// What makes points, a model or an engine usable. Each check throws with the cause.
#pragma once

#include <cmath>

#include "base/message.hpp"
#include "idwgrid/engine.hpp"
#include "idwgrid/model.hpp"
#include "idwgrid/points.hpp"

namespace idwgrid {

/// Keeps squared distances far from the ends of double's range.
inline constexpr double largest_coordinate = 1e30;

/// Points, and what a tree adds to them, are indexed in 32 bits.
inline constexpr std::size_t max_points = 1'000'000'000;

/// The least Engine::memory.
inline constexpr std::size_t least_memory = std::size_t{16} << 20U;

/// GeoTIFF's limit.
inline constexpr std::size_t max_bands = 65'535;

/// What double-precision sums can promise.
inline constexpr double finest_tolerance = 1e-12;

/// Whether PointSet::weights may hold it.
[[nodiscard]] inline bool is_weight(double number) {
  return number == 0 || (number >= 1e-50 && number <= 1e50);
}

[[nodiscard]] inline bool has_weight(const PointSet& points, std::size_t point) {
  return point >= points.weights.size() || points.weights[point] > 0;
}

/// It has a value in the band, and a weight.
[[nodiscard]] inline bool takes_part(const PointSet& points, const Band& band, std::size_t point) {
  return !std::isnan(band.values[point]) && (points.weights.empty() || points.weights[point] > 0);
}

[[nodiscard]] bool has_any_value(const PointSet& points, const Band& band);
[[nodiscard]] bool has_any_value(const PointSet& points);

/// The band's own, where the model has one for each.
[[nodiscard]] inline double power_of(const Model& model, std::size_t band) {
  return model.band_powers.empty() ? model.power : model.band_powers[band];
}

/// Where a band's value (0) or a statistic of it (from 1) stands among the output's bands.
[[nodiscard]] inline std::size_t output_band(std::size_t band, std::size_t part, std::size_t bands,
                                             const Model& model) {
  return part == 0 ? band : bands + band * model.statistics.size() + part - 1;
}

void check(const PointSet& points, unsigned threads = 1);
void check(const Model& model);
void check(const Engine& engine);

/// IDWGRID_DEVICE, or else "auto".
[[nodiscard]] std::string default_device();

}  // namespace idwgrid
