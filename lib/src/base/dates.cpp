#include "base/dates.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>

#include "base/numbers.hpp"
#include "base/strings.hpp"

namespace idwgrid::text {
namespace {

namespace chrono = std::chrono;

/// From 1, or 0 for another word. `word` is in lower case.
double month_named(const std::string& word) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  for (std::size_t i = 0; i < months.size() && word.size() >= 3; ++i) {
    if (months[i].starts_with(word)) return static_cast<double>(i + 1);
  }
  return 0;
}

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

/// An entry's numbers, and its pattern: Y for four digits, C for eight, n for one or two, M for a
/// month's name, f for a fraction of a second, and other text as it is.
struct DateParts {
  std::string pattern;
  std::vector<int> numbers;
};

DateParts date_parts(const std::string& entry) {
  const std::string lower = lower_case(entry);
  DateParts parts;
  for (std::size_t at = 0; at < lower.size();) {
    const auto run_of = [&](const char* characters) {
      return lower.substr(at, lower.find_first_not_of(characters, at) - at);
    };
    const std::string digits = run_of("0123456789");
    const std::string word = run_of("abcdefghijklmnopqrstuvwxyz");
    if (!digits.empty() && parts.pattern.ends_with(":n.")) {
      parts.pattern += 'f';
      parts.numbers.push_back(std::stoi((digits + "00").substr(0, 3)));
    } else if (!digits.empty()) {
      const std::size_t size = digits.size();
      parts.pattern += size <= 2 ? 'n' : size == 4 ? 'Y' : size == 8 ? 'C' : '?';
      parts.numbers.push_back(std::stoi(digits.substr(0, 8)));
    } else if (const int month = static_cast<int>(month_named(word)); month > 0) {
      parts.pattern += 'M';
      parts.numbers.push_back(month);
    } else {
      parts.pattern += word.empty() ? lower.substr(at, 1) : word;
    }
    at += std::max({digits.size(), word.size(), std::size_t{1}});
  }
  return parts;
}

struct WrittenDate {
  int year = 0;
  int month = 0;
  int day = 1;
  /// The two may be the other way round.
  bool may_swap = false;
  /// Since midnight, less the zone's offset. Nothing where what follows the date is no time.
  std::optional<chrono::milliseconds> time;
  bool has_zone = false;

  [[nodiscard]] std::optional<Instant> instant(bool swapped) const {
    swapped = swapped && may_swap;
    const chrono::year_month_day date{chrono::year(year),
                                      chrono::month(static_cast<unsigned>(swapped ? day : month)),
                                      chrono::day(static_cast<unsigned>(swapped ? month : day))};
    if (!date.ok() || !time) return std::nullopt;
    return chrono::sys_days(date) + *time;
  }
};

/// `rest` is the pattern after the date, whose numbers end before `next`.
void read_time_of_day(std::string_view rest, std::vector<int>::const_iterator next,
                      WrittenDate& date) {
  const auto take = [&](std::string_view start) {
    const bool is_there = rest.starts_with(start);
    if (is_there) rest.remove_prefix(start.size());
    return is_there;
  };
  chrono::milliseconds time{};
  if (take(" n:n") || take("tn:n")) {
    int hour = *next++;
    const int minute = *next++;
    const int second = take(":n") ? *next++ : 0;
    time = chrono::milliseconds(take(".f") ? *next++ : 0);
    take(" ");
    if (const bool is_late = take("pm"); is_late || take("am")) {
      if (hour > 12) return;
      hour = hour % 12 + (is_late ? 12 : 0);
    }
    time += chrono::hours(hour) + chrono::minutes(minute) + chrono::seconds(second);
    if (minute > 59 || second > 59 || time > chrono::hours(24)) return;
    const int sign = take("+") ? 1 : take("-") ? -1 : 0;
    date.has_zone = sign != 0 || take("z") || take("utc");
    if (sign != 0) {
      const bool is_packed = take("Y");
      if (!is_packed && !take("n")) return;
      const int offset = *next++;
      time -= sign * chrono::minutes(is_packed ? offset / 100 * 60 + offset % 100
                                               : offset * 60 + (take(":n") ? *next : 0));
    }
  }
  if (rest.empty()) date.time = time;
}

std::optional<WrittenDate> written_date(const std::string& entry) {
  auto [pattern, numbers] = date_parts(entry);
  // The order of the year, the month and the day in each form.
  constexpr auto forms =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"Ynn", "ymd"},
                                                                    {"YMn", "ymd"},
                                                                    {"nnY", "dmy"},
                                                                    {"nMY", "dmy"},
                                                                    {"MnY", "mdy"},
                                                                    {"Yn", "ym"},
                                                                    {"YM", "ym"},
                                                                    {"MY", "my"},
                                                                    {"nY", "my"},
                                                                    {"C", "c"}});
  for (const auto& [form, order] : forms) {
    std::size_t at = 0;
    const auto is_next = [&, &pattern = pattern](char part) {
      at = at == 0 ? 0 : pattern.find_first_not_of("-/._, ", at);
      return at < pattern.size() && pattern[at++] == part;
    };
    // Such as 2005.5 is a number.
    if (!std::ranges::all_of(form, is_next) || pattern == "Y.n" || pattern == "n.Y") continue;
    WrittenDate date{.may_swap = form == "nnY"};
    if (form == "C") {
      date = {numbers[0] / 10000, numbers[0] / 100 % 100, numbers[0] % 100};
    } else {
      for (std::size_t i = 0; i < order.size(); ++i)
        (order[i] == 'y' ? date.year : order[i] == 'm' ? date.month : date.day) = numbers[i];
    }
    read_time_of_day(std::string_view(pattern).substr(at), numbers.begin() + std::ssize(form),
                     date);
    // Without three separate parts, ids and seasons such as 2005-13 look much the same.
    const bool is_likely = date.instant(false) && date.year >= 1600 && date.year < 2400;
    return form.size() == 3 || is_likely ? std::optional(date) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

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

Dates dates_of(const std::vector<std::string>& entries) {
  std::vector<std::optional<WrittenDate>> written(entries.size());
  std::ranges::transform(entries, written.begin(), written_date);
  const auto is_written = [](const auto& date) { return date.has_value(); };
  if (2 * std::ranges::count_if(written, is_written) <= std::ssize(entries)) return {};

  // Each reading goes as far as the first entry that it doesn't fit.
  std::array<std::vector<Instant>, 2> read;
  for (std::size_t swapped = 0; swapped < 2; ++swapped) {
    for (const auto& date : written) {
      const auto instant = date ? date->instant(swapped == 1) : std::nullopt;
      if (!instant) break;
      read.at(swapped).push_back(*instant);
    }
  }
  const auto doubted = [&](std::size_t i, const std::string& why) {
    return Dates{
        true,
        {},
        prose(shown(entries[i]), why, "\nWrite every date as in 2005-01-31 or 2005-01-31T18:00.")};
  };
  const std::vector<Instant>& longer = read[0].size() >= read[1].size() ? read[0] : read[1];
  if (longer.size() < entries.size()) return doubted(longer.size(), " is no date like the others");
  if (read[0].size() == read[1].size() && read[0] != read[1]) {
    return doubted(
        static_cast<std::size_t>(std::ranges::mismatch(read[0], read[1]).in1 - read[0].begin()),
        " may have its day or its month first");
  }
  const auto has_zone = [](const auto& date) { return date && date->has_zone; };
  const auto bare = std::ranges::find_if_not(written, has_zone);
  if (bare != written.end() && std::ranges::any_of(written, has_zone)) {
    return doubted(static_cast<std::size_t>(bare - written.begin()),
                   " has no time zone, and other dates have one");
  }
  return {true, longer, {}};
}

}  // namespace idwgrid::text
