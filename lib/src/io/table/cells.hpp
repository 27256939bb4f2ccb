// What the text in a cell or a field stands for, under the user's options.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "base/numbers.hpp"
#include "idwgrid/io.hpp"

namespace idwgrid::text {

/// The limit in <0.5, ND(0.5) or 0.5 U; empty text for ND, BDL or <LOQ; none for anything else.
[[nodiscard]] std::optional<std::string_view> detection_limit_in(std::string_view field);

struct CellFault {
  /// Starts as `holds "12..5", which`, and has the way out on its second line.
  Prose cause;
  /// False where only an option can settle the cell, since losing it would change the map.
  bool may_skip = true;
};

/// Rows that are mostly bad are no damaged table, but one that is misunderstood. Skipping them is
/// then neither offered nor done, in any format.
[[nodiscard]] inline bool are_mostly_bad(std::size_t bad_rows, std::size_t other_rows) {
  return bad_rows > other_rows;
}

/// The field as one word to a shell, for a message that suggests an option.
[[nodiscard]] std::string as_argument(std::string_view field);

struct CellReader {
  Notation notation;
  /// In lower case.
  std::vector<std::string> missing;
  BelowLimit below_limit = BelowLimit::refuse;

  CellReader() = default;
  explicit CellReader(const ReadOptions& options);

  [[nodiscard]] bool is_missing(std::string_view field) const;
  /// NaN for a missing one. False where the field is neither.
  [[nodiscard]] bool read_number(std::string_view field, double& number) const;
  /// The same, with what stands for a result below a detection limit.
  [[nodiscard]] bool read_value(std::string_view field, double& value) const;
  /// Why one of those returned false.
  [[nodiscard]] CellFault fault(std::string_view field, bool is_value) const;
};

}  // namespace idwgrid::text
