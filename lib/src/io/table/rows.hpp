// Turns a stretch of a table's rows into numbers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "io/read/where.hpp"
#include "io/table/layout.hpp"
#include "io/table/records.hpp"
#include "io/table/totals.hpp"

namespace idwgrid::text {

enum class Fault {
  none,
  bad_row,
  /// What only an option or the user can settle, such as 1,234. It is never skipped.
  unsettled,
  below_limit,
  /// May be a title or a header.
  words,
  /// Still open at the end of the text, so more text may mend it.
  open_quote,
  stray_quote,
};

/// Something that is passed over: how often, and the first time.
struct Occurrences {
  std::size_t count = 0;
  std::size_t line = 0;
  Prose first;

  /// `lines` stand before those that `more` counts from.
  void add(const Occurrences& more, std::size_t lines = 0) {
    if (count == 0) *this = {0, lines + more.line, more.first};
    count += more.count;
  }
};

struct Rows {
  /// One for each of Layout::used. NaN marks a missing value.
  std::vector<std::vector<double>> columns;
  /// Each row's entry in Layout::key, within the text that was parsed.
  std::vector<std::string_view> keys;
  /// The same for Layout::extras, row after row.
  std::vector<std::string_view> extras;
  std::size_t skipped = 0;
  std::size_t filtered = 0;
  std::size_t comments = 0;
  /// Their indices and lines count from the start of the text.
  std::vector<LabelledRow> labelled;
  Occurrences hashed_rows;
  /// Values that were skipped in rows that have others.
  Occurrences bad_cells;
  /// Those of them that are below a detection limit.
  Occurrences lost_limits;
  std::size_t below_limit = 0;
  /// How far parsing got: past the last row, or to the start of a faulty one.
  std::size_t bytes = 0;
  std::size_t lines = 0;
  /// What is wrong with the row that parsing stopped at, and the way out.
  Fault fault = Fault::none;
  Prose cause;
};

/// The cause and the way out, where the record's fields may not stand in their columns.
[[nodiscard]] Prose width_fault(const Record& record, const Layout& layout);

/// For the comments that Layout::may_be_row.
[[nodiscard]] Prose hash_warning(const Occurrences& rows, const std::string& file);

/// For one thread at a time. The alignment keeps threads off each other's cache lines.
class alignas(128) RowParser {
 public:
  RowParser(const Layout& layout, const ReadOptions& options, const std::string& file);

  /// Parses the records that start in the first `length` bytes of `text`, up to the first faulty
  /// one. The last of them may run further.
  void parse(std::string_view text, std::size_t length, bool ends_table);

  [[nodiscard]] const Rows& rows() const { return rows_; }

 private:
  void add_record(const Record& record, std::vector<double>& cells);
  void add_row(const Record& record, std::vector<double>& cells);
  void add_point(const std::vector<double>& cells);
  void fail(Fault fault, Prose cause);
  void fail(std::size_t column, const CellFault& fault);
  /// These return false where they have set a fault, or the row is left out.
  bool check_width(const Record& record);
  bool passes_filter(const Record& record);
  bool check_text(const Record& record, std::size_t column);
  bool read_axis(const Record& record, Axis axis, double& value);
  bool read_values(const Record& record, std::vector<double>& cells);
  bool read_cell(const Record& record, std::size_t column, bool is_value, double& value);
  [[nodiscard]] std::string_view text_in(const Record& record, std::size_t column) const;

  const Layout& layout_;
  bool skips_bad_cells_;
  std::optional<Where> where_;
  /// Only then can the condition miss text for its encoding.
  bool where_has_accents_;
  /// An offset in the text at hand.
  std::size_t totals_from_ = 0;
  Rows rows_;
};

}  // namespace idwgrid::text
