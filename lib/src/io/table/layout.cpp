#include "io/table/layout.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/read/empty_table.hpp"
#include "io/table/doubts.hpp"
#include "io/table/encoding.hpp"
#include "io/table/filter.hpp"
#include "io/table/header.hpp"
#include "io/table/records.hpp"
#include "io/table/sample.hpp"
#include "io/table/totals.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

bool starts_survey_line(const Record& record) {
  return record.fields.size() == 2 && has_digit(record.at(1)) &&
         is_listed(lower_case(record.at(0)), " line tie trend base test random ");
}

/// Such as "4" or "4 3", above `rows` rows. The sample may not hold them all.
bool is_count(const Record& record, std::size_t rows, const Layout& layout) {
  const std::size_t filled = record.filled();
  if (filled > 2 || filled >= layout.width || !is_whole_number(record.at(0))) return false;
  const double count = readings(record.at(0)).point.value_or(0);
  return filled == 1 || count == static_cast<double>(rows) ||
         (numbers_in(record) == 1 && count > static_cast<double>(rows));
}

/// Whether the record stands between the header and the data, as units or a rule do. Coordinates
/// with digits in them are data, however mangled.
bool is_caption(const Record& record, const Layout& layout) {
  if (is_comment(record)) return !layout.may_be_row(record);
  const auto any = [&](auto test) {
    return std::ranges::any_of(layout.used,
                               [&](std::size_t i) { return test(layout.cell(record, i)); });
  };
  return is_row_of_widths(record) || layout.is_marker(record) ||
         (any(is_text) && !any(is_number) && !has_digit(layout.cell(record, layout.used[0])) &&
          !has_digit(layout.cell(record, layout.used[1])));
}

/// Whether a record above a table without a header is one of its rows, rather than a title.
bool is_mangled_row(const Record& record, const Layout& layout) {
  if (is_comment(record)) return layout.may_be_row(record);
  return record.fields.size() == layout.width && has_digit(layout.cell(record, layout.used[0])) &&
         has_digit(layout.cell(record, layout.used[1]));
}

/// A comma is the decimal mark where a used column proves it, as "12,5" does; or where another
/// column does, and none proves the point.
bool shows_decimal_comma(Sample rows, const Layout& layout) {
  const std::vector<std::size_t>& used = layout.used;
  const std::optional<PairColumn>& pair = layout.coordinates.pair();
  bool comma = false;
  bool point = false;
  for (const Record& row : rows) {
    for (std::size_t i = 0;
         i < (pair ? layout.columns.size() : row.fields.size()) && !is_comment(row); ++i) {
      if (pair && i == pair->column) continue;
      const std::string_view field = layout.cell(row, i);
      const Readings cell =
          readings(is_number(field) ? field : detection_limit_in(field).value_or(field));
      const bool proves_comma = cell.comma && !cell.point;
      if (proves_comma && std::ranges::find(used, i) != used.end()) return true;
      comma |= proves_comma;
      point |= cell.point && !cell.comma;
    }
  }
  return comma && !point;
}

std::vector<Column> describe_columns(const std::vector<std::string>& names, Sample rows,
                                     const CellReader& cells) {
  std::vector<Column> columns = tally(rows, names.size(), cells);
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
  while (columns.size() > 3 && columns.back().name.empty() &&
         columns.back().numbers + columns.back().texts == 0) {
    columns.pop_back();
  }
  return columns;
}

/// Under the names that a condition may use, and without what titles and units would add.
std::vector<Column> filter_columns(Sample points, const Layout& layout, const Choice& choice) {
  std::vector<Column> columns = tally(points, layout.width, layout.cells);
  columns.resize(choice.names.size(), {.numbers = 1});
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].name = choice.names[i];
  return columns;
}

[[noreturn]] void refuse_header_alone(const std::string& file) {
  throw EmptyTable(prose(Location{file}, "there are no usable points: only a header"));
}

[[noreturn]] void refuse_text(std::string_view text, const ReadOptions& options,
                              const std::string& file) {
  if (is_lone_header(text, options)) refuse_header_alone(file);
  const Prose start = prose(Location{file}, "there are no usable points: ");
  if (text.empty()) throw InputError(prose(start, "the file is empty"));
  const std::string_view sample = text.substr(0, next_line(text, 200));
  if (!is_utf8(sample)) throw InputError(prose(start, encoding_fault(sample)));
  const std::size_t digit = std::min(sample.find_first_of("0123456789"), sample.size() - 1);
  const std::size_t line = sample.substr(0, digit).find_last_of("\r\n") + 1;
  throw InputError(prose(start, "no row holds two coordinates, as in ",
                         shown(sample.substr(line, sample.find_first_of("\r\n", line) - line)),
                         "\nSeparate the columns by commas, semicolons, tabs or spaces, and write "
                         "coordinates as -3.5, 3.5W or 3\u00B030'W."));
}

/// Their vertices would pass for columns.
void refuse_wkt_shapes(std::string_view text, const Split& split, const ReadOptions& options,
                       const std::string& file) {
  const auto names_axes = [&](const Record& record) {
    return names_recognised(record.fields, options) >= 2;
  };
  if (!(options.x + options.columns).empty() || std::ranges::any_of(split.records, names_axes))
    return;
  // Without a row of numbers, the split has no records.
  const std::string_view start = text.substr(
      0, split.records.empty()
             ? 4096
             : next_line(
                   text,
                   split.records[std::min(split.first_numeric, split.records.size() - 1)].offset));
  const std::size_t shape =
      std::min({start.find("LINESTRING ("), start.find("LINESTRING("), start.find("LINESTRING Z"),
                start.find("POLYGON ("), start.find("POLYGON(")});
  if (shape == std::string_view::npos) return;
  throw InputError(prose(
      Location{file}, shown(start.substr(shape, start.find_first_of("\"\r\n", shape) - shape)),
      " is no point\nConvert the table with ogr2ogr -oo AUTODETECT_TYPE=YES shapes.gpkg CSV:", file,
      ", and give shapes.gpkg."));
}

/// Fills in the columns and what they are used for. `points` are the rows that have a location.
Choice choose(Layout& layout, Sample points, const Record* units, ReadOptions options,
              const std::string& file, bool wants_values) {
  auto pair = split_pair(points, layout.columns, options, file, layout.warnings);
  const auto is_unnamed = [](const Column& column) { return column.name.empty(); };
  if (!wants_values && (options.x + options.y + options.columns).empty() &&
      std::ranges::all_of(layout.columns, is_unnamed)) {
    if (layout.width > 2) {
      throw InputError(prose(Location{file}, "the ", layout.width,
                             " columns have no names\nSay what they hold, such as with ",
                             "columns"_option, " xyz, pen or pnezd."));
    }
    options.columns = std::string("xy");
  }
  // Letters that have no z are then in order.
  if (!wants_values) options.values = {"1"};
  const std::array<std::size_t, 2> both = choose_coordinates(layout.columns, options, file);
  layout.coordinates = Coordinates(both, std::move(pair), points, units, layout.columns, file);
  Choice choice =
      wants_values ? choose_columns(layout.columns, options, file) : Choice{{both[0], both[1]}};
  layout.used = choice.used;
  layout.weighted = choice.weight.has_value();
  if (choice.weight) layout.used.push_back(*choice.weight);
  layout.key = choice.key;
  for (const std::size_t column : layout.used) require_utf8(layout.columns[column].name, {file});
  return choice;
}

void find_system(Layout& layout, Sample points, const std::string& file) {
  const std::optional<PairColumn>& pair = layout.coordinates.pair();
  if (pair && !pair->srid.empty() && pair->srid != "0") {
    try {
      layout.crs = crs_from("EPSG:" + (is_whole_number(pair->srid) ? pair->srid : "0"));
    } catch (const UsageError&) {
      layout.warnings.push_back(prose(Location{file}, "the SRID ", shown(pair->srid),
                                      " is no EPSG code\nName the system with ", "crs"_option,
                                      "."));
    }
  }
  const auto fits_globe = [&](const Record& row) {
    double x = 0;
    double y = 0;
    return !layout.cells.read_number(layout.cell(row, layout.used[0]), x) ||
           !layout.cells.read_number(layout.cell(row, layout.used[1]), y) ||
           !(std::abs(x) > 360 || std::abs(y) > 90);
  };
  const std::string& x = layout.columns[layout.used[0]].name;
  const std::string& y = layout.columns[layout.used[1]].name;
  const bool is_named =
      pair ? has_word(x, " lat latitude latlon latlong latlng lonlat longlat lnglat ")
           : rarely_named_as_degrees(x, y);
  layout.in_degrees =
      layout.coordinates.are_angles() || (is_named && std::ranges::all_of(points, fits_globe));
}

void find_free_text(Layout& layout) {
  std::size_t past_used = 0;
  for (std::size_t i = 0; i < layout.width; ++i) {
    if (layout.columns[i].is_part || std::ranges::count(layout.used, i) > 0) past_used = i + 1;
  }
  layout.free_text = past_used;
  for (std::size_t i = past_used; i < layout.width; ++i) {
    if (layout.columns[i].numbers > layout.columns[i].texts) layout.free_text = i + 1;
  }
  // Between spaces an empty field leaves no trace, so every column of numbers must be there.
  layout.fewest_fields = layout.separator == whitespace ? layout.free_text : past_used;
}

}  // namespace

std::string Layout::title(std::size_t column) const {
  return columns[column].name.empty() ? message("column ", column + 1) : columns[column].name;
}

std::string Layout::reversal(Axis axis) const {
  return message(shown(title(used[axis == Axis::x ? 0 : 1])), " counts to the ",
                 axis == Axis::x ? "west" : "south", ", so its sign is changed");
}

void Layout::regroup(Record& record) const {
  if (starts_with_words) join_leading_words(record, width);
  if (widths && is_located(record)) widths->regroup(record);
}

void Layout::read(Records& cursor, Record& record) const {
  cursor.read(record);
  regroup(record);
}

bool Layout::is_marker(const Record& record) const {
  if (record.filled() >= width) return false;
  return starts_survey_line(record) ||
         (is_counted && record.filled() == 1 && is_whole_number(record.at(0)));
}

bool Layout::may_be_row(const Record& comment) const {
  if (std::ranges::count(used, 0) > 0 || !trimmed(comment.text).starts_with('#')) return false;
  const std::string as_id = '_' + std::string(trimmed(comment.text).substr(1));
  Records cursor(as_id, separator);
  Record row;
  cursor.read(row);
  double ignored = 0;
  const auto has = [&](Axis axis) {
    return !coordinates.read(row, axis, cells, ignored) && !std::isnan(ignored);
  };
  return row.fields.size() >= fewest_fields && (row.filled() <= width || free_text < width) &&
         has(Axis::x) && has(Axis::y);
}

Layout find_layout(std::string_view text, const ReadOptions& options, const std::string& file,
                   bool wants_values) {
  const Split split = sample_table(text, options);
  refuse_wkt_shapes(text, split, options, file);
  if (split.first_numeric == split.records.size()) refuse_text(text, options, file);
  const Header header = find_header(split, options, file);
  Layout layout{.separator = split.separator,
                .hash_starts_id = split.hash_starts_id,
                .widths = header.widths,
                .starts_with_words = header.starts_with_words,
                .cells = CellReader(options),
                .width = header.names.size(),
                .lines_above = split.lines_above == 0 ? 0 : split.first_line + split.lines_above};
  if (!header.warning.empty()) layout.warnings.push_back(header.warning);
  // Geosoft writes * for a missing value.
  if (std::ranges::any_of(split.records, [](const Record& record) {
        return starts_survey_line(record) || record.text.starts_with("/ ");
      })) {
    layout.cells.missing.emplace_back("*");
  }

  const bool has_header = header.record != nullptr;
  const std::size_t first = has_header
                                ? static_cast<std::size_t>(header.record - split.records.data()) + 1
                                : split.first_numeric;
  std::vector<Record> regrouped = split.records;
  for (Record& record : std::span(regrouped).subspan(first)) layout.regroup(record);
  const Sample records = regrouped;
  Sample rows = records.subspan(first);
  if (rows.empty()) refuse_header_alone(file);
  std::vector<Record> points;
  std::ranges::copy_if(rows, std::back_inserter(points), is_located);

  std::vector<Record> counted;
  std::ranges::copy_if(rows, std::back_inserter(counted), [&](const Record& row) {
    return !layout.is_marker(row) && !is_row_of_widths(row);
  });
  layout.columns = describe_columns(header.names, counted, layout.cells);
  layout.width = layout.columns.size();
  const bool has_units =
      has_header && !is_located(rows[0]) && rows[0].fields.size() == layout.width;
  const Choice choice =
      choose(layout, points, has_units ? rows.data() : nullptr, options, file, wants_values);
  find_free_text(layout);

  Notation& notation = layout.cells.notation;
  if (!notation.stated) notation.decimal_comma = shows_decimal_comma(rows, layout);
  if (!has_header) {
    const auto mangled = std::ranges::find_if(
        records.first(first), [&](const Record& record) { return is_mangled_row(record, layout); });
    rows = Sample(mangled, records.end());
  }
  while (rows.size() > 1 &&
         (is_caption(rows[0], layout) || is_count(rows[0], rows.size() - 1, layout)))
    rows = rows.subspan(1);
  if (has_header) layout.header = record_key(*header.record);
  for (const Record& record : records.first(records.size() - rows.size())) {
    if (record.offset != (has_header ? header.record->offset : text.size()))
      layout.captions.push_back(record_key(record));
    layout.is_counted |=
        !is_comment(record) && record.filled() == 1 && is_whole_number(record.at(0));
  }
  layout.offset = rows.front().offset;
  layout.line = split.first_line + rows.front().line;
  layout.other_lines = split.first_line + layout.captions.size() + (split.names.empty() ? 0 : 2);
  layout.has_totals = std::ranges::any_of(
      points, [](const Record& row) { return is_total_label(row.first_filled()); });

  find_system(layout, points, file);

  if (!options.where.empty()) {
    layout.filtered = typed_for(options.where, filter_columns(points, layout, choice), file);
  } else if (!points.empty()) {
    doubt_zones(layout, points, file, layout.warnings);
  }
  if (wants_values && options.values.empty() && options.columns.empty())
    doubt_value(layout, points, file, layout.warnings);
  return layout;
}

}  // namespace idwgrid::text
