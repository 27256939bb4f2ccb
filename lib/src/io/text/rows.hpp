// Turns a stretch of a table's rows into numbers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/layout.hpp"

namespace idwgrid::text {

struct Rows {
  /// One for each of Layout::used. NaN marks a missing value.
  std::vector<std::vector<double>> columns;
  std::size_t skipped = 0;
  std::size_t comments = 0;
  /// How far parsing got: past the last row, or to the start of a faulty one.
  std::size_t bytes = 0;
  std::size_t lines = 0;
  /// What is wrong with the row that parsing stopped at, or empty.
  std::string fault;
  /// The fault is a quote still open at the end of the text, so more text may mend it.
  bool wants_more = false;
};

/// Parses the records that start in the first `length` bytes of `text`, into the storage that
/// `rows` already has. The last of them may run further.
void parse_rows(std::string_view text, std::size_t length, const Layout& layout, Rows& rows);

}  // namespace idwgrid::text
