#include "io/table/sample.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/numbers.hpp"

namespace idwgrid::text {
namespace {

constexpr std::array separators{';', '\t', ',', '|', whitespace};
constexpr std::size_t sampled_rows = 500;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20U;

/// The first field of a location that isn't two numbers, or past the last. Forms that another
/// separator could make of plain numbers, such as "40 15", count only under a header.
std::size_t written_location(const Record& record) {
  if (is_comment(record) || is_row_of_widths(record)) return record.fields.size();
  const auto is_angle = [&](std::string_view field) {
    const std::optional<Angle> angle = angle_in(field);
    if (record.fits_header) return angle || packed_angle_in(field);
    return angle && (angle->is_certain || std::ranges::count(field, ':') == 2);
  };
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const std::string_view field = record.fields[i];
    if (!has_digit(field) || (!record.fits_header && is_number(field))) continue;
    if (is_angle(field) && is_angle(record.at(i + 1))) return i;
    // Between spaces, 40° 15' 36" N is several fields.
    const auto rest = std::span(record.fields).subspan(i + 1);
    const auto is_degrees = [](std::string_view other) {
      return other.ends_with("\u00B0") && angle_in(other);
    };
    if (is_degrees(field) &&
        std::ranges::any_of(rest.first(std::min<std::size_t>(rest.size(), 4)), is_degrees))
      return i;
    // Alone on its line, the pair is rather two columns.
    if (record.fields.size() == 1 && field.find('(') == std::string_view::npos) continue;
    if (const auto pair = pair_in(field); pair && (pair->is_certain || record.fits_header))
      return i;
  }
  return record.fields.size();
}

Split split_by(char separator, std::string_view text, std::size_t start,
               bool hash_starts_id = false) {
  Split split{.separator = separator, .hash_starts_id = hash_starts_id};
  std::size_t header_width = 0;
  std::map<std::size_t, std::size_t> rows_of_width;
  Records cursor(text, separator, hash_starts_id);
  Record record;
  for (std::size_t rows = 0;
       rows < sampled_rows && cursor.offset() < std::min(text.size(), sampled_bytes);) {
    cursor.read(record);
    if (record.filled() == 0 || record.offset < start) continue;
    std::size_t numbers = numbers_in(record);
    record.fits_header = separator != whitespace && header_width > 1 &&
                         record.fields.size() == header_width && has_digit(record.text);
    if (numbers < 3 && written_location(record) < record.fields.size()) numbers += 2;
    if (numbers == 0 && split.regular_rows == 0 && !is_comment(record))
      header_width = record.fields.size();
    split.records.push_back(record);
    if (!is_comment(record)) ++rows;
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
  std::ranges::copy_if(split.records, std::back_inserter(rows), is_located);
  const std::vector<Column> columns = tally(rows, split.width);
  const auto found = std::ranges::find_if(split.records, [&](const Record& record) {
    std::size_t numbers = 0;
    for (std::size_t i = 0; i < std::min(columns.size(), record.fields.size()); ++i) {
      if (columns[i].numbers >= columns[i].texts && is_number(record.at(i))) ++numbers;
    }
    if (numbers >= 2 || is_comment(record)) return !is_comment(record);
    const std::size_t place = written_location(record);
    return place < std::min(columns.size(), record.fields.size()) &&
           (columns[place].texts >= columns[place].numbers || is_number(record.at(place)));
  });
  return static_cast<std::size_t>(found - split.records.begin());
}

/// Of the records from offset `start` on.
Split best_split(std::string_view text, std::size_t start, bool hash_starts_id = false) {
  Split best;
  for (const char separator : separators) {
    Split split = split_by(separator, text, start, hash_starts_id);
    if (std::pair(split.numbers, split.regular_rows) > std::pair(best.numbers, best.regular_rows)) {
      best = std::move(split);
    }
  }
  best.first_numeric = first_numeric_row(best);
  return best;
}

/// Geo-EAS and GSLIB: a title, the number of columns, a line that names each, and then the rows.
std::optional<Split> geo_eas_split(std::string_view text, const ReadOptions& options) {
  std::size_t start = next_line(text, 0);
  const auto take_line = [&] {
    const std::string_view line = text.substr(start, next_line(text, start) - start);
    start += line.size();
    return trimmed(line.substr(0, line.find_first_of("\r\n")));
  };
  const auto first_word = [](std::string_view line) {
    return line.substr(0, line.find_first_of(" \t"));
  };
  const std::string_view count = first_word(take_line());
  if (!is_whole_number(count) || count.size() > 4) return std::nullopt;
  std::vector<std::string_view> lines(std::stoul(std::string(count)));
  std::multiset<std::string> words;
  for (std::string_view& line : lines) {
    line = take_line();
    if (line.empty() || is_number(first_word(line))) return std::nullopt;
    words.insert(lower_case(first_word(line)));
  }
  Split split = best_split(text, start);
  if (lines.size() < 2 || split.records.empty() || numbers_in(split.records[0]) != lines.size() ||
      split.records[0].filled() != lines.size())
    return std::nullopt;

  // A unit or a description may follow the name.
  std::vector<std::string> asked = options.values;
  asked.insert(asked.end(), {options.x, options.y, options.weight, options.band_by});
  for (const std::string_view line : lines) {
    const auto is_line = [&](const std::string& name) {
      return lower_case(name) == lower_case(line);
    };
    const bool is_whole =
        words.count(lower_case(first_word(line))) > 1 || std::ranges::any_of(asked, is_line);
    split.names.emplace_back(is_whole ? line : first_word(line));
  }
  return split;
}

/// Of a table whose rows all start with #, unless they are rows of x, y and z that were put aside.
std::optional<Split> hashed_split(std::string_view text, const ReadOptions& options) {
  Split split = best_split(text, 0, true);
  if (split.first_numeric == split.records.size()) return std::nullopt;
  const bool starts_with_id =
      split.first_numeric == 0
          ? numbers_in(split.records[0]) >= 3
          : names_recognised({split.records[split.first_numeric - 1].at(0)}, options) == 0;
  return starts_with_id ? std::optional(std::move(split)) : std::nullopt;
}

Split first_table(std::string_view text, const ReadOptions& options) {
  if (auto described = geo_eas_split(text, options)) return std::move(*described);
  Split split = best_split(text, 0);
  const Sample records = split.records;
  if (split.first_numeric == records.size()) return hashed_split(text, options).value_or(split);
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
  const auto row =
      std::find_if(is_below ? header : numeric, records.end(),
                   [&](const Record& record) { return is_located(record) && !names_axes(record); });
  const auto next_header = std::find_if(row, records.end(), looks_like_header);
  if (row == records.end() || (!is_below && next_header == records.end())) return split;

  if (next_header != records.end()) text = text.substr(0, next_header->offset);
  Split table = best_split(text, is_below ? header->offset : 0);
  table.lines_above = is_below ? header->line : 0;
  return table;
}

}  // namespace

Split sample_table(std::string_view text, const ReadOptions& options) {
  Split split = first_table(text, options);
  split.first_line = options.skip_lines;
  return split;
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

std::vector<Column> tally(Sample records, std::size_t width, const CellReader& cells) {
  std::vector<Column> columns(width);
  for (const Record& record : records) {
    if (is_comment(record)) continue;
    for (std::size_t i = 0; i < std::min(width, record.fields.size()); ++i) {
      const std::string_view cell = record.at(i);
      if (cells.is_missing(cell)) continue;
      const bool is_limit = cells.below_limit != BelowLimit::refuse && detection_limit_in(cell);
      ++(is_number(cell) || is_limit ? columns[i].numbers : columns[i].texts);
    }
  }
  return columns;
}

std::size_t numbers_in(const Record& record) {
  if (is_comment(record)) return 0;
  return static_cast<std::size_t>(std::ranges::count_if(record.fields, is_number));
}

bool is_located(const Record& record) {
  return numbers_in(record) >= 2 || written_location(record) < record.fields.size();
}

bool is_row_of_widths(const Record& record) {
  const auto is_width = [](std::string_view field) {
    return field.size() > 1 &&
           std::string_view("sdnSDN").find(field.back()) != std::string_view::npos &&
           is_whole_number(field.substr(0, field.size() - 1));
  };
  return record.fields.size() > 2 && std::ranges::all_of(record.fields, is_width);
}

bool looks_like_header(const Record& record) {
  if (is_comment(record) || numbers_in(record) > 0 || is_located(record)) return false;
  std::set<std::string_view> words;
  std::ranges::copy_if(record.fields, std::inserter(words, words.end()), is_text);
  return words.size() >= 3;
}

}  // namespace idwgrid::text
