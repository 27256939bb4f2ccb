// The first step in reading a table: how its text parts into fields, judged from its first rows.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "idwgrid/io.hpp"
#include "io/table/cells.hpp"
#include "io/table/columns.hpp"
#include "io/table/records.hpp"

namespace idwgrid::text {

/// A table that was understood and yields no point, so that other inputs may do without it.
struct EmptyTable : InputError {
  EmptyTable(const std::string& file, const Prose& why, std::size_t rows = 0)
      : InputError(prose(Location{file}, "there are no usable points: ", why)), skipped(rows) {}

  /// As in ReadReport.
  std::size_t skipped;
};

struct Dialect {
  Syntax syntax;
  /// The first records of the table, without the empty ones.
  std::vector<Record> records;
  /// The commonest number of fields in rows of numbers.
  std::size_t width = 0;
  /// The first record with numbers in two of the columns that mostly hold numbers.
  std::size_t first_row = 0;
  /// The records from the first row of numbers on, where the table's own header comes later.
  std::vector<Record> above;
  /// The names in a Geo-EAS file, which has a line for each.
  std::vector<std::string> listed_names;
};

/// `text` is the start of `file` in whole lines, after the first `skipped`. Where it starts with
/// several tables, this samples the first that names its coordinates. `delimiter`, `widths` and
/// `comment` override it. Throws InputError where no row has a location.
[[nodiscard]] Dialect find_dialect(std::string_view text, std::size_t skipped,
                                   const ReadOptions& options, const std::string& file);

/// Counts the numbers and texts in each of `width` columns.
[[nodiscard]] std::vector<Column> tally(Sample records, std::size_t width,
                                        const CellReader& cells = {});

/// 0 for a comment.
[[nodiscard]] std::size_t numbers_in(const Record& record);

/// Whether it has two numbers, two angles side by side, or both coordinates in one field.
[[nodiscard]] bool is_located(const Record& record);

/// Whether it gives the width and type of each column, as "5s 16d 8n" in the USGS's RDB files.
[[nodiscard]] bool is_row_of_widths(const Record& record);

/// Whether it starts a survey line, as Geosoft's "Line 10" does.
[[nodiscard]] bool starts_survey_line(const Record& record);

/// Three different words or more, and no number or location.
[[nodiscard]] bool looks_like_header(const Record& record);

}  // namespace idwgrid::text
