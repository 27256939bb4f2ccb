#include "io/read/text/sample.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/numbers.hpp"

namespace idwgrid::text {
namespace {

constexpr std::array separators{';', '\t', ',', '|', whitespace};
constexpr std::size_t sampled_rows = 500;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20U;

Split split_by(char separator, std::string_view text, std::size_t start) {
  Split split{separator};
  std::map<std::size_t, std::size_t> rows_of_width;
  Records cursor(text, separator);
  Record record;
  for (std::size_t rows = 0;
       rows < sampled_rows && cursor.offset() < std::min(text.size(), sampled_bytes);) {
    cursor.read(record);
    if (record.filled() == 0 || record.offset < start) continue;
    split.records.push_back(record);
    if (!is_comment(record)) ++rows;
    const std::size_t numbers = numbers_in(record);
    if (numbers < 2) continue;
    split.numbers += std::min<std::size_t>(numbers, 3);
    if (++rows_of_width[record.fields.size()] > split.regular_rows) {
      split.width = record.fields.size();
      ++split.regular_rows;
    }
  }
  return split;
}

std::size_t first_numeric_row(const Split& split) {
  std::vector<Record> rows;
  std::ranges::copy_if(split.records, std::back_inserter(rows),
                       [](const Record& record) { return numbers_in(record) >= 2; });
  const std::vector<Column> columns = tally(rows, split.width);
  const auto found = std::ranges::find_if(split.records, [&](const Record& record) {
    std::size_t numbers = 0;
    for (std::size_t i = 0; i < std::min(columns.size(), record.fields.size()); ++i) {
      if (columns[i].numbers >= columns[i].texts && is_number(record.at(i))) ++numbers;
    }
    return numbers >= 2 && !is_comment(record);
  });
  return static_cast<std::size_t>(found - split.records.begin());
}

/// Of the records from offset `start` on.
Split best_split(std::string_view text, std::size_t start) {
  Split best;
  for (const char separator : separators) {
    Split split = split_by(separator, text, start);
    if (std::pair(split.numbers, split.regular_rows) > std::pair(best.numbers, best.regular_rows)) {
      best = std::move(split);
    }
  }
  best.first_numeric = first_numeric_row(best);
  return best;
}

}  // namespace

Split sample_table(std::string_view text, const ReadOptions& options) {
  Split split = best_split(text, 0);
  const Sample records = split.records;
  if (split.first_numeric == records.size()) return split;
  const auto numeric = records.begin() + static_cast<std::ptrdiff_t>(split.first_numeric);

  const auto names_axes = [&](const Record& record) {
    return names_recognised(record.fields, options) >= 2;
  };
  const bool by_name = options.columns.empty() && !is_number(options.x);
  auto header = records.end();
  if (by_name && std::none_of(records.begin(), numeric + 1, names_axes)) {
    header = std::find_if(numeric, records.end(), [&](const Record& record) {
      return looks_like_header(record) && names_axes(record);
    });
  }
  const bool is_below = header != records.end();
  const auto row = std::find_if(
      is_below ? header : numeric, records.end(),
      [&](const Record& record) { return numbers_in(record) >= 2 && !names_axes(record); });
  const auto next_header = std::find_if(row, records.end(), looks_like_header);
  if (row == records.end() || (!is_below && next_header == records.end())) return split;

  if (next_header != records.end()) text = text.substr(0, next_header->offset);
  Split table = best_split(text, is_below ? header->offset : 0);
  table.lines_above = is_below ? header->line : 0;
  return table;
}

bool is_lone_header(std::string_view text, const ReadOptions& options) {
  return text.size() < sampled_bytes && std::ranges::any_of(separators, [&](char separator) {
           std::vector<Record> records = split_by(separator, text, 0).records;
           const auto names_axes = [&](const Record& record) {
             return names_recognised(record.fields, options) >= 2;
           };
           const bool has_header = std::ranges::any_of(records, names_axes);
           std::erase_if(records, [](const Record& record) { return is_comment(record); });
           return has_header && records.size() <= 1 && std::ranges::all_of(records, names_axes);
         });
}

std::vector<Column> tally(Sample records, std::size_t width) {
  std::vector<Column> columns(width);
  for (const Record& record : records) {
    if (is_comment(record)) continue;
    for (std::size_t i = 0; i < std::min(width, record.fields.size()); ++i) {
      if (is_missing(record.at(i))) continue;
      ++(is_number(record.at(i)) ? columns[i].numbers : columns[i].texts);
    }
  }
  return columns;
}

std::size_t numbers_in(const Record& record) {
  if (is_comment(record)) return 0;
  return static_cast<std::size_t>(std::ranges::count_if(record.fields, is_number));
}

bool looks_like_header(const Record& record) {
  if (is_comment(record) || numbers_in(record) > 0) return false;
  std::set<std::string_view> words;
  std::ranges::copy_if(record.fields, std::inserter(words, words.end()), is_text);
  return words.size() >= 3;
}

}  // namespace idwgrid::text
