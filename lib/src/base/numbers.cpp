#include "base/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "base/compiler.hpp"
#include "base/strings.hpp"

namespace idwgrid::text {
namespace {

using namespace std::string_view_literals;

constexpr std::array missing_words{"na"sv,      "n/a"sv,   "nan"sv,     "-nan"sv,   "null"sv,
                                   "<null>"sv,  "#n/a"sv,  "#div/0!"sv, "#name?"sv, "#value!"sv,
                                   "#spill!"sv, "#ref!"sv, "#num!"sv,   "#null!"sv, "#calc!"sv};

/// A space, an apostrophe, a no-break space and a narrow one: never decimal marks.
constexpr std::array neutral_group_marks{" "sv, "'"sv, "\u00A0"sv, "\u202F"sv};

constexpr std::size_t longest_number = 128;

bool parse_plain(std::string_view field, double& value) {
  const char* end = field.data() + field.size();
  const auto [stop, error] = number_from_chars(field.data(), end, value);
  return error == std::errc{} && stop == end && std::isfinite(value);
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::size_t leading_digits(std::string_view text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  return count;
}

/// Respells the field as from_chars wants it.
std::optional<double> reading(std::string_view rest, std::string_view decimal_mark,
                              std::string_view group_mark) {
  if (rest.size() > longest_number) return std::nullopt;
  std::array<char, longest_number> plain;
  char* end = plain.data();
  const auto take = [&](std::size_t count) {
    end = std::copy_n(rest.data(), count, end);
    rest.remove_prefix(count);
  };

  if (!skip(rest, "+") && (skip(rest, "-") || skip(rest, "\u2212"))) *end++ = '-';
  const std::size_t digits = leading_digits(rest);
  const bool may_group = digits >= 1 && digits <= 3 && rest[0] != '0';
  if (digits == 0 && !rest.starts_with(decimal_mark)) return std::nullopt;
  take(digits);
  if (may_group) {
    for (const std::string_view mark : neutral_group_marks) {
      if (rest.starts_with(mark)) group_mark = mark;
    }
    while (skip(rest, group_mark)) {
      if (leading_digits(rest) != 3) return std::nullopt;
      take(3);
    }
  }
  if (skip(rest, decimal_mark)) {
    // "12," is a number and a separator.
    if (decimal_mark == "," && leading_digits(rest) == 0) return std::nullopt;
    *end++ = '.';
  } else if (rest.starts_with('.')) {
    return std::nullopt;
  }
  // Fortran writes 1.5D+02.
  const std::size_t exponent = std::min(rest.find("D+"), rest.find("D-"));
  char* tail = end;
  take(rest.size());
  if (exponent != std::string_view::npos) tail[exponent] = 'e';
  double value = 0;
  if (!parse_plain({plain.data(), end}, value)) return std::nullopt;
  return value;
}

}  // namespace

bool is_missing(std::string_view field) {
  if (field.empty()) return true;
  return field.size() < 8 &&
         std::ranges::find(missing_words, lower_case(field)) != missing_words.end();
}

Readings readings(std::string_view field) {
  return {reading(field, ".", ","), reading(field, ",", ".")};
}

bool Notation::parse(std::string_view field, double& value) const {
  if (!decimal_comma && parse_plain(field, value)) return true;

  const auto own = decimal_comma ? reading(field, ",", ".") : reading(field, ".", ",");
  const bool has_other_mark = field.find(decimal_comma ? '.' : ',') != std::string_view::npos;
  if (!stated && has_other_mark) {
    const Readings both = readings(field);
    if (both.differ()) return false;
    // Coordinates from one program often stand beside values typed into another.
    if (decimal_comma && both.point) {
      value = *both.point;
      return true;
    }
  }
  if (own) value = *own;
  return own.has_value();
}

}  // namespace idwgrid::text
