// Times as the CF conventions write them: a count of units since an origin, in one of six
// calendars.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace idwgrid::ogr {

/// Such as 2024-01-31, or 2024-01-31 06:00:00 unless all are at midnight. They are in UTC, to the
/// second, and empty for NaN. `units` is such as "hours since 1970-01-01". Throws InputError.
[[nodiscard]] std::vector<std::string> cf_dates(std::span<const double> counts,
                                                const std::string& units,
                                                const std::string& calendar,
                                                const std::string& file);

}  // namespace idwgrid::ogr
