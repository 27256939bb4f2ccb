#include "io/text/layout.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "io/text/records.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

constexpr std::size_t sampled_rows = 500;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20U;

using Sample = std::span<const Record>;

bool is_comment(const Record& record) {
  return record.kind == Record::Kind::comment;
}

std::size_t numbers_in(const Record& record) {
  if (is_comment(record)) return 0;
  return static_cast<std::size_t>(std::ranges::count_if(record.fields, is_number));
}

/// The first records under one separator, and how well it suits them.
struct Split {
  char separator = ',';
  /// Without the empty ones.
  std::vector<Record> records;
  /// Numbers count up to three a row, so that splitting descriptions gains nothing.
  std::size_t numbers = 0;
  /// The commonest number of fields in rows of numbers, and how many rows have it.
  std::size_t width = 0;
  std::size_t regular_rows = 0;
};

Split split_by(char separator, std::string_view text) {
  Split split{separator};
  std::map<std::size_t, std::size_t> rows_of_width;
  Records cursor(text, separator);
  Record record;
  for (std::size_t rows = 0;
       rows < sampled_rows && cursor.offset() < std::min(text.size(), sampled_bytes);) {
    cursor.read(record);
    if (record.filled() == 0) continue;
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

Split best_split(std::string_view text) {
  Split best;
  for (const char separator : {';', '\t', ',', '|', whitespace}) {
    Split split = split_by(separator, text);
    if (std::pair(split.numbers, split.regular_rows) > std::pair(best.numbers, best.regular_rows)) {
      best = std::move(split);
    }
  }
  return best;
}

std::vector<Column> tally(Sample records, std::size_t width) {
  std::vector<Column> columns(width);
  for (const Record& record : records) {
    if (is_comment(record)) continue;
    for (std::size_t i = 0; i < width; ++i) {
      if (is_missing(record.at(i))) continue;
      ++(is_number(record.at(i)) ? columns[i].numbers : columns[i].texts);
    }
  }
  return columns;
}

/// The first record with numbers in two of the columns that mostly hold numbers.
std::size_t first_numeric_row(const Split& split) {
  std::vector<Record> rows;
  std::ranges::copy_if(split.records, std::back_inserter(rows),
                       [](const Record& record) { return numbers_in(record) >= 2; });
  const std::vector<Column> columns = tally(rows, split.width);
  const auto found = std::ranges::find_if(split.records, [&](const Record& record) {
    std::size_t numbers = 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].numbers >= columns[i].texts && is_number(record.at(i))) ++numbers;
    }
    return numbers >= 2 && !is_comment(record);
  });
  return static_cast<std::size_t>(found - split.records.begin());
}

std::vector<std::string> names_in(const Record& header, char separator) {
  std::vector<std::string> names;
  for (const std::string_view field : header.fields) {
    std::string name(field);
    for (std::size_t at = 0; (at = name.find("\"\"", at)) != std::string::npos; ++at) {
      name.erase(at, 1);
    }
    const bool is_unit = name.starts_with('(') || name.starts_with('[');
    if (separator == whitespace && is_unit && !names.empty()) {
      names.back() += ' ' + name;
    } else {
      names.push_back(std::move(name));
    }
  }
  return names;
}

/// The record that names the columns, or null. It may be a comment, and it may be the first
/// numeric row itself, as in "x,y,2023,2024".
const Record* find_header(const Split& split, std::size_t first_numeric,
                          const ReadOptions& options) {
  const Record* header = nullptr;
  std::pair<bool, std::size_t> best{};
  for (std::size_t i = 0; i <= first_numeric && i < split.records.size(); ++i) {
    const Record& record = split.records[i];
    const std::size_t recognised = names_recognised(record.fields, options);
    const std::size_t names = names_in(record, split.separator).size();
    const bool fits = names == split.width;
    const bool is_wordy = names >= split.width && numbers_in(record) == 0;
    const bool qualifies = is_comment(record)
                               ? fits && recognised >= 2
                               : recognised >= 2 || (i < first_numeric && is_wordy &&
                                                     (fits || split.separator != whitespace));
    const std::pair rank(recognised >= 2 && fits, recognised);
    if (qualifies && (header == nullptr || rank > best)) {
      header = &record;
      best = rank;
    }
  }
  return header;
}

/// Coordinates with digits in them are data, however mangled.
bool has_digit(std::string_view field) {
  return field.find_first_of("0123456789") != std::string_view::npos;
}

/// Whether the record stands between the header and the data, as units or a rule do.
bool is_caption(const Record& record, const std::vector<std::size_t>& used) {
  const auto any = [&](auto test) {
    return std::ranges::any_of(used, [&](std::size_t i) { return test(record.at(i)); });
  };
  return is_comment(record) || (any(is_text) && !any(is_number) && !has_digit(record.at(used[0])) &&
                                !has_digit(record.at(used[1])));
}

/// Whether a record above a table without a header is one of its rows, rather than a title.
bool is_mangled_row(const Record& record, std::size_t width, const std::vector<std::size_t>& used) {
  return !is_comment(record) && record.fields.size() == width && has_digit(record.at(used[0])) &&
         has_digit(record.at(used[1]));
}

/// A comma is the decimal mark where a used column proves it, as "12,5" does; or where another
/// column does, and none proves the point.
bool shows_decimal_comma(Sample rows, const std::vector<std::size_t>& used) {
  bool comma = false;
  bool point = false;
  for (const Record& row : rows) {
    for (std::size_t i = 0; i < row.fields.size() && !is_comment(row); ++i) {
      const Readings cell = readings(row.fields[i]);
      const bool proves_comma = cell.comma && !cell.point;
      if (proves_comma && std::ranges::find(used, i) != used.end()) return true;
      comma |= proves_comma;
      point |= cell.point && !cell.comma;
    }
  }
  return comma && !point;
}

/// `rows` follow `header`, which may be null.
std::vector<Column> describe_columns(const Split& split, const Record* header, Sample rows,
                                     const std::string& file) {
  std::vector<std::string> names(split.width);
  if (header != nullptr) names = names_in(*header, split.separator);
  const auto fills_header = [&](const Record& row) {
    return !is_comment(row) && row.fields.size() >= names.size();
  };
  if (header != nullptr && split.separator == whitespace &&
      std::ranges::none_of(rows, fills_header)) {
    throw InputError(message(file, ":", header->line + 1, ": the header has ", names.size(),
                             " names, and the rows have ", split.width,
                             " fields\nPut names that contain spaces in quotes."));
  }
  std::vector<Column> columns = tally(rows, names.size());
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
  while (columns.size() > 3 && columns.back().name.empty() &&
         columns.back().numbers + columns.back().texts == 0) {
    columns.pop_back();
  }
  return columns;
}

}  // namespace

Layout find_layout(std::string_view text, const ReadOptions& options, const std::string& file) {
  const Split split = best_split(text);
  const std::size_t first_numeric = first_numeric_row(split);
  if (first_numeric == split.records.size()) {
    throw InputError(
        message(file, ": there are no usable points: ",
                text.empty() ? "the file is empty" : "no row holds two coordinates as numbers",
                "\nGive a table in UTF-8 text, separated by commas, semicolons, tabs or spaces."));
  }
  const Record* header = find_header(split, first_numeric, options);
  const Sample records = split.records;
  Sample rows = header == nullptr ? records.subspan(first_numeric)
                                  : Sample(header + 1, records.data() + records.size());
  if (rows.empty()) throw InputError(message(file, ": there are no usable points: only a header"));

  Layout layout{.separator = split.separator};
  layout.columns = describe_columns(split, header, rows, file);
  layout.used = choose_columns(layout.columns, options, file);
  if (header == nullptr) {
    const auto first = std::ranges::find_if(
        records.first(first_numeric),
        [&](const Record& record) { return is_mangled_row(record, split.width, layout.used); });
    rows = Sample(first, records.end());
  }
  while (rows.size() > 1 && is_caption(rows.front(), layout.used)) rows = rows.subspan(1);
  layout.offset = rows.front().offset;
  layout.line = rows.front().line;
  layout.other_lines = records.size() - rows.size() - (header == nullptr ? 0 : 1);

  layout.notation.stated = options.decimal != DecimalMark::automatic;
  layout.notation.decimal_comma = layout.notation.stated ? options.decimal == DecimalMark::comma
                                                         : shows_decimal_comma(rows, layout.used);

  const std::size_t past_used = std::ranges::max(layout.used) + 1;
  layout.free_text = past_used;
  for (std::size_t i = past_used; i < layout.columns.size(); ++i) {
    if (layout.columns[i].numbers > layout.columns[i].texts) layout.free_text = i + 1;
  }
  // Between spaces an empty field leaves no trace, so every column of numbers must be there.
  layout.fewest_fields = split.separator == whitespace ? layout.free_text : past_used;
  return layout;
}

}  // namespace idwgrid::text
