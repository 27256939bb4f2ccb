// Units of length, and lengths as users write them: 500, 500m or 3ft.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/message.hpp"
#include "idwgrid/model.hpp"

namespace idwgrid {

/// What the options need to know of the points' CRS.
struct MapUnits {
  /// Empty where the CRS is unknown.
  std::string crs_name;
  bool geographic = false;
  /// In one unit of x and y; 0 for angles, and where it is unknown.
  double metres = 0;
};

[[nodiscard]] inline bool is_on_sphere(Distance distance, bool geographic) {
  return distance == Distance::sphere || (distance == Distance::automatic && geographic);
}

/// Converts lengths to the unit that a job measures in.
class UnitConverter {
 public:
  /// Accepts any length, for checking options before the points and their CRS are read.
  UnitConverter() = default;
  /// To the unit of the coordinates, or on the sphere to metres.
  UnitConverter(const MapUnits& map, bool on_sphere);

  /// Nothing for a unit that isn't known. Throws UsageError, which starts with `given`, where the
  /// unit is needed and missing, or can't be converted.
  [[nodiscard]] std::optional<double> converted(double number, std::string_view unit,
                                                const Prose& given) const;

  static constexpr std::string_view known_units = "cm, m, km, ft, mi, nmi";

 private:
  double metres_ = 1;
  bool on_sphere_ = false;
  bool in_degrees_ = false;
};

}  // namespace idwgrid
