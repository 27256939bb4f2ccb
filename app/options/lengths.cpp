#include "options/lengths.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid::app {
namespace {

using UnitInMetres = std::pair<std::string_view, double>;
constexpr auto length_units = std::to_array<UnitInMetres>(
    {{"cm", 0.01}, {"m", 1}, {"km", 1000}, {"ft", 0.3048}, {"mi", 1609.344}, {"nmi", 1852}});

}  // namespace

Ruler Ruler::on_plane(const Crs& crs) {
  Ruler ruler;
  ruler.unit_ = crs.unit;
  ruler.in_degrees_ = crs.geographic;
  return ruler;
}

Ruler Ruler::on_sphere() {
  Ruler ruler;
  ruler.needs_unit_ = true;
  return ruler;
}

double Ruler::length(const Arguments& arguments, const std::string& option, std::string_view part,
                     std::string_view form) const {
  double number = 0;
  const char* end = part.data() + part.size();
  const auto [stop, error] = std::from_chars(part.data(), end, number);
  if (error != std::errc{}) arguments.refuse(option, form);
  std::string_view suffix(stop, end);
  if (suffix.starts_with(' ')) suffix.remove_prefix(1);

  const std::string given = message("--", option, " ", part);
  if (suffix.empty()) {
    if (!needs_unit_ || number == 0) return number;
    throw UsageError(message(given, " needs a unit, since distances are on the sphere\nWrite ",
                             part, "m or ", part,
                             "km, or measure in degrees with --distance planar."));
  }
  const auto* unit = std::ranges::find(length_units, suffix, &UnitInMetres::first);
  if (unit == length_units.end()) {
    arguments.refuse(option, message(form, " (units: cm, m, km, ft, mi, nmi)"));
  }
  if (in_degrees_) {
    throw UsageError(given + " has a unit, and it is measured in degrees here\n" +
                     "Give it in degrees, or reproject the points with --to-crs.");
  }
  if (unit_.metres == 0) {
    throw UsageError(given + " has a unit, and that of the coordinates is unknown\n" +
                     "Say what they are in with --crs, or leave the unit out.");
  }
  // "ft" is the CRS's own foot, so that 3ft in US survey feet is 3 and not 2.999994.
  return unit_.is_about(unit->second) ? number : number * unit->second / unit_.metres;
}

}  // namespace idwgrid::app
