#include "io/read/text/layout.hpp"

#include <algorithm>
#include <utility>

#include "io/read/empty_table.hpp"
#include "io/read/text/filter.hpp"
#include "io/read/text/records.hpp"
#include "io/read/text/sample.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

/// The record that names the columns, or null. It may be a comment, and it may be the first
/// numeric row itself, as in "x,y,2023,2024".
const Record* find_header(const Split& split, const ReadOptions& options) {
  const std::size_t first_numeric = split.first_numeric;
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
    throw InputError(prose(Location{file, header->line + 1}, "the header has ", names.size(),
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

/// Under the names that a condition may use, and without what titles and units would add.
std::vector<Column> filter_columns(Sample rows, const Choice& choice) {
  std::vector<Record> points;
  std::ranges::copy_if(rows, std::back_inserter(points),
                       [&](const Record& row) { return is_number(row.at(choice.used[0])); });
  std::vector<Column> columns = tally(points, choice.names.size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = choice.names[i];
  return columns;
}

}  // namespace

std::string Layout::title(std::size_t column) const {
  return columns[column].name.empty() ? message("column ", column + 1) : columns[column].name;
}

Layout find_layout(std::string_view text, const ReadOptions& options, const std::string& file) {
  const Split split = sample_table(text, options);
  const std::size_t first_numeric = split.first_numeric;
  const auto only_a_header = [&] {
    return EmptyTable(prose(Location{file}, "there are no usable points: only a header"));
  };
  if (first_numeric == split.records.size()) {
    if (is_lone_header(text, options)) throw only_a_header();
    throw InputError(
        prose(Location{file}, "there are no usable points: ",
              text.empty() ? "the file is empty" : "no row holds two coordinates as numbers",
              "\nGive a table in UTF-8 text, separated by commas, semicolons, tabs or spaces."));
  }
  const Record* header = find_header(split, options);
  const Sample records = split.records;
  Sample rows = header == nullptr ? records.subspan(first_numeric)
                                  : Sample(header + 1, records.data() + records.size());
  if (rows.empty()) throw only_a_header();

  Layout layout{.separator = split.separator, .lines_above = split.lines_above};
  layout.columns = describe_columns(split, header, rows, file);
  const Choice choice = choose_columns(layout.columns, options, file);
  layout.used = choice.used;
  layout.weighted = choice.weight.has_value();
  if (choice.weight) layout.used.push_back(*choice.weight);
  layout.key = choice.key;
  if (header == nullptr) {
    const auto first = std::ranges::find_if(
        records.first(first_numeric),
        [&](const Record& record) { return is_mangled_row(record, split.width, layout.used); });
    rows = Sample(first, records.end());
  }
  while (rows.size() > 1 && is_caption(rows.front(), layout.used)) rows = rows.subspan(1);
  if (header != nullptr) layout.header = record_key(*header);
  for (const Record& record : records.first(records.size() - rows.size())) {
    if (&record != header) layout.captions.push_back(record_key(record));
  }
  if (!options.where.empty()) {
    layout.filtered = typed_for(options.where, filter_columns(rows, choice), file);
  }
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
