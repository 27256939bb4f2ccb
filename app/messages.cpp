#include "messages.hpp"

#include <cctype>
#include <iostream>
#include <string>

namespace idwgrid::app {

void say(std::string_view text) {
  std::string lines = "idwgrid: ";
  const std::string indent(lines.size(), ' ');
  for (const char c : text) {
    if (c == '\n') {
      lines += '\n' + indent;
    } else {
      lines += std::iscntrl(static_cast<unsigned char>(c)) != 0 ? '?' : c;
    }
  }
  std::cerr << lines + '\n';
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say("warning: " + warning);
}

}  // namespace idwgrid::app
