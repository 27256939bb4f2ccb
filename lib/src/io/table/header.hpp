// The second step in reading a table: which line names its columns, and how those names stand over
// the rows' fields.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/io.hpp"
#include "io/table/dialect.hpp"
#include "io/table/spacing.hpp"

namespace idwgrid::text {

struct Header {
  /// Its place among the dialect's records, where one line names the columns.
  std::optional<std::size_t> record;
  /// One for each column, empty where it has none.
  std::vector<std::string> names;
  std::optional<FixedWidths> widths;
  /// The first column is text, and the second a number, so a name may have several words.
  bool starts_with_words = false;

  /// Gives the row a field for each column, even where one holds spaces.
  void regroup(Record& row) const;
};

/// `header` overrides it. Throws InputError where the names and the rows disagree.
[[nodiscard]] Header find_header(const Dialect& dialect, const ReadOptions& options,
                                 const std::string& file);

}  // namespace idwgrid::text
