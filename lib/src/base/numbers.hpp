// The ways that tables spell numbers, and the lack of one.
#pragma once

#include <optional>
#include <string_view>

namespace idwgrid::text {

/// Whether the field is empty, NA, NaN or a spreadsheet's error.
[[nodiscard]] bool is_missing(std::string_view field);

/// A field's finite value under each decimal mark; the other mark may then group thousands.
/// "12,5" has only the second reading, "1,234" has two that differ, and "12" two that agree.
struct Readings {
  std::optional<double> point;
  std::optional<double> comma;

  [[nodiscard]] bool any() const { return point || comma; }
  [[nodiscard]] bool differ() const { return point && comma && *point != *comma; }
};

[[nodiscard]] Readings readings(std::string_view field);

[[nodiscard]] inline bool is_number(std::string_view field) {
  return readings(field).any();
}

/// Neither a number nor a missing one.
[[nodiscard]] inline bool is_text(std::string_view field) {
  return !is_missing(field) && !is_number(field);
}

/// How one table writes numbers.
struct Notation {
  bool decimal_comma = false;
  /// The user said so, which settles that the other mark groups thousands.
  bool stated = false;

  /// False, too, for a number that could be meant in another way.
  [[nodiscard]] bool parse(std::string_view field, double& value) const;
};

}  // namespace idwgrid::text
