// Rows of totals and means, which look like points.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"

namespace idwgrid::text {

/// Whether a row's first cell is such as "Total", "Mean:" or "Summe".
[[nodiscard]] bool is_total_label(std::string_view cell);

/// A row that starts so.
struct LabelledRow {
  /// Among the points.
  std::size_t index = 0;
  std::size_t line = 0;
  std::string label;
};

/// Of one column's numbers.
struct Sums {
  double count = 0;
  double sum = 0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;

  void add(double number) {
    if (std::isnan(number)) return;
    ++count;
    sum += number;
    low = std::min(low, number);
    high = std::max(high, number);
  }
  void add(const Sums& more);
  [[nodiscard]] bool is_sum(double number) const;
  [[nodiscard]] bool is_mean(double number, double share) const;
  [[nodiscard]] bool is_middle(double number) const;
};

struct RowSums {
  Sums across;
  Sums up;
  Sums values;

  void add(double x, double y, double value);
  void add(const RowSums& more);
};

/// The indices, in order, of the points that sum up others, with a warning added if there are any.
/// A place may be called Total or Max, so a label alone counts only at the table's end. `gone` is
/// of the rows that are no longer among the points: those before each label, then those after.
[[nodiscard]] std::vector<std::size_t> find_totals(
    std::span<const double> x, std::span<const double> y, std::span<const double> z,
    const std::vector<LabelledRow>& labelled, std::vector<RowSums> gone, const std::string& file,
    std::vector<Prose>& warnings);

}  // namespace idwgrid::text
