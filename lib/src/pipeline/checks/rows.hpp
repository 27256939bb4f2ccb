// The rows of the table in checks.cpp. Each reads the facts and `found.digest`, which isn't empty.
#pragma once

#include "pipeline/checks/checks.hpp"

namespace idwgrid::check_rows {

/// The start of a message about the points.
[[nodiscard]] inline Prose about(const PointFacts& facts) {
  return facts.file.empty() ? Prose{} : prose(Location{facts.file});
}

/// How many digits a number has that is often written for a missing one, such as 4 for -9999. The
/// more it has, the less likely it is to be measured by chance. 0 for any other number.
[[nodiscard]] int code_digits(double number);

// On values.
void missing_codes(const PointFacts& facts, Findings& found);
void zero_heights(const PointFacts& facts, Findings& found);
void weight_codes(const PointFacts& facts, Findings& found);
void directions(const PointFacts& facts, Findings& found);
void repeated_locations(const PointFacts& facts, Findings& found);
void lone_outlier(const PointFacts& facts, Findings& found);

// On locations.
void rows_without_fix(const PointFacts& facts, Findings& found);
void named_degrees(const PointFacts& facts, Findings& found);
void unnamed_degrees(const PointFacts& facts, Findings& found);
void area_of_use(const PointFacts& facts, Findings& found);
void true_scale(const PointFacts& facts, Findings& found);
void far_outliers(const PointFacts& facts, Findings& found);

}  // namespace idwgrid::check_rows
