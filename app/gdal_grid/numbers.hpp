// Numbers in arguments. gdal_grid reads "12abc" as 12 and "abc" as 0; these throw UsageError.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <string_view>

#include "base/numbers.hpp"
#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid::app::gdal_grid {

[[nodiscard]] inline double number_for(std::string_view name, std::string_view word) {
  double value = 0;
  if (text::Notation{}.parse(word, value)) return value;
  throw UsageError(message(name, " takes a number, not \"", word, '"'));
}

[[nodiscard]] inline std::size_t count_for(std::string_view name, std::string_view word) {
  const double value = number_for(name, word);
  if (value >= 0 && value <= std::numeric_limits<int>::max() && value == std::floor(value)) {
    return static_cast<std::size_t>(value);
  }
  throw UsageError(message(name, " takes a whole number from 0 to 2147483647, not \"", word, '"'));
}

}  // namespace idwgrid::app::gdal_grid
