#include "io/table/key_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>

#include "base/numbers.hpp"
#include "io/table/records.hpp"

namespace idwgrid::text {
namespace {

/// A run of digits or of letters. Numbers sort before words.
struct Token {
  std::string word;
  double number = 0;

  auto operator<=>(const Token&) const = default;
};

using Tokens = std::vector<Token>;

Tokens tokens_of(std::string_view key) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_letter = [](char c) { return static_cast<unsigned char>(c) >= 'a'; };
  const std::string lower = lower_case(key);
  Tokens tokens;
  char last = ' ';
  for (const char c : lower) {
    if (is_digit(c)) {
      if (!is_digit(last)) tokens.emplace_back();
      tokens.back().number = tokens.back().number * 10 + (c - '0');
    } else if (is_letter(c)) {
      if (!is_letter(last)) tokens.emplace_back();
      tokens.back().word += c;
    }
    last = c;
  }
  return tokens;
}

/// The year, month, day and time of a date that doesn't start with its year, or nothing.
std::optional<Tokens> year_first(Tokens date, bool day_first) {
  const auto named =
      std::ranges::find_if(date, [](const Token& token) { return month_named(token.word) != 0; });
  const auto month = named - date.begin();
  const bool has_name = named != date.end();
  if (has_name) *named = {.number = month_named(named->word)};

  const auto parts = std::min(std::ssize(date), std::ptrdiff_t{3});
  const auto end = date.begin() + parts;
  const auto is_word = [](const Token& token) { return !token.word.empty(); };
  if (parts == 0 || std::any_of(date.begin(), end, is_word)) return std::nullopt;
  if (has_name && date[0].number > 31) return date;
  if (date[0].number > 31 || (!has_name && parts < 3 && end[-1].number < 1000)) return std::nullopt;

  if (parts == 3) {
    if (has_name ? month == 1 : day_first) std::swap(date[0], date[1]);
    if (date[0].number > 12 || date[1].number > 31) return std::nullopt;
  }
  if (parts == 3 || end[-1].number > 31 || month == 1) std::rotate(date.begin(), end - 1, end);
  if (date.size() > 4 && (date.back().word == "am" || date.back().word == "pm")) {
    if (date[3].number == 12) date[3].number = 0;
    if (date.back().word == "pm") date[3].number += 12;
  }
  return date;
}

/// Nothing where `rank` gives nothing for some key.
template <typename Rank>
std::optional<std::vector<std::size_t>> order_by(const std::vector<std::string>& keys, Rank rank) {
  std::vector<typename decltype(rank(keys[0]))::value_type> ranks;
  for (const std::string& key : keys) {
    auto found = rank(key);
    if (!found) return std::nullopt;
    ranks.push_back(std::move(*found));
  }
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order,
                           [&](std::size_t a, std::size_t b) { return ranks[a] < ranks[b]; });
  return order;
}

}  // namespace

double month_named(const std::string& word) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  for (std::size_t i = 0; i < months.size() && word.size() >= 3; ++i) {
    if (months[i].starts_with(word)) return static_cast<double>(i + 1);
  }
  return 0;
}

std::vector<std::size_t> natural_order(const std::vector<std::string>& keys) {
  using Key = const std::string&;
  if (auto order = order_by(keys, [](Key key) { return readings(key).point; })) return *order;
  if (auto order = order_by(keys, [](Key key) { return readings(key).comma; })) return *order;

  const auto day_first = order_by(keys, [](Key key) { return year_first(tokens_of(key), true); });
  const auto day_second = order_by(keys, [](Key key) { return year_first(tokens_of(key), false); });
  if (day_first && day_second && day_first != day_second) {
    return *order_by(keys, [](Key) { return std::optional(0); });
  }
  if (day_first || day_second) return day_first ? *day_first : *day_second;
  return *order_by(keys, [](Key key) { return std::optional(tokens_of(key)); });
}

}  // namespace idwgrid::text
