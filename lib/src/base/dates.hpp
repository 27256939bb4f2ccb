// The dates that a column's entries, or the names of columns, stand for, and their order.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "base/message.hpp"

namespace idwgrid::text {

using Instant = std::chrono::sys_time<std::chrono::milliseconds>;

struct Dates {
  /// Most of the entries are written as dates, with a year of four digits.
  bool found = false;
  /// One for each entry, in UTC where they name a zone. Empty where there is a `doubt`.
  std::vector<Instant> instants;
  /// Why entries that are written as dates can't all be read.
  Prose doubt;
};

/// Reads such as 2005-01-31, 20050131, 31.1.2005, 1/31/2005, 31 Jan 2005 and 2005-01, each perhaps
/// with a time and a zone. The day is told from the month only where one order fits every entry.
[[nodiscard]] Dates dates_of(const std::vector<std::string>& entries);

/// The indices of `keys`: numbers by size, dates and months by time, and other text with its
/// numbers by size ("run 2" before "run 10"). Dates whose day can't be told from their month stay
/// in the order given.
[[nodiscard]] std::vector<std::size_t> natural_order(const std::vector<std::string>& keys);

}  // namespace idwgrid::text
