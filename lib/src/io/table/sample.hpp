// The first records of a table, under the separator that suits them best.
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

struct Split {
  char separator = ',';
  /// Without the empty ones.
  std::vector<Record> records;
  /// Numbers count up to three a row, so that splitting descriptions gains nothing.
  std::size_t numbers = 0;
  /// The commonest number of fields in rows of numbers, and how many rows have it.
  std::size_t width = 0;
  std::size_t regular_rows = 0;
  /// The first record with numbers in two of the columns that mostly hold numbers, or past the
  /// last.
  std::size_t first_numeric = 0;
  /// The lines of another table, which stands above this one.
  std::size_t lines_above = 0;
  /// The lines that were skipped before the text.
  std::size_t first_line = 0;
  /// No row would be left if those that start with # were comments.
  bool hash_starts_id = false;
  /// Of a Geo-EAS file, which has a line for each.
  std::vector<std::string> names;
};

/// Where `text` starts with several tables, samples the first that names its coordinates.
[[nodiscard]] Split sample_table(std::string_view text, const ReadOptions& options);

/// Whether `text` holds a header that names its coordinates, and nothing else but comments.
[[nodiscard]] bool is_lone_header(std::string_view text, const ReadOptions& options);

/// Counts the numbers and texts in each of `width` columns.
[[nodiscard]] std::vector<Column> tally(Sample records, std::size_t width,
                                        const CellReader& cells = {});

/// 0 for a comment.
[[nodiscard]] std::size_t numbers_in(const Record& record);

/// Whether it has two numbers, two angles side by side, or both coordinates in one field.
[[nodiscard]] bool is_located(const Record& record);

/// Whether it gives the width and type of each column, as "5s 16d 8n" in the USGS's RDB files.
[[nodiscard]] bool is_row_of_widths(const Record& record);

/// Three different words or more, and no number or location.
[[nodiscard]] bool looks_like_header(const Record& record);

}  // namespace idwgrid::text
