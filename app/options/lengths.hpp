// Lengths on the command line, such as 500, 500m or 3ft.
#pragma once

#include <string>
#include <string_view>

#include "io/gdal/crs.hpp"
#include "options/arguments.hpp"

namespace idwgrid::app {

/// Converts lengths to the unit that a job measures in. Throws UsageError.
class Ruler {
 public:
  /// Accepts any length, for checking options before the points and their CRS are read.
  Ruler() = default;

  /// In the unit of the coordinates.
  [[nodiscard]] static Ruler on_plane(const Crs& crs);
  /// In metres. A bare number might be meant as degrees, so only 0 needs no unit.
  [[nodiscard]] static Ruler on_sphere();

  /// `part` is all or some of what was given for the option, and `form` describes all of it.
  [[nodiscard]] double length(const Arguments& arguments, const std::string& option,
                              std::string_view part, std::string_view form) const;

 private:
  LengthUnit unit_{"metre", 1};
  bool needs_unit_ = false;
  bool in_degrees_ = false;
};

}  // namespace idwgrid::app
