#include "methods/output.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace idwgrid {
namespace {

template <typename Cell, typename Real>
void rescale(std::span<const Real> values, const SourceBand& band, Cell* cells) {
  auto lowest = static_cast<Cell>(band.lowest);
  auto highest = static_cast<Cell>(band.highest);
  // Rounding to float could step outside the range. Round inwards wherever that leaves a value.
  constexpr Cell infinity = std::numeric_limits<Cell>::infinity();
  const Cell above = lowest < band.lowest ? std::nextafter(lowest, infinity) : lowest;
  const Cell below = highest > band.highest ? std::nextafter(highest, -infinity) : highest;
  if (above <= below && std::isfinite(lowest) && std::isfinite(highest)) {
    lowest = above;
    highest = below;
  }
  const double centre = band.centre();
  const double half_range = band.half_range();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<Cell>(centre + half_range * values[i]);
    cells[i] = std::min(std::max(value, lowest), highest);
  }
}

}  // namespace

template <typename Real>
void Output::store(std::size_t band, std::size_t column, std::size_t row,
                   std::span<const Real> values) const {
  std::visit(
      [&](auto cells) { rescale(values, (*bands_)[band], &cells[offset(band, column, row)]); },
      cells_);
}

template void Output::store(std::size_t, std::size_t, std::size_t, std::span<const float>) const;
template void Output::store(std::size_t, std::size_t, std::size_t, std::span<const double>) const;

}  // namespace idwgrid
