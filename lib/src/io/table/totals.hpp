// Rows of totals and means, which look like points. A place may be called Somme or Max, so only its
// numbers make a row a total. A label merely allows for more rounding, and for other statistics.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

namespace idwgrid::text {

/// Whether a row's first cell is such as "Total", "Mean:" or "Summe".
[[nodiscard]] bool is_total_label(std::string_view cell);

/// Of the x, the y and the first value of some rows.
class RowSums {
 public:
  /// x, y and the values.
  using Columns = std::vector<std::vector<double>>;

  /// Adds the rows from `first` to before `last`.
  void add(const Columns& columns, std::size_t first, std::size_t last);

  /// Whether that row of the `columns` sums up those that were added. `label` may be empty.
  [[nodiscard]] bool are_given_by(const Columns& columns, std::size_t row,
                                  std::string_view label) const;

 private:
  struct Sums {
    double count = 0;
    double sum = 0;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
  };

  std::array<Sums, 3> sums_;
};

}  // namespace idwgrid::text
