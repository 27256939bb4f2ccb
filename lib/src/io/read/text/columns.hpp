// Which columns hold the coordinates and the values.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "idwgrid/io.hpp"

namespace idwgrid::text {

struct Column {
  /// Empty where the table gives none.
  std::string name;
  /// Among the first rows.
  std::size_t numbers = 0;
  std::size_t texts = 0;
};

/// How many of x, y and the values asked for `names` would supply by name.
[[nodiscard]] std::size_t names_recognised(const std::vector<std::string_view>& names,
                                           const ReadOptions& options);

/// Whether these are usual names for longitude and latitude.
[[nodiscard]] bool named_as_degrees(std::string_view x, std::string_view y);

struct Choice {
  /// The indices of x, y and each value, in that order.
  std::vector<std::size_t> used;
  /// The column of `band_by`.
  std::optional<std::size_t> key;
  std::optional<std::size_t> weight;
  /// A name for every column: its own, or x, y, z, id or description, or else such as column5.
  std::vector<std::string> names;
};

/// Throws InputError, which starts with `file` and lists the columns, where one is unknown or more
/// than one choice makes sense.
[[nodiscard]] Choice choose_columns(const std::vector<Column>& columns, const ReadOptions& options,
                                    const std::string& file);

}  // namespace idwgrid::text
