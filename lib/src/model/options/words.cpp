#include "model/options/words.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/compiler.hpp"

namespace idwgrid {
namespace {

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The number that `text` starts with, which is then cut off.
template <typename Number>
std::optional<Number> take_number(std::string_view& text) {
  text = without_spaces(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [stop, error] = number_from_chars(text.data(), text.data() + text.size(), number);
  text = without_spaces(text.substr(static_cast<std::size_t>(stop - text.data())));
  return error == std::errc{} ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string Words::name() const {
  if (text_.empty()) refuse("a name");
  return text();
}

bool Words::on() const {
  if (!text_.empty()) refuse("no value");
  return true;
}

double Words::number(std::string_view form) const {
  std::string_view rest = text_;
  const auto found = take_number<double>(rest);
  if (!found || !rest.empty()) refuse(form);
  return *found;
}

std::size_t Words::count(std::size_t least, std::string_view alternative) const {
  const std::string form = message("a whole number from ", least, " up", alternative);
  std::string_view rest = text_;
  std::optional<std::size_t> whole = take_number<std::size_t>(rest);
  if (!whole || !rest.empty()) {
    const double real = number(form);
    if (!(real >= 0 && real < 0x1p64 && real == std::floor(real))) refuse(form);
    whole = static_cast<std::size_t>(real);
  }
  if (*whole < least) refuse(form);
  return *whole;
}

double Words::length(std::string_view form) const {
  std::string_view unit = text_;
  const auto size = take_number<double>(unit);
  if (!size) refuse(form);
  const auto length =
      units_->converted(*size, unit, prose(OptionName{std::string(option_)}, " ", text_));
  if (!length) refuse(message(form, " (units: ", UnitConverter::known_units, ")"));
  return *length;
}

std::size_t Words::bytes() const {
  std::string_view rest = text_;
  double size = take_number<double>(rest).value_or(0);
  std::string unit = lower_case(rest);
  std::erase(unit, ' ');
  const std::size_t prefix = unit.empty() ? std::string::npos : std::string("kmgt").find(unit[0]);
  if (prefix != std::string::npos) {
    size = std::ldexp(size, 10 * static_cast<int>(prefix + 1));
    unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  }
  if (!(size > 0 && size < 0x1p64) || !(unit.empty() || unit == "b")) {
    refuse("a size such as 512M or 2G");
  }
  return static_cast<std::size_t>(size);
}

Words Words::part(std::string_view text) const {
  Words piece = *this;
  piece.text_ = text;
  return piece;
}

std::vector<Words> Words::parts() const {
  std::vector<Words> found;
  for (std::size_t start = 0; start <= text_.size();) {
    const std::size_t end = std::min(text_.find(',', start), text_.size());
    found.push_back(part(without_spaces(text_.substr(start, end - start))));
    start = end + 1;
  }
  return found;
}

std::vector<Words> Words::parts(std::size_t count, std::string_view form) const {
  std::vector<Words> found = parts();
  if (found.size() != count) refuse(form);
  return found;
}

std::vector<double> Words::numbers(std::size_t count, std::string_view form) const {
  std::vector<double> found;
  for (const Words& each : parts(count, form)) found.push_back(each.number(form));
  return found;
}

void Words::refuse(std::string_view form) const {
  throw UsageError(
      prose(OptionName{std::string(option_)}, " takes ", form, ", not \"", given_, "\""));
}

}  // namespace idwgrid
