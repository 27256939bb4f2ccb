#include "io/read/text/rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/read/text/non_data_lines.hpp"
#include "io/read/text/plain_rows.hpp"
#include "io/read/values.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

Prose cell_fault(const Layout& layout, std::size_t column, std::string_view field) {
  const std::string& name = layout.columns[column].name;
  const std::string cell =
      message("column ", name.empty() ? std::to_string(column + 1) : shown(name), " holds ",
              shown(field), ", which ");
  const Readings number = readings(field);
  if (!number.any()) return prose(cell, "is not a number\nCorrect it, or leave the cell empty.");
  if (number.differ()) {
    return prose(cell, "may be ", number.point.value_or(0), " or ", number.comma.value_or(0),
                 "\nSay which with ", "decimal"_option, " point or ", "decimal"_option, " comma.");
  }
  return prose(cell, "doesn't go with a decimal ",
               layout.notation.decimal_comma ? "comma" : "point",
               "\nCorrect it, or set the mark with ", "decimal"_option, " point or ",
               "decimal"_option, " comma.");
}

/// Too many fields are harmless only where they come from a description after the numbers.
bool has_right_width(const Record& record, const Layout& layout) {
  if (record.fields.size() < layout.fewest_fields) return false;
  if (record.filled() <= layout.columns.size()) return true;
  std::size_t first = layout.free_text;
  while (record.fields[first].empty()) ++first;
  return is_text(record.fields[first]);
}

}  // namespace

RowParser::RowParser(const Layout& layout, const std::string& condition, const std::string& file)
    : layout_(layout) {
  if (!condition.empty()) where_.emplace(condition, layout.filtered, file);
  rows_.columns.resize(layout.used.size());
}

void RowParser::parse(std::string_view text, std::size_t length) {
  rows_ = {.columns = std::move(rows_.columns)};
  for (std::vector<double>& column : rows_.columns) column.clear();

  Records cursor(text, layout_.separator);
  Record record;
  PlainRows plain(layout_);
  std::vector<double> cells(layout_.used.size());
  const bool only_numbers = !where_ && !layout_.key;
  const std::string_view lines = text.substr(0, only_numbers ? text.find_last_of("\r\n") + 1 : 0);
  while (cursor.offset() < length) {
    const std::size_t plain_length =
        cursor.offset() < lines.size() ? plain.read(lines.substr(cursor.offset()), cells) : 0;
    if (plain_length > 0 && (!layout_.weighted || is_weight(cells.back()))) {
      cursor.skip_line(plain_length);
      add_point(cells);
    } else {
      cursor.read(record);
      add_record(record, cells);
    }
    if (rows_.fault != Fault::none) break;
    rows_.bytes = cursor.offset();
    rows_.lines = cursor.line();
  }
}

void RowParser::add_record(const Record& record, std::vector<double>& cells) {
  switch (record.kind) {
    case Record::Kind::fields:
      if (record.filled() > 0) add_row(record, cells);
      break;
    case Record::Kind::comment:
      ++rows_.comments;
      break;
    case Record::Kind::open_quote:
    case Record::Kind::stray_quote:
      rows_.fault =
          record.kind == Record::Kind::open_quote ? Fault::open_quote : Fault::stray_quote;
      rows_.cause = prose(
          "a field opens with a quote, and doesn't end with one\n"
          "Close the quote, and double any quote inside it.");
      break;
  }
}

void RowParser::add_row(const Record& record, std::vector<double>& cells) {
  // The filter must not drop a header, or the rows below it would pass for points.
  const bool words = is_words(record, layout_);
  bool good = check_width(record) && (words || passes_filter(record));
  for (std::size_t i = 0; i < cells.size() && good; ++i) {
    good = read_cell(record, layout_.used[i], cells[i]);
  }
  if (!good) {
    if (words) rows_.fault = Fault::words;
    return;
  }
  const auto missing = [](double cell) { return std::isnan(cell); };
  const std::string_view key = layout_.key ? text_in(record, *layout_.key) : "";
  if (missing(cells[0]) || missing(cells[1]) || (layout_.key && is_missing(key)) ||
      (layout_.weighted && missing(cells.back())) ||
      std::all_of(cells.begin() + 2, cells.end() - (layout_.weighted ? 1 : 0), missing)) {
    ++rows_.skipped;
  } else if (layout_.weighted && !is_weight(cells.back())) {
    rows_.fault = Fault::bad_row;
    rows_.cause = prose(weight_fault(layout_.title(layout_.used.back()), cells.back()));
  } else if (std::max(std::abs(cells[0]), std::abs(cells[1])) > largest_coordinate) {
    rows_.fault = Fault::bad_row;
    rows_.cause =
        prose("the point lies at (", cells[0], ", ", cells[1],
              "), and a coordinate must be within ", largest_coordinate, " of 0\nCorrect it.");
  } else {
    add_point(cells);
    if (layout_.key) rows_.keys.push_back(key);
  }
}

void RowParser::add_point(const std::vector<double>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) rows_.columns[i].push_back(cells[i]);
}

bool RowParser::check_width(const Record& record) {
  if (has_right_width(record, layout_)) return true;
  rows_.fault = Fault::bad_row;
  rows_.cause =
      prose("the row has ", record.fields.size(), " fields, and the table ", layout_.columns.size(),
            "\nCorrect the row, or start it with # to leave it out.",
            layout_.separator == ',' && record.fields.size() > layout_.columns.size()
                ? " A number or text that contains a comma needs quotes."
                : "");
  return false;
}

bool RowParser::passes_filter(const Record& record) {
  if (!where_) return true;
  for (const std::size_t column : where_->used()) {
    if (layout_.filtered[column].is_text) {
      where_->set(column, unquoted(text_in(record, column)));
      continue;
    }
    double number = 0;
    if (!read_cell(record, column, number)) {
      rows_.cause.add(
          prose(" If the column holds codes, ", "where"_option, " needs them in 'single quotes'."));
      return false;
    }
    where_->set(column, number);
  }
  if (where_->holds()) return true;
  ++rows_.filtered;
  return false;
}

bool RowParser::read_cell(const Record& record, std::size_t column, double& value) {
  const std::string_view field = record.at(column);
  if (layout_.notation.parse(field, value)) return true;
  value = std::numeric_limits<double>::quiet_NaN();
  if (is_missing(field)) return true;
  rows_.fault = is_number(field) && !layout_.notation.stated ? Fault::decimal_mark : Fault::bad_row;
  rows_.cause = cell_fault(layout_, column, field);
  return false;
}

/// A description in the last column may contain the separator.
std::string_view RowParser::text_in(const Record& record, std::size_t column) const {
  return column + 1 == layout_.columns.size() ? record.from(column) : record.at(column);
}

}  // namespace idwgrid::text
