#include "base/strings.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace idwgrid {

std::string shown(std::string_view field) {
  const auto continues_character = [](char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
  };
  std::size_t length = std::min<std::size_t>(field.size(), 48);
  while (length < field.size() && length > 0 && continues_character(field[length])) --length;
  std::string text(field.substr(0, length));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return '"' + text + (length < field.size() ? "...\"" : "\"");
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string spelled(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace idwgrid
