#include "io/table/non_data_lines.hpp"

#include <algorithm>

#include "io/table/sample.hpp"

namespace idwgrid::text {
namespace {

/// A number, however mangled.
bool starts_as_number(std::string_view field) {
  const std::size_t first = field.find_first_not_of("+-.,");
  return first != std::string_view::npos && field[first] >= '0' && field[first] <= '9';
}

bool has_location(const Record& record, const Layout& layout) {
  const auto has = [&](std::size_t column) {
    const std::string_view cell = layout.cell(record, column);
    return is_number(cell) || angle_in(cell);
  };
  return has(layout.used[0]) && has(layout.used[1]);
}

}  // namespace

bool is_words(const Record& record, const Layout& layout) {
  if (record.fields.size() < layout.fewest_fields && is_text(record.at(0)) &&
      !starts_as_number(record.at(0)) && numbers_in(record) < 2) {
    return true;
  }
  const std::string_view x = layout.cell(record, layout.used[0]);
  const std::string_view y = layout.cell(record, layout.used[1]);
  const auto is_word = [&](std::string_view cell) {
    return is_text(cell) && !layout.cells.is_missing(cell);
  };
  return !starts_as_number(x) && !starts_as_number(y) && (is_word(x) || is_word(y)) &&
         !has_location(record, layout);
}

bool NonDataLines::is_own_header(const Record& record) const {
  return !layout_.header.empty() && record_key(record) == layout_.header;
}

bool NonDataLines::is_row_under_note(const Record& record) const {
  const bool has_room = record.filled() <= layout_.width || layout_.free_text < layout_.width;
  return has_room && record.fields.size() >= layout_.fewest_fields &&
         has_location(record, layout_) && !header_widths_.contains(record.filled()) &&
         !header_widths_.contains(record.fields.size());
}

void NonDataLines::take_words(const Record& record) {
  const bool is_units = std::ranges::count(layout_.captions, record_key(record)) > 0;
  // An instrument without a fix writes the same word for both coordinates.
  const bool repeats_word =
      layout_.cell(record, layout_.used[0]) == layout_.cell(record, layout_.used[1]);
  if (looks_like_header(record) && !is_units && !repeats_word) {
    if (kind_ != Kind::other_table) header_ = record.from(0);
    kind_ = Kind::other_table;
    header_widths_.insert(names_in(record, layout_.separator).size());
  }
  may_be_footer_ &= record.filled() < layout_.fewest_fields && numbers_in(record) == 0;
  // A table may have words where this one has its coordinates.
  has_rows_ = kind_ == Kind::other_table && numbers_in(record) >= 2;
}

bool NonDataLines::take(const Record& record) {
  if (record.filled() == 0) return true;
  if (is_own_header(record)) {
    // The other table is reported before this header starts a run of its own.
    if (kind_ == Kind::other_table) return false;
    kind_ = Kind::own_header;
  } else if (is_comment(record) || layout_.is_marker(record)) {
    return true;
  } else if (has_rows_) {
    // They are the other table's, whatever they hold.
  } else if (is_words(record, layout_)) {
    take_words(record);
  } else if (kind_ != Kind::other_table) {
    return false;
  } else if (is_row_under_note(record)) {
    kind_ = Kind::note;
    return false;
  } else {
    has_rows_ = true;
  }
  ++records_;
  return true;
}

}  // namespace idwgrid::text
