#include "io/table/rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/read/values.hpp"
#include "io/table/encoding.hpp"
#include "io/table/non_data_lines.hpp"
#include "io/table/plain_rows.hpp"
#include "io/table/sizes.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

std::string column_called(const Layout& layout, std::size_t column) {
  const std::string& name = layout.columns[column].name;
  return message("column ", name.empty() ? std::to_string(column + 1) : shown(name), " ");
}

/// Too many fields are harmless only where they come from a description after the numbers.
bool has_right_width(const Record& record, const Layout& layout) {
  if (record.fields.size() < layout.fewest_fields) return false;
  if (record.filled() <= layout.width) return true;
  std::size_t first = layout.free_text;
  while (record.fields[first].empty()) ++first;
  return is_text(record.fields[first]);
}

}  // namespace

Prose width_fault(const Record& record, const Layout& layout) {
  const bool is_wider = record.fields.size() > layout.width;
  return prose("the row has ", record.fields.size(), " fields, and the table ", layout.width, ": ",
               shown(trimmed(record.text)),
               "\nCorrect the row, or start it with # to leave it out.",
               !is_wider                 ? ""
               : layout.separator == ',' ? " A number or text that contains a comma needs quotes."
               : layout.separator == whitespace ? " Text that contains a space needs quotes."
                                                : "");
}

Prose hash_warning(const Occurrences& rows, const std::string& file) {
  return prose(Location{file, rows.line}, rows.first,
               " fits the table, and is left out as a comment",
               rows.count > 1 ? message(", with ", rows.count - 1, " more") : "",
               "\nIf the # belongs to an id, put the id in quotes.");
}

RowParser::RowParser(const Layout& layout, const ReadOptions& options, const std::string& file)
    : layout_(layout),
      skips_bad_cells_(options.skip_bad_rows),
      where_has_accents_(
          std::ranges::any_of(options.where, [](unsigned char c) { return c >= 0x80; })) {
  if (!options.where.empty()) where_.emplace(options.where, layout.filtered, file);
  rows_.columns.resize(layout.used.size());
}

void RowParser::parse(std::string_view text, std::size_t length, bool ends_table) {
  rows_ = {.columns = std::move(rows_.columns)};
  for (std::vector<double>& column : rows_.columns) column.clear();

  Records cursor(text, layout_.separator, layout_.hash_starts_id);
  Record record;
  PlainRows plain(layout_);
  std::vector<double> cells(layout_.used.size());
  const bool only_numbers = !where_ && !layout_.key && layout_.extras.empty() && !layout_.widths &&
                            layout_.coordinates.are_plain();
  // Totals are looked for only where they are likely, and the short cut doesn't look.
  totals_from_ =
      layout_.has_totals ? 0 : text.size() - (ends_table ? std::min(text.size(), footer_bytes) : 0);
  const std::string_view lines =
      text.substr(0, text.substr(0, only_numbers ? totals_from_ : 0).find_last_of("\r\n") + 1);
  while (cursor.offset() < length) {
    const std::size_t plain_length =
        cursor.offset() < lines.size() ? plain.read(lines.substr(cursor.offset()), cells) : 0;
    if (plain_length > 0 && (!layout_.weighted || is_weight(cells.back()))) {
      cursor.skip_line(plain_length);
      add_point(cells);
    } else {
      layout_.read(cursor, record);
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
      if (layout_.is_marker(record)) {
        ++rows_.comments;
      } else if (record.filled() > 0) {
        add_row(record, cells);
      }
      break;
    case Record::Kind::comment:
      ++rows_.comments;
      if (layout_.may_be_row(record))
        rows_.hashed_rows.add({1, record.line + 1, prose(shown(trimmed(record.text)))});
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
  const bool good = check_width(record) && (words || passes_filter(record)) &&
                    read_axis(record, Axis::x, cells[0]) && read_axis(record, Axis::y, cells[1]) &&
                    read_values(record, cells) &&
                    (!layout_.key || check_text(record, *layout_.key));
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
    const std::string_view label = record.first_filled();
    if (record.offset + record.text.size() >= totals_from_ && is_total_label(label))
      rows_.labelled.push_back({rows_.columns[0].size(), record.line + 1, std::string(label)});
    add_point(cells);
    if (layout_.key) rows_.keys.push_back(key);
    for (const std::size_t column : layout_.extras) rows_.extras.push_back(text_in(record, column));
  }
}

void RowParser::add_point(const std::vector<double>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) rows_.columns[i].push_back(cells[i]);
}

void RowParser::fail(Fault fault, Prose cause) {
  rows_.fault = fault;
  rows_.cause = std::move(cause);
}

void RowParser::fail(std::size_t column, const CellFault& fault) {
  fail(!fault.may_skip        ? Fault::unsettled
       : fault.is_below_limit ? Fault::below_limit
                              : Fault::bad_row,
       prose(column_called(layout_, column), fault.cause));
}

bool RowParser::check_width(const Record& record) {
  if (has_right_width(record, layout_)) return true;
  fail(Fault::bad_row, width_fault(record, layout_));
  return false;
}

/// For a column that is compared, or names a band.
bool RowParser::check_text(const Record& record, std::size_t column) {
  // Any description before it may be the one that holds the separator.
  if (record.filled() > layout_.width && column > layout_.free_text && column < layout_.width) {
    fail(Fault::unsettled,
         prose(column_called(layout_, column), "can't be told from the text before it in ",
               shown(record.from(layout_.free_text)),
               "\nPut text that contains the separator in quotes."));
  } else if ((column == layout_.key || where_has_accents_) && !is_utf8(text_in(record, column))) {
    fail(Fault::unsettled, encoding_fault(text_in(record, column)));
  }
  return rows_.fault == Fault::none;
}

bool RowParser::passes_filter(const Record& record) {
  if (!where_) return true;
  for (const std::size_t column : where_->used()) {
    const bool is_coordinate = column == layout_.used[0] || column == layout_.used[1];
    double number = 0;
    if (layout_.filtered[column].is_text) {
      if (!check_text(record, column)) return false;
      where_->set(column, unquoted(text_in(record, column)));
    } else if (is_coordinate
                   ? read_axis(record, column == layout_.used[0] ? Axis::x : Axis::y, number)
                   : read_cell(record, column, true, number)) {
      where_->set(column, number);
    } else {
      if (rows_.fault != Fault::below_limit)
        rows_.cause.add(prose(" If the column holds codes, ", "where"_option,
                              " needs them in 'single quotes'."));
      return false;
    }
  }
  if (where_->holds()) return true;
  ++rows_.filtered;
  return false;
}

bool RowParser::read_axis(const Record& record, Axis axis, double& value) {
  const std::optional<CellFault> fault =
      layout_.coordinates.read(record, axis, layout_.cells, value);
  const std::optional<PairColumn>& pair = layout_.coordinates.pair();
  if (fault) fail(pair ? pair->column : layout_.used[axis == Axis::x ? 0 : 1], *fault);
  return !fault;
}

bool RowParser::read_values(const Record& record, std::vector<double>& cells) {
  const std::size_t end = cells.size() - (layout_.weighted ? 1 : 0);
  if (layout_.weighted && !read_cell(record, layout_.used.back(), false, cells.back()))
    return false;
  Occurrences bad;
  Occurrences limits;
  bool has_value = false;
  for (std::size_t i = 2; i < end; ++i) {
    if (layout_.cells.read_number(layout_.cell(record, layout_.used[i]), cells[i])) {
      // The commonest case, which needs no counting.
    } else if (read_cell(record, layout_.used[i], true, cells[i])) {
      ++rows_.below_limit;
    } else if (!skips_bad_cells_ || rows_.fault == Fault::unsettled) {
      return false;
    } else {
      bad.add({1, record.line + 1, rows_.cause});
      if (rows_.fault == Fault::below_limit) limits.add({1, record.line + 1, rows_.cause});
      cells[i] = std::nan("");
    }
    has_value |= !std::isnan(cells[i]);
  }
  if (bad.count == 0) return true;
  rows_.lost_limits.add(limits);
  if (!has_value) return false;
  rows_.bad_cells.add(bad);
  rows_.fault = Fault::none;
  return true;
}

bool RowParser::read_cell(const Record& record, std::size_t column, bool is_value, double& value) {
  const std::string_view field = layout_.cell(record, column);
  if (is_value ? layout_.cells.read_value(field, value) : layout_.cells.read_number(field, value))
    return true;
  fail(column, layout_.cells.fault(field, is_value));
  return false;
}

/// A description in the last column may contain the separator.
std::string_view RowParser::text_in(const Record& record, std::size_t column) const {
  return column + 1 == layout_.width ? record.from(column) : layout_.cell(record, column);
}

}  // namespace idwgrid::text
