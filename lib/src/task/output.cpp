#include "task/output.hpp"

#include <array>
#include <limits>

namespace idwgrid {
namespace {

/// Rounding to float could step outside the range. Round inwards wherever that leaves a value.
template <typename Cell>
std::array<double, 2> range_within(const SourceBand& band, std::span<Cell> /*cells*/) {
  const auto lowest = static_cast<Cell>(band.lowest);
  const auto highest = static_cast<Cell>(band.highest);
  constexpr Cell infinity = std::numeric_limits<Cell>::infinity();
  const Cell above = lowest < band.lowest ? std::nextafter(lowest, infinity) : lowest;
  const Cell below = highest > band.highest ? std::nextafter(highest, -infinity) : highest;
  if (above <= below && std::isfinite(lowest) && std::isfinite(highest)) return {above, below};
  return {band.lowest, band.highest};
}

}  // namespace

Output::Output(Cells cells, const Window& window, const std::vector<SourceBand>& bands,
               std::span<double> log_weights)
    : cells_(cells), window_(window), log_weights_(log_weights) {
  for (const SourceBand& band : bands) {
    const auto range = std::visit([&](auto all) { return range_within(band, all); }, cells);
    scales_.push_back({band.index, band.centre(), band.half_range(), range[0], range[1]});
  }
}

template <typename ValueAt>
void Output::store_each(std::size_t band, const Window& cells, const ValueAt& value_at) const {
  const Scale scale = scales_[band];
  std::visit(
      [&]<typename Cell>(std::span<Cell> all) {
        const auto lowest = static_cast<Cell>(scale.lowest);
        const auto highest = static_cast<Cell>(scale.highest);
        for (std::size_t row = 0; row < cells.rows; ++row) {
          Cell* line = &all[offset(scale.index, cells.column, cells.row + row)];
          for (std::size_t i = 0; i < cells.columns; ++i) {
            const auto value =
                static_cast<Cell>(scale.centre + scale.half_range * value_at(i, row));
            line[i] = std::min(std::max(value, lowest), highest);
          }
        }
      },
      cells_);
}

template <typename Real>
void Output::store(std::size_t band, std::size_t column, std::size_t row,
                   std::span<const Real> values) const {
  store_each(band, {column, row, values.size(), 1},
             [=](std::size_t i, std::size_t) { return values[i]; });
}

void Output::store_ratios(std::size_t band, const Window& cells, const double* sums,
                          const double* weights, std::size_t pitch) const {
  store_each(band, cells, [=](std::size_t i, std::size_t row) {
    return sums[row * pitch + i] / weights[row * pitch + i];
  });
}

void Output::store_all_as_is(const Window& part, std::span<const double> values) const {
  std::visit(
      [&]<typename Cell>(std::span<Cell> all) {
        for (std::size_t line = 0; line < values.size() / part.columns; ++line) {
          const std::size_t band = line / part.rows;
          const double lowest = band < scales_.size() ? scales_[band].lowest : -HUGE_VAL;
          const double highest = band < scales_.size() ? scales_[band].highest : HUGE_VAL;
          std::ranges::transform(
              values.subspan(line * part.columns, part.columns),
              &all[offset(band, part.column, part.row + line % part.rows)], [&](double value) {
                return static_cast<Cell>(std::min(std::max(value, lowest), highest));
              });
        }
      },
      cells_);
}

template void Output::store(std::size_t, std::size_t, std::size_t, std::span<const float>) const;
template void Output::store(std::size_t, std::size_t, std::size_t, std::span<const double>) const;

}  // namespace idwgrid
