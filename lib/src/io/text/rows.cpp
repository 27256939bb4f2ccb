#include "io/text/rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/text/plain_rows.hpp"
#include "io/text/records.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

std::string cell_fault(const Layout& layout, std::size_t column, std::string_view field) {
  const std::string& name = layout.columns[column].name;
  const std::string cell =
      message("column ", name.empty() ? std::to_string(column + 1) : shown(name), " holds ",
              shown(field), ", which ");
  const Readings number = readings(field);
  if (!number.any()) return cell + "is not a number\nCorrect it, or leave the cell empty.";
  if (number.differ()) {
    return message(cell, "may be ", number.point.value_or(0), " or ", number.comma.value_or(0),
                   "\nSay which with --decimal point or --decimal comma.");
  }
  return message(cell, "doesn't go with a decimal ",
                 layout.notation.decimal_comma ? "comma" : "point",
                 "\nCorrect it, or set the mark with --decimal point or --decimal comma.");
}

/// Too many fields are harmless only where they come from a description after the numbers.
bool has_right_width(const Record& record, const Layout& layout) {
  if (record.fields.size() < layout.fewest_fields) return false;
  if (record.filled() <= layout.columns.size()) return true;
  std::size_t first = layout.free_text;
  while (record.fields[first].empty()) ++first;
  return is_text(record.fields[first]);
}

void add_point(const std::vector<double>& cells, Rows& rows) {
  for (std::size_t i = 0; i < cells.size(); ++i) rows.columns[i].push_back(cells[i]);
}

/// Adds the record to `rows`, or sets their fault. `cells` is scratch space.
void parse_row(const Record& record, const Layout& layout, std::vector<double>& cells, Rows& rows) {
  if (!has_right_width(record, layout)) {
    rows.fault =
        message("the row has ", record.fields.size(), " fields, and the table ",
                layout.columns.size(), "\nCorrect the row, or start it with # to leave it out.",
                layout.separator == ',' && record.fields.size() > layout.columns.size()
                    ? " A number or text that contains a comma needs quotes."
                    : "");
    return;
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string_view field = record.fields[layout.used[i]];
    if (layout.notation.parse(field, cells[i])) continue;
    if (!is_missing(field)) {
      rows.fault = cell_fault(layout, layout.used[i], field);
      return;
    }
    cells[i] = std::numeric_limits<double>::quiet_NaN();
  }
  const auto missing = [](double cell) { return std::isnan(cell); };
  if (missing(cells[0]) || missing(cells[1]) ||
      std::all_of(cells.begin() + 2, cells.end(), missing)) {
    ++rows.skipped;
  } else if (std::max(std::abs(cells[0]), std::abs(cells[1])) > largest_coordinate) {
    rows.fault = message("the point lies at (", cells[0], ", ", cells[1],
                         "), and a coordinate must be within ", largest_coordinate, " of 0");
  } else {
    add_point(cells, rows);
  }
}

void add_record(const Record& record, const Layout& layout, std::vector<double>& cells,
                Rows& rows) {
  switch (record.kind) {
    case Record::Kind::fields:
      if (record.filled() > 0) parse_row(record, layout, cells, rows);
      break;
    case Record::Kind::comment:
      ++rows.comments;
      break;
    case Record::Kind::open_quote:
    case Record::Kind::stray_quote:
      rows.wants_more = record.kind == Record::Kind::open_quote;
      rows.fault =
          "a field opens with a quote, and doesn't end with one\n"
          "Close the quote, and double any quote inside it.";
      break;
  }
}

}  // namespace

void parse_rows(std::string_view text, std::size_t length, const Layout& layout, Rows& rows) {
  // Counting in a local keeps threads off each other's cache lines.
  Rows found{.columns = std::move(rows.columns)};
  found.columns.resize(layout.used.size());
  for (std::vector<double>& column : found.columns) column.clear();

  std::vector<double> cells(layout.used.size());
  Records cursor(text, layout.separator);
  Record record;
  PlainRows plain(layout);
  const std::string_view lines = text.substr(0, text.find_last_of("\r\n") + 1);
  while (cursor.offset() < length) {
    const std::size_t plain_length =
        cursor.offset() < lines.size() ? plain.read(lines.substr(cursor.offset()), cells) : 0;
    if (plain_length > 0) {
      cursor.skip_line(plain_length);
      add_point(cells, found);
    } else {
      cursor.read(record);
      add_record(record, layout, cells, found);
    }
    if (!found.fault.empty()) break;
    found.bytes = cursor.offset();
    found.lines = cursor.line();
  }
  rows = std::move(found);
}

}  // namespace idwgrid::text
