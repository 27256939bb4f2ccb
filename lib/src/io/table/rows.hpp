// The last step in reading a table: turns a stretch of its rows into numbers.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "io/table/layout.hpp"
#include "io/table/records.hpp"
#include "io/table/where.hpp"

namespace idwgrid::text {

enum class Fault {
  none,
  bad_row,
  /// What only an option or the user can settle, such as 1,234. It is never skipped.
  unsettled,
  /// May be a title or a header.
  words,
  /// Still open at the end of the text, so more text may mend it.
  open_quote,
  stray_quote,
};

struct Rows {
  /// One for each of Roles::used. NaN marks a missing value.
  std::vector<std::vector<double>> columns;
  /// Each row's entry in Roles::key, within the text that was parsed.
  std::vector<std::string_view> keys;
  /// The same for the extra columns, row after row.
  std::vector<std::string_view> extras;
  std::size_t skipped = 0;
  std::size_t filtered = 0;
  std::size_t comments = 0;
  /// Where the last row starts with a word such as Total. Parsing stops after such a row.
  std::string_view label;
  /// Values that were skipped in rows that have others, and the line and the fault of the first.
  std::size_t bad_cells = 0;
  std::size_t bad_cell_line = 0;
  Prose bad_cell;
  std::size_t below_limit = 0;
  /// How far parsing got: past the last row, or to the start of a faulty one.
  std::size_t bytes = 0;
  std::size_t lines = 0;
  /// What is wrong with the row that parsing stopped at, and the way out.
  Fault fault = Fault::none;
  Prose cause;
};

/// The cause and the way out, for a record with an open quote, a comment that may be a row, or a
/// row whose fields may not stand in their columns.
[[nodiscard]] Prose record_fault(const Record& record, const Layout& layout);

/// For one thread at a time. The alignment keeps threads off each other's cache lines.
class alignas(128) RowParser {
 public:
  RowParser(const Layout& layout, const ReadOptions& options, std::vector<std::size_t> extras,
            std::unique_ptr<RowFilter> filter);

  /// Parses the records that start in the first `length` bytes of `text`, up to the first faulty
  /// one. The last of them may run further.
  void parse(std::string_view text, std::size_t length, bool ends_table);

  [[nodiscard]] const Rows& rows() const { return rows_; }

 private:
  void add_record(const Record& record, std::vector<double>& cells);
  void add_row(const Record& record, std::vector<double>& cells);
  void add_point(const std::vector<double>& cells);
  /// These return false where they have set a fault, or the row is left out.
  bool fail(Fault fault, Prose cause);
  bool fail(std::size_t column, const CellFault& fault);
  bool check_zone(const Record& record, double x);
  bool passes_filter(const Record& record);
  bool check_text(const Record& record, std::size_t column);
  bool read_axis(const Record& record, Axis axis, double& value);
  bool read_values(const Record& record, std::vector<double>& cells);
  bool read_cell(const Record& record, std::size_t column, bool is_value, double& value);
  [[nodiscard]] std::string_view text_in(const Record& record, std::size_t column) const;

  const Layout& layout_;
  const Roles& roles_;
  bool skips_bad_cells_;
  std::vector<std::size_t> extras_;
  std::unique_ptr<RowFilter> where_;
  /// Only then can the condition miss text for its encoding.
  bool where_has_accents_;
  /// An offset in the text at hand.
  std::size_t totals_from_ = 0;
  Rows rows_;
};

}  // namespace idwgrid::text
