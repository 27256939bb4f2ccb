#include "io/table/plain_rows.hpp"

#include <cstdint>

#include "io/table/records.hpp"

namespace idwgrid::text {
namespace {

/// So many digits can't overflow 64 bits.
constexpr std::ptrdiff_t max_digits = 19;

/// Integers up to this and these powers are exact doubles, so their quotient is rounded only once.
constexpr std::uint64_t largest_exact = std::uint64_t{1} << 53U;
constexpr std::array<double, max_digits> powers_of_ten{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                       1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                       1e14, 1e15, 1e16, 1e17, 1e18};

/// Appends the digits at `next` to `number`, and returns how many there were.
std::ptrdiff_t take_digits(const char*& next, std::uint64_t& number) {
  const char* first = next;
  for (; *next >= '0' && *next <= '9'; ++next) {
    number = number * 10 + static_cast<std::uint64_t>(*next - '0');
  }
  return next - first;
}

}  // namespace

PlainRows::PlainRows(const Layout& layout)
    : layout_(layout),
      decimal_mark_(layout.cells.notation.decimal_comma ? ',' : '.'),
      fields_(layout.columns.size()),
      ends_field_(field_ends(layout.separator)) {
  for (const std::size_t column : layout.used) fields_[column].used = true;
}

inline const char* PlainRows::past_blanks(const char* next) const {
  while (is_blank(*next, layout_.separator)) ++next;
  return next;
}

inline const char* PlainRows::past_number(const char* next, double& value) const {
  const bool negative = *next == '-';
  next += negative ? 1 : 0;
  std::uint64_t number = 0;
  const std::ptrdiff_t whole = take_digits(next, number);
  std::ptrdiff_t decimals = 0;
  if (*next == decimal_mark_ && *next != layout_.separator) {
    decimals = take_digits(++next, number);
    if (decimals == 0) return nullptr;
  }
  if (whole == 0 || whole + decimals > max_digits || number > largest_exact) return nullptr;
  const double size =
      static_cast<double>(number) / powers_of_ten[static_cast<std::size_t>(decimals)];
  value = negative ? -size : size;
  return next;
}

inline const char* PlainRows::past_text(const char* next) const {
  // These may open a quote, a comment or a field of two words.
  if (*next == '"' || *next == '#' || *next == '/' || *next == '%' || *next == '<') return nullptr;
  while (!ends_field_[static_cast<unsigned char>(*next)]) ++next;
  return next;
}

std::size_t PlainRows::read(std::string_view text, std::span<double> cells) {
  const char* next = past_blanks(text.data());
  std::size_t count = 0;
  while (true) {
    if (count == fields_.size()) return 0;
    Field& field = fields_[count++];
    const char* end = field.used ? past_number(next, field.value) : past_text(next);
    if (end == nullptr) return 0;
    next = past_blanks(end);
    if (*next == '\n' || *next == '\r') break;
    if (*next == layout_.separator) {
      next = past_blanks(next + 1);
    } else if (layout_.separator != whitespace || next == end) {
      return 0;
    }
  }
  if (count < layout_.fewest_fields) return 0;
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = fields_[layout_.used[i]].value;
  const auto length = static_cast<std::size_t>(next - text.data());
  return length + (text.substr(length).starts_with("\r\n") ? 2 : 1);
}

}  // namespace idwgrid::text
