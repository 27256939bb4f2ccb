// A short cut for the commonest rows: no quotes, and short decimal numbers in the used columns.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "io/table/layout.hpp"

namespace idwgrid::text {

/// Splits and converts in one pass, to the same bits as Records and Notation would give.
class PlainRows {
 public:
  explicit PlainRows(const Layout& layout);

  /// Fills `cells` with the used columns of the line that starts `text`, and returns its length
  /// with its line end. Returns 0 for any line that isn't plain. `text` must end in a line end,
  /// which stops every scan.
  [[nodiscard]] std::size_t read(std::string_view text, std::span<double> cells);

 private:
  struct Field {
    bool used = false;
    double value = 0;
  };

  [[nodiscard]] const char* past_blanks(const char* next) const;
  /// Null where the field isn't plain.
  [[nodiscard]] const char* past_number(const char* next, double& value) const;
  [[nodiscard]] const char* past_text(const char* next) const;

  const Layout& layout_;
  char decimal_mark_;
  std::vector<Field> fields_;
  std::array<bool, 256> ends_field_{};
};

}  // namespace idwgrid::text
