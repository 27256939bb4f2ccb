#include "pipeline/checks/checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "pipeline/checks/column_names.hpp"
#include "pipeline/checks/rows.hpp"

namespace idwgrid {
namespace {

struct CheckRow {
  void (*check)(const PointFacts&, Findings&);
  CheckScope scope;
};

/// Rows without a fix go first, since their values are often made up too.
constexpr std::array check_table{
    CheckRow{check_rows::rows_without_fix, CheckScope::input},
    CheckRow{check_rows::missing_codes, CheckScope::input},
    CheckRow{check_rows::zero_heights, CheckScope::input},
    CheckRow{check_rows::weight_codes, CheckScope::input},
    CheckRow{check_rows::named_degrees, CheckScope::input},
    CheckRow{check_rows::unnamed_degrees, CheckScope::input},
    CheckRow{check_rows::area_of_use, CheckScope::both},
    CheckRow{check_rows::true_scale, CheckScope::joined},
    CheckRow{check_rows::far_outliers, CheckScope::joined},
    CheckRow{check_rows::directions, CheckScope::joined},
    CheckRow{check_rows::repeated_locations, CheckScope::joined},
    CheckRow{check_rows::lone_outlier, CheckScope::input},
};

/// Each number, and what a file in single precision holds in its place.
std::vector<double> in_both_precisions(const std::vector<double>& numbers) {
  constexpr double largest_float = std::numeric_limits<float>::max();
  std::vector<double> both = numbers;
  for (const double number : numbers) {
    // The largest float is usually written rounded up, as 3.4028235e38.
    if (!(std::abs(number) < largest_float * (1 + 1e-7))) continue;
    both.push_back(static_cast<float>(std::clamp(number, -largest_float, largest_float)));
  }
  return both;
}

/// Sets `target` to NaN in the rows where `column` holds one of `codes`, and counts them.
std::size_t blank_where(const std::vector<double>& column, const std::vector<double>& codes,
                        std::vector<double>& target) {
  std::size_t count = 0;
  for (const double code : codes) {
    for (std::size_t i = 0; i < column.size(); ++i) {
      if (column[i] != code || std::isnan(target[i])) continue;
      target[i] = std::numeric_limits<double>::quiet_NaN();
      ++count;
    }
  }
  return count;
}

}  // namespace

std::size_t Mends::apply(PointSet& points) const {
  std::vector<double> declared = in_both_precisions(missing);
  std::size_t matched = 0;
  for (std::size_t i = 0; i < points.bands.size(); ++i) {
    std::vector<double>& values = points.bands[i].values;
    matched += blank_where(values, declared, values);
    if (i < codes.size()) blank_where(values, codes[i], values);
  }
  std::erase_if(declared, [](double number) { return check_rows::code_digits(number) < 3; });
  matched += blank_where(points.weights, declared, points.x);
  blank_where(points.x, x_codes, points.x);
  blank_where(points.y, y_codes, points.x);
  for (const Position at : no_fix) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (Position{points.x[i], points.y[i]} == at)
        points.x[i] = std::numeric_limits<double>::quiet_NaN();
    }
  }
  return matched;
}

bool PointFacts::say_degrees() const {
  return written_as_angles ||
         (degree_axis(x) == DegreeAxis::longitude && degree_axis(y) == DegreeAxis::latitude);
}

Findings check_points(const PointFacts& facts, const Summarise& summarise, CheckScope scope) {
  Findings found{.mends = {.missing = facts.missing}};
  found.digest = summarise(found.mends);
  for (const CheckRow& row : check_table) {
    if (found.digest.empty()) break;
    if (scope != CheckScope::both && row.scope != CheckScope::both && row.scope != scope) continue;
    const Mends before = found.mends;
    row.check(facts, found);
    if (found.mends != before) found.digest = summarise(found.mends);
  }
  return found;
}

int utm_code(Position degrees) {
  if (degrees.y > 84) return 32661;
  if (degrees.y < -80) return 32761;
  const auto zone = static_cast<int>((std::remainder(degrees.x, 360) + 180) / 6) % 60 + 1;
  return (degrees.y < 0 ? 32700 : 32600) + zone;
}

}  // namespace idwgrid
