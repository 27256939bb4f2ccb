// The order in which a person would list dates, numbers or labels.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace idwgrid::text {

/// From 1, or 0 for another word. `word` is in lower case.
[[nodiscard]] double month_named(const std::string& word);

/// The indices of `keys`: numbers by size, dates and months by time, and other text with its
/// numbers by size ("run 2" before "run 10"). Dates whose day can't be told from their month stay
/// in the order given.
[[nodiscard]] std::vector<std::size_t> natural_order(const std::vector<std::string>& keys);

}  // namespace idwgrid::text
