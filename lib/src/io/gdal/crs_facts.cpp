#include "io/gdal/crs_facts.hpp"

#include <ogr_spatialref.h>

#include <cmath>
#include <cstdlib>
#include <memory>
#include <numbers>

#include "io/gdal/messages.hpp"

namespace idwgrid {
namespace {

/// WKT1 has no area of use, so it comes from the system's code.
std::optional<Bounds> area_of_use(const OGRSpatialReference& system) {
  const char* authority = system.GetAuthorityName(nullptr);
  const char* code = system.GetAuthorityCode(nullptr);
  if (authority == nullptr || code == nullptr || std::string(authority) != "EPSG")
    return std::nullopt;
  OGRSpatialReference listed;
  Bounds area;
  if (listed.importFromEPSG(std::atoi(code)) != OGRERR_NONE ||
      !listed.GetAreaOfUse(&area.west, &area.south, &area.east, &area.north, nullptr) ||
      area.south < -90)
    return std::nullopt;
  return area;
}

}  // namespace

CrsFacts facts_of(const Crs& crs) {
  CrsFacts facts{.name = crs.name, .geographic = crs.geographic, .metres = crs.unit.metres};
  if (!crs.known() || (crs.geographic && !crs.in_degrees)) return facts;
  const GdalMessages unheard;
  const OGRSpatialReference system = horizontal_reference(crs);
  facts.area = area_of_use(system);
  if (system.IsProjected() == 0) return facts;

  OGRSpatialReference globe;
  globe.CopyGeogCSFrom(&system);
  globe.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  const std::shared_ptr<OGRCoordinateTransformation> inverse(
      OGRCreateCoordinateTransformation(&system, &globe));
  if (!inverse) return facts;
  facts.radius = system.GetSemiMajor();
  facts.to_degrees = [inverse, degrees = globe.GetAngularUnits() * 180 / std::numbers::pi,
                      meridian = globe.GetPrimeMeridian()](Position at) {
    const GdalMessages ignored;
    if (inverse->Transform(1, &at.x, &at.y) == 0) return Position{HUGE_VAL, HUGE_VAL};
    return Position{at.x * degrees + meridian, at.y * degrees};
  };
  return facts;
}

}  // namespace idwgrid
