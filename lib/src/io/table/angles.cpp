#include "io/table/angles.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "base/compiler.hpp"
#include "base/numbers.hpp"
#include "base/strings.hpp"
#include "io/table/records.hpp"
#include "pipeline/checks/column_names.hpp"

namespace idwgrid::text {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view digit_characters = "0123456789";
constexpr std::size_t longest_location = 160;

/// What may follow degrees, minutes and seconds, in lower case, with a space on either side of
/// each. A quoted cell still has its quotes doubled.
constexpr std::array unit_marks{
    " \u00B0 \u00BA \u02DA d deg deg. degrees o * ^ "sv,
    " ' \u2032 \u2019 \u2018 \u00B4 ` m min "sv,
    " \" \"\" '' \u2033 \u201D \u201C \u2032\u2032 \u2019\u2019 \u00B4\u00B4 s sec "sv};

bool is_unit_mark(std::string_view mark, std::size_t unit) {
  return unit_marks[unit].find(' ' + lower_case(mark) + ' ') != std::string_view::npos;
}

/// Takes a hemisphere from either end of `text`.
std::optional<Angle> take_hemisphere(std::string_view& text) {
  for (const std::size_t length : {6U, 5U, 4U, 1U}) {
    if (text.size() <= length) continue;
    const std::string_view rest = text.substr(0, text.size() - length);
    if (const auto before = hemisphere_in(text.substr(0, length))) {
      text = trimmed(text.substr(length));
      return before;
    }
    // The s of 15m30s, or of 15M30S, stands for seconds.
    const std::size_t mark = rest.find_last_not_of("0123456789., ");
    const bool is_seconds =
        mark != std::string_view::npos && mark + 1 < rest.size() && rest.back() != ' ' &&
        (text.back() == 's' ? rest[mark] == 'm' : text.back() == 'S' && rest[mark] == 'M');
    if (const auto after = hemisphere_in(text.substr(rest.size())); after && !is_seconds) {
      text = trimmed(rest);
      return after;
    }
  }
  return std::nullopt;
}

/// Takes up to three digits, with any decimals.
std::optional<double> take_number(std::string_view& text, bool& has_decimals) {
  std::size_t length = std::min(text.find_first_not_of(digit_characters), text.size());
  if (length == 0 || length > 3) return std::nullopt;
  has_decimals = length < text.size() && (text[length] == '.' || text[length] == ',');
  if (has_decimals) {
    length = std::min(text.find_first_not_of(digit_characters, length + 1), text.size());
  }
  std::string digits(text.substr(0, length));
  if (digits.ends_with(',')) return std::nullopt;
  std::ranges::replace(digits, ',', '.');
  text.remove_prefix(length);
  double number = 0;
  number_from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

std::optional<Pair> wkt_point(std::string_view text) {
  Pair pair{.is_wkt = true, .is_certain = true};
  const std::size_t semicolon = text.find(';');
  if (semicolon != std::string_view::npos && lower_case(text.substr(0, 5)) == "srid=") {
    pair.srid = text.substr(5, semicolon - 5);
    text.remove_prefix(semicolon + 1);
  }
  const std::size_t open = std::min(text.find('('), text.size());
  std::string kind = lower_case(text.substr(0, open));
  std::erase(kind, ' ');
  if (kind.starts_with("multi")) kind.erase(0, 5);
  if (!kind.starts_with("point")) return std::nullopt;
  if (kind.ends_with("empty")) return pair;
  const std::size_t first = text.find_first_not_of("( ", open);
  if (first == std::string_view::npos || !text.ends_with(')')) return std::nullopt;
  const auto numbers = words_in(text.substr(first, text.find(')', first) - first));
  const auto is_plain = [](std::string_view word) {
    return is_number(word) && word.find(',') == std::string_view::npos;
  };
  if (numbers.size() < 2 || numbers.size() > 4 || !std::ranges::all_of(numbers, is_plain) ||
      text.find(',') != std::string_view::npos) {
    return std::nullopt;
  }
  pair.parts = {numbers[0], numbers[1], numbers.size() > 2 && kind != "pointm" ? numbers[2] : ""};
  return pair;
}

/// Where exactly one `mark` in `text` has a coordinate on either side.
std::optional<Pair> pair_around(std::string_view mark, std::string_view text) {
  std::optional<Pair> found;
  for (std::size_t at = 0; (at = text.find(mark, at + 1)) != std::string_view::npos;) {
    const std::string_view first = trimmed(text.substr(0, at));
    const std::string_view second = trimmed(text.substr(at + mark.size()));
    const auto one = angle_in(first);
    const auto other = angle_in(second);
    const bool are_angles = one && other && one->is_certain == other->is_certain &&
                            one->axis.has_value() == other->axis.has_value();
    if (!are_angles && !(is_number(first) && is_number(second))) continue;
    if (found && found->parts[0] != first) return std::nullopt;
    found = Pair{.parts = {first, second}, .is_certain = are_angles && one->is_certain};
  }
  return found;
}

}  // namespace

std::optional<Angle> hemisphere_in(std::string_view field) {
  if (field.empty() || field.size() > 6 || has_digit(field)) return std::nullopt;
  const std::string word = lower_case(field);
  if (is_listed(word, " n north nord norte с.ш. 北 北緯 北纬 ")) return Angle{1, Axis::y, true};
  if (is_listed(word, " s south sud süd sur sul ю.ш. 南 南緯 南纬 "))
    return Angle{-1, Axis::y, true};
  if (is_listed(word, " e east ost este leste в.д. 東 东 東経 东经 "))
    return Angle{1, Axis::x, true};
  if (is_listed(word, " w west ouest oeste з.д. 西 西経 西经 ")) return Angle{-1, Axis::x, true};
  return std::nullopt;
}

std::optional<Angle> angle_in(std::string_view field) {
  if (field.size() > longest_location || !has_digit(field) || is_number(field)) return std::nullopt;
  const std::optional<Angle> hemisphere = take_hemisphere(field);
  Angle angle = hemisphere.value_or(Angle{.degrees = 1});
  for (const std::string_view sign : {"+"sv, "-"sv, "\u2212"sv}) {
    if (hemisphere || !field.starts_with(sign)) continue;
    angle.degrees = sign == "+" ? 1 : -1;
    field.remove_prefix(sign.size());
    break;
  }

  constexpr std::array<double, 3> in_a_degree{1, 60, 3600};
  double size = 0;
  bool has_decimals = false;
  for (std::size_t unit = 0; unit == 0 || !field.empty(); ++unit) {
    if (unit == in_a_degree.size() || has_decimals) return std::nullopt;
    const std::optional<double> number = take_number(field, has_decimals);
    // Rounding turns 59.996 seconds into 60.00.
    if (!number || (unit > 0 && *number > 60)) return std::nullopt;
    size += *number / in_a_degree[unit];
    const std::string_view gap = field.substr(0, field.find_first_of(digit_characters));
    field.remove_prefix(gap.size());
    const std::string_view mark = trimmed(gap);
    if (mark.empty()) continue;
    // Without a hemisphere, dashes make a date.
    const bool parts = mark == ":" || (hemisphere && (mark == "-" || mark == "_"));
    if (parts ? field.empty() : !is_unit_mark(mark, unit)) return std::nullopt;
    angle.is_certain |= !parts && (mark.size() > 1 || unit > 0);
  }
  if (size > (angle.axis == Axis::y ? 90 : 360)) return std::nullopt;
  angle.degrees *= size;
  return angle;
}

std::optional<Angle> packed_angle_in(std::string_view field, AngleForm form) {
  Angle side = take_hemisphere(field).value_or(Angle{.degrees = 1});
  if (!side.axis && (field.starts_with('-') || field.starts_with('+'))) {
    side.degrees = field[0] == '-' ? -1 : 1;
    field.remove_prefix(1);
  }
  const std::size_t mark = std::min(field.find_first_of(".,"), field.size());
  std::string whole(field.substr(0, mark));
  std::string decimals(field.substr(std::min(mark + 1, field.size())));
  if (!is_whole_number(whole) || !is_whole_number(decimals + '0')) return std::nullopt;
  if (form == AngleForm::dd_mmss) {
    whole += (decimals + "0000").substr(0, 4);
    decimals.erase(0, 4);
  }
  // The parts are counted from the right, so leading zeros may have been lost.
  whole.insert(0, 7 - std::min<std::size_t>(whole.size(), 7), '0');
  if (form == AngleForm::ddmm && whole.starts_with("00")) whole.erase(0, 2);
  if (form != AngleForm::ddmm) whole.insert(whole.size() - 4, 1, ':');
  whole.insert(whole.size() - 2, 1, ':');
  const std::optional<Angle> size = angle_in(whole + '.' + decimals);
  if (!size || (side.axis == Axis::y && size->degrees > 90)) return std::nullopt;
  return Angle{side.degrees * size->degrees, side.axis};
}

std::optional<Pair> pair_in(std::string_view field) {
  if (field.size() < 3 || field.size() > longest_location) return std::nullopt;
  if (const auto point = wkt_point(field)) return point;
  // R writes c(1, 2).
  if (field.starts_with("c(")) field.remove_prefix(1);
  const bool in_brackets = (field.starts_with('(') && field.ends_with(')')) ||
                           (field.starts_with('[') && field.ends_with(']')) ||
                           (field.starts_with('{') && field.ends_with('}'));
  if (in_brackets) field = trimmed(field.substr(1, field.size() - 2));
  for (const std::string_view mark : {";"sv, "/"sv, ", "sv, " "sv, ","sv}) {
    if (auto pair = pair_around(mark, field)) {
      pair->is_certain |= in_brackets;
      return pair;
    }
  }
  return std::nullopt;
}

}  // namespace idwgrid::text
