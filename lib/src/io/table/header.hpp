// Which line names a table's columns, and how its names stand over the rows' fields.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/io.hpp"
#include "io/table/sample.hpp"
#include "io/table/spacing.hpp"

namespace idwgrid::text {

struct Header {
  /// Among the split's records. Null where no one line names the columns.
  const Record* record = nullptr;
  /// One for each column, empty where it has none.
  std::vector<std::string> names;
  std::optional<FixedWidths> widths;
  /// The first column is text, and the second a number, so a name may have several words.
  bool starts_with_words = false;
  /// Where the names may stand over other columns than they were meant to.
  Prose warning;
};

/// `split` has a row of numbers. Throws InputError where the header and the rows disagree.
[[nodiscard]] Header find_header(const Split& split, const ReadOptions& options,
                                 const std::string& file);

}  // namespace idwgrid::text
