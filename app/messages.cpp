#include "messages.hpp"

#include <bit>
#include <iostream>

namespace idwgrid::app {

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size();) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[i + at]); };
    const auto announced = static_cast<std::size_t>(std::countl_one(byte(0)));
    std::size_t length = 1;
    while (length < announced && i + length < text.size() && byte(length) >> 6U == 2) ++length;
    const bool is_plain = announced == 0 ? (byte(0) >= ' ' && byte(0) != 0x7F) || byte(0) == '\n'
                                         : length > 1 && length == announced && byte(0) >= 0xC2 &&
                                               (byte(0) > 0xC2 || byte(1) >= 0xA0);
    safe += is_plain ? text.substr(i, length) : "?";
    i += length;
  }
  return safe;
}

void say(std::string_view text) {
  std::string lines = "idwgrid: ";
  const std::string indent(lines.size(), ' ');
  for (const char c : printable(text)) lines += c == '\n' ? c + indent : std::string(1, c);
  std::cerr << lines + '\n';
}

void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) say("warning: " + warning);
}

}  // namespace idwgrid::app
