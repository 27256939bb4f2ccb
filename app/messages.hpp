#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace idwgrid::app {

/// Prints `text` on standard error after the program's name, with later lines aligned under the
/// first. Control characters, which a file's text may bring, show as "?".
void say(std::string_view text);

void warn(const std::vector<std::string>& warnings);

}  // namespace idwgrid::app
