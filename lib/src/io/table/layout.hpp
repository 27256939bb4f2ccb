// How a table is laid out, worked out from its first rows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "idwgrid/io.hpp"
#include "io/gdal/crs.hpp"
#include "io/read/where.hpp"
#include "io/table/columns.hpp"
#include "io/table/coordinates.hpp"
#include "io/table/spacing.hpp"

namespace idwgrid::text {

struct Layout {
  char separator = ',';
  bool hash_starts_id = false;
  /// As Header has them.
  std::optional<FixedWidths> widths;
  bool starts_with_words = false;
  CellReader cells;
  /// The first `width` are the table's own, and any others the parts of a pair.
  std::vector<Column> columns;
  std::size_t width = 0;
  Coordinates coordinates;
  /// The indices of x, y, each value, and the weight where there is one.
  std::vector<std::size_t> used;
  bool weighted = false;
  /// The column whose entries name the bands.
  std::optional<std::size_t> key;
  /// Those that are kept as Extras.
  std::vector<std::size_t> extras;
  /// The columns as the condition sees them, where there is one.
  std::vector<WhereColumn> filtered;
  /// The record_key of the header, if any, and of each title and row of units.
  std::string header;
  std::vector<std::string> captions;
  /// A row with fewer fields may have lost one in the middle.
  std::size_t fewest_fields = 0;
  /// The columns from this one on hold no numbers: descriptions, which may contain the separator.
  std::size_t free_text = 0;
  /// The bytes and the lines before the first row of data.
  std::size_t offset = 0;
  std::size_t line = 0;
  /// The titles, units and comments among those lines.
  std::size_t other_lines = 0;
  /// The lines of another table among them.
  std::size_t lines_above = 0;
  /// A count of the rows stands above them, and so may stand above more.
  bool is_counted = false;
  /// Some of the first rows are labelled as totals.
  bool has_totals = false;
  /// The coordinates are written as angles, or have a rarer name for degrees and lie in their
  /// range.
  bool in_degrees = false;
  /// By the SRID of a column of WKT.
  Crs crs;
  std::vector<Prose> warnings;

  /// Reads the next record, with a field for each column even where one holds spaces.
  void read(Records& cursor, Record& record) const;
  void regroup(Record& record) const;
  [[nodiscard]] std::string_view cell(const Record& record, std::size_t column) const {
    return cell_in(record, column, coordinates.pair());
  }
  /// Whether the record is a count, or starts a survey line as Geosoft's "Line 10" does.
  [[nodiscard]] bool is_marker(const Record& record) const;
  /// Whether a comment would be a row, were its # the start of an id.
  [[nodiscard]] bool may_be_row(const Record& comment) const;

  /// The note for a coordinate that Coordinates::is_reversed.
  [[nodiscard]] std::string reversal(Axis axis) const;

  /// A column's name, or "column 3".
  [[nodiscard]] std::string title(std::size_t column) const;
};

/// `text` is the start of `file`, in whole lines, after those that `options` skip. Without
/// `wants_values`, Layout::used holds only x and y. Throws InputError.
[[nodiscard]] Layout find_layout(std::string_view text, const ReadOptions& options,
                                 const std::string& file, bool wants_values = true);

}  // namespace idwgrid::text
