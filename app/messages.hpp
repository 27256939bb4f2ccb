#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace idwgrid::app {

/// With "?" for whatever a file's text may bring that a terminal would act on: control characters
/// but the line break, those from U+0080 to U+009F too, and bytes that aren't UTF-8.
[[nodiscard]] std::string printable(std::string_view text);

/// Prints that on standard error after the program's name, with later lines aligned under the
/// first.
void say(std::string_view text);

void warn(const std::vector<std::string>& warnings);

}  // namespace idwgrid::app
