#include "base/strings.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace idwgrid {

namespace {

/// The bytes of the character that starts `text`, or 0 where that isn't UTF-8.
std::size_t character_length(std::string_view text) {
  const auto byte = [&](std::size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  const unsigned first = byte(0);
  if (first < 0x80) return 1;
  if (first < 0xC2 || first > 0xF4) return 0;
  // These bounds exclude overlong forms, surrogates and what lies beyond Unicode.
  const unsigned low = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
  const unsigned high = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
  const std::size_t length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  for (std::size_t i = 1; i < length; ++i) {
    if (byte(i) < (i == 1 ? low : 0x80) || byte(i) > (i == 1 ? high : 0xBF)) return 0;
  }
  return length;
}

}  // namespace

bool is_utf8(std::string_view text) {
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = character_length(text);
    if (length == 0 || text[0] == '\0') return false;
  }
  return true;
}

std::string shown(std::string_view field) {
  std::string text = "\"";
  for (std::size_t at = 0; at < field.size();) {
    const std::size_t length = character_length(field.substr(at));
    const std::string_view character = field.substr(at, std::max<std::size_t>(length, 1));
    at += character.size();
    if (at > 48) return text + "...\"";
    const bool is_control = character < " " || (character >= "\x7F" && character < "\u00A0");
    text += character == "\t" ? " " : length == 0 || is_control ? "?" : character;
  }
  return text + '"';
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
