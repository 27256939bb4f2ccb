// The caller's cells, as a place to put values that were computed in [-1, 1].
#pragma once

#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "methods/sources.hpp"

namespace idwgrid {

using Cells = std::variant<std::span<float>, std::span<double>>;

/// Columns and rows count from the grid's corner, and bands within `bands`. Threads may store
/// different cells at once.
class Output {
 public:
  Output(Cells cells, const Window& window, const std::vector<SourceBand>& bands)
      : cells_(cells), window_(window), bands_(&bands) {}

  /// Stores a run of a row. Each value lands within its band's range, and NaN stays NaN.
  template <typename Real>
  void store(std::size_t band, std::size_t column, std::size_t row,
             std::span<const Real> values) const;

  void store(std::size_t band, std::size_t column, std::size_t row, double value) const {
    store<double>(band, column, row, {&value, 1});
  }

 private:
  [[nodiscard]] std::size_t offset(std::size_t band, std::size_t column, std::size_t row) const {
    return ((*bands_)[band].index * window_.rows + row - window_.row) * window_.columns + column -
           window_.column;
  }

  Cells cells_;
  Window window_;
  const std::vector<SourceBand>* bands_;
};

}  // namespace idwgrid
