// Small conversions of text and numbers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace idwgrid {

/// False, too, for text with a zero byte, as UTF-16 has.
[[nodiscard]] bool is_utf8(std::string_view text);

/// A field in quotes for a message: shortened, in UTF-8, and with nothing that a terminal would act
/// on.
[[nodiscard]] std::string shown(std::string_view field);

/// With its ASCII letters in lower case.
[[nodiscard]] std::string lower_case(std::string_view text);

/// The shortest text that reads back as `value`.
[[nodiscard]] std::string spelled(double value);

/// "1 point" or "2 points".
[[nodiscard]] std::string counted(std::size_t count, const std::string& noun);

}  // namespace idwgrid
