#pragma once

#include <cstddef>

#include "base/message.hpp"

namespace idwgrid {

/// A table that was understood and yields no point, so that other inputs may do without it.
struct EmptyTable : InputError {
  explicit EmptyTable(const Prose& text, std::size_t rows = 0) : InputError(text), skipped(rows) {}

  /// As in ReadReport.
  std::size_t skipped;
};

}  // namespace idwgrid
