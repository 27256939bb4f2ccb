#include "model/lengths.hpp"

#include <cmath>
#include <map>

namespace idwgrid {

UnitConverter::UnitConverter(const MapUnits& map, bool on_sphere)
    : metres_(on_sphere ? 1 : map.metres),
      on_sphere_(on_sphere),
      in_degrees_(map.geographic && !on_sphere) {}

std::optional<double> UnitConverter::converted(double number, std::string_view unit,
                                               const Prose& given) const {
  static const std::map<std::string_view, double> metres_in = {
      {"cm", 0.01}, {"m", 1}, {"km", 1000}, {"ft", 0.3048}, {"mi", 1609.344}, {"nmi", 1852}};
  if (unit.empty()) {
    // On the sphere a bare number might be meant as degrees.
    if (!on_sphere_ || number == 0) return number;
    throw UsageError(prose(given, " needs a unit, since distances are on the sphere\nWrite ",
                           number, "m or ", number, "km, or measure in degrees with ",
                           "distance"_option, " planar."));
  }
  if (!metres_in.contains(unit)) return std::nullopt;
  if (in_degrees_) {
    throw UsageError(prose(given, " has a unit, and it is measured in degrees here\n",
                           "Give it in degrees, or reproject the points with ", "to-crs"_option,
                           "."));
  }
  if (metres_ == 0) {
    throw UsageError(prose(given, " has a unit, and that of the coordinates is unknown\n",
                           "Say what they are in with ", "crs"_option, ", or leave the unit out."));
  }
  // "ft" is the CRS's own foot, so that 3ft in US survey feet is 3 and not 2.999994.
  const double metres = metres_in.at(unit);
  return std::abs(metres - metres_) <= 1e-5 * metres_ ? number : number * metres / metres_;
}

}  // namespace idwgrid
