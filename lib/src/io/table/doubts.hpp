// Columns that can be read as they are, and may well have been meant otherwise.
#pragma once

#include <string>
#include <vector>

#include "base/message.hpp"
#include "io/read/input.hpp"
#include "io/table/layout.hpp"

namespace idwgrid::text {

/// Where the one value was chosen for want of another, and looks like an id. `rows` have a
/// location.
void doubt_value(const Layout& layout, Sample rows, const std::string& file,
                 std::vector<Prose>& warnings);

/// Where a column puts the eastings in several UTM zones.
void doubt_zones(const Layout& layout, Sample rows, const std::string& file,
                 std::vector<Prose>& warnings);

/// Where an input has no CRS, and its coordinates' names and sizes suggest degrees.
void doubt_degrees(Input& input, const std::string& file);

/// The same warning as doubt_value's, for a field of any format.
[[nodiscard]] Prose id_warning(const std::string& name, const std::string& file);

}  // namespace idwgrid::text
