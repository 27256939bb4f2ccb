// Turns a stretch of a table's rows into numbers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"
#include "io/read/text/layout.hpp"
#include "io/read/text/records.hpp"
#include "io/read/where.hpp"

namespace idwgrid::text {

enum class Fault {
  none,
  bad_row,
  /// A number that only --decimal can settle, and that is therefore never skipped.
  decimal_mark,
  /// May be a title or a header.
  words,
  /// Still open at the end of the text, so more text may mend it.
  open_quote,
  stray_quote,
};

struct Rows {
  /// One for each of Layout::used. NaN marks a missing value.
  std::vector<std::vector<double>> columns;
  /// Each row's entry in Layout::key, within the text that was parsed.
  std::vector<std::string_view> keys;
  std::size_t skipped = 0;
  std::size_t filtered = 0;
  std::size_t comments = 0;
  /// How far parsing got: past the last row, or to the start of a faulty one.
  std::size_t bytes = 0;
  std::size_t lines = 0;
  /// What is wrong with the row that parsing stopped at, and the way out.
  Fault fault = Fault::none;
  Prose cause;
};

/// For one thread at a time. The alignment keeps threads off each other's cache lines.
class alignas(128) RowParser {
 public:
  RowParser(const Layout& layout, const std::string& condition, const std::string& file);

  /// Parses the records that start in the first `length` bytes of `text`, up to the first faulty
  /// one. The last of them may run further.
  void parse(std::string_view text, std::size_t length);

  [[nodiscard]] const Rows& rows() const { return rows_; }

 private:
  void add_record(const Record& record, std::vector<double>& cells);
  void add_row(const Record& record, std::vector<double>& cells);
  void add_point(const std::vector<double>& cells);
  /// These three return false where they have set a fault, or the row is left out.
  bool check_width(const Record& record);
  bool passes_filter(const Record& record);
  bool read_cell(const Record& record, std::size_t column, double& value);
  [[nodiscard]] std::string_view text_in(const Record& record, std::size_t column) const;

  const Layout& layout_;
  std::optional<Where> where_;
  Rows rows_;
};

}  // namespace idwgrid::text
