// How a table is laid out, worked out from its first rows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "idwgrid/io.hpp"
#include "io/read/text/columns.hpp"
#include "io/read/where.hpp"

namespace idwgrid::text {

struct Layout {
  char separator = ',';
  Notation notation;
  std::vector<Column> columns;
  /// The indices of x, y, each value, and the weight where there is one.
  std::vector<std::size_t> used;
  bool weighted = false;
  /// The column whose entries name the bands.
  std::optional<std::size_t> key;
  /// The columns as the condition sees them, where there is one.
  std::vector<WhereColumn> filtered;
  /// The record_key of the header, if any, and of each title and row of units.
  std::string header;
  std::vector<std::string> captions;
  /// A row with fewer fields may have lost one in the middle.
  std::size_t fewest_fields = 0;
  /// The columns from this one on hold no numbers: descriptions, which may contain the separator.
  std::size_t free_text = 0;
  /// The bytes and the lines before the first row of data.
  std::size_t offset = 0;
  std::size_t line = 0;
  /// The titles, units and comments among those lines.
  std::size_t other_lines = 0;
  /// The lines of another table among them.
  std::size_t lines_above = 0;

  /// A column's name, or "column 3".
  [[nodiscard]] std::string title(std::size_t column) const;
};

/// `text` is the start of `file`, in whole lines. Throws InputError.
[[nodiscard]] Layout find_layout(std::string_view text, const ReadOptions& options,
                                 const std::string& file);

}  // namespace idwgrid::text
