// What interrupts a table's rows: its header again, another table, a note, a footer, or plain junk.
#pragma once

#include <cstddef>
#include <set>
#include <string>

#include "io/table/layout.hpp"
#include "io/table/records.hpp"

namespace idwgrid::text {

/// Whether the record has words where a row has its coordinates.
[[nodiscard]] bool is_words(const Record& record, const Layout& layout);

/// Starts at a record of words, and takes records until the table's own rows go on.
class NonDataLines {
 public:
  enum class Kind {
    /// Bad rows, unless a header or the end of the file follows.
    words,
    /// The table's own header, with any titles and units, as where files were joined.
    own_header,
    other_table,
    /// Bad rows that looked like a header, but have another width than the row below them, which
    /// fits this table.
    note,
  };

  explicit NonDataLines(const Layout& layout) : layout_(layout) {}

  /// False for the first record past them.
  [[nodiscard]] bool take(const Record& record);

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Those taken, less empty ones and comments.
  [[nodiscard]] std::size_t records() const { return records_; }
  /// Whether they are too short and too wordy to be damaged rows.
  [[nodiscard]] bool may_be_footer() const { return may_be_footer_; }
  /// The other table's header, as written.
  [[nodiscard]] const std::string& header() const { return header_; }

 private:
  [[nodiscard]] bool is_own_header(const Record& record) const;
  [[nodiscard]] bool is_row_under_note(const Record& record) const;
  void take_words(const Record& record);

  const Layout& layout_;
  Kind kind_ = Kind::words;
  std::size_t records_ = 0;
  bool may_be_footer_ = true;
  std::string header_;
  /// Of each record that may be the other table's header.
  std::set<std::size_t> header_widths_;
  /// The other table's rows have begun.
  bool has_rows_ = false;
};

}  // namespace idwgrid::text
