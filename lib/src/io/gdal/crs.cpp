#include "io/gdal/crs.hpp"

#include <cpl_conv.h>
#include <ogr_spatialref.h>

#include <array>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numbers>
#include <vector>

#include <cpl_vsi.h>
#include <gdal.h>
#include <gdal_frmts.h>
#include "idwgrid/errors.hpp"
#include "io/gdal/messages.hpp"
#include "model/checks.hpp"
#include "pipeline/checks/checks.hpp"

namespace idwgrid {
namespace {

/// Empty where the format can't express the system.
std::string exported(const OGRSpatialReference& system, const char* format) {
  const std::array<const char*, 2> options{format, nullptr};
  char* wkt = nullptr;
  const OGRErr status = system.exportToWkt(&wkt, options.data());
  const std::unique_ptr<char, decltype(&VSIFree)> owner(wkt, VSIFree);
  return status == OGRERR_NONE ? wkt : "";
}

/// Its letters and digits, since Esri's WKT has underscores for spaces.
std::string datum_key(const char* name) {
  std::string key = lower_case(name == nullptr ? "" : name);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  return key;
}

Heights heights_of(const OGRSpatialReference& system) {
  if (system.IsVertical() != 0) {
    OGRAxisOrientation direction = OAO_Up;
    system.GetAxis(nullptr, system.GetAxesCount() - 1, &direction);
    const char* name = system.GetAttrValue("VERT_CS");
    return {name == nullptr ? "unnamed heights" : name,
            datum_key(system.GetAttrValue("VERT_DATUM")),
            system.GetTargetLinearUnits("VERT_CS") * (direction == OAO_Down ? -1 : 1)};
  }
  if (system.GetAxesCount() < 3 || system.IsGeocentric() != 0) return {};
  OGRSpatialReference flat = system;
  flat.DemoteTo2D(nullptr);
  const char* name = flat.GetAttrValue("GEOGCS");
  double metres = 1;
  system.GetAxis(nullptr, 2, nullptr, &metres);
  return {message(name == nullptr ? "unnamed" : name, " ellipsoidal height"),
          "ellipsoid " + datum_key(flat.GetAttrValue("DATUM")), metres};
}

/// Takes an epoch such as @2025.0 off the end of `definition`. 0 where it has none.
double take_epoch(std::string& definition) {
  const std::size_t mark = definition.rfind('@');
  if (mark == std::string::npos) return 0;
  char* end = nullptr;
  const double epoch = CPLStrtod(definition.c_str() + mark + 1, &end);
  if (*end != '\0' || !(epoch > 0 && epoch < 10'000)) return 0;
  definition.resize(mark);
  return epoch;
}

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

OGRSpatialReference system_of_tiff(std::string tiff) {
  const std::string path = message("/vsimem/idwgrid_", static_cast<void*>(tiff.data()));
  VSIFCloseL(VSIFileFromMemBuffer(path.c_str(), reinterpret_cast<GByte*>(tiff.data()), tiff.size(),
                                  FALSE));
  GDALRegister_GTiff();
  OGRSpatialReference system;
  if (GDALDatasetH dataset = GDALOpen(path.c_str(), GA_ReadOnly)) {
    if (OGRSpatialReferenceH found = GDALGetSpatialRef(dataset)) {
      system = *OGRSpatialReference::FromHandle(found);
    }
    GDALClose(dataset);
  }
  VSIUnlink(path.c_str());
  return system;
}

void impose_unit(OGRSpatialReference& system, const LengthUnit& unit, const std::string& file,
                 std::vector<std::string>& notes) {
  const char* coded_unit = nullptr;
  if (unit.metres == 0 || std::abs(system.GetLinearUnits(&coded_unit) / unit.metres - 1) < 1e-9) {
    return;
  }
  const std::string name = system.GetName();
  notes.push_back(message(file, ": the unit is the ", unit.name, ", as its unit key says, though ",
                          name, " has the ", coded_unit));
  system.SetLinearUnitsAndUpdateParameters(unit.name.c_str(), unit.metres);
  system.SetProjCS(message(name, " (", unit.name, ")").c_str());
}

/// Empty where the code names no vertical system.
OGRSpatialReference vertical_system(int code, const LengthUnit& unit) {
  OGRSpatialReference vertical;
  if (vertical.importFromEPSG(code) != OGRERR_NONE || vertical.IsVertical() == 0)
    return OGRSpatialReference();
  if (unit.metres == 0 || unit.is_about(vertical.GetLinearUnits())) return vertical;
  OGRSpatialReference in_unit;
  const char* datum = vertical.GetAttrValue("VERT_DATUM");
  const char* way = vertical.GetAttrValue("AXIS", 1);
  if (datum == nullptr || way == nullptr) return in_unit;
  in_unit.importFromWkt(message("VERT_CS[\"", datum, " (", unit.name, ")\",VERT_DATUM[\"", datum,
                                "\",2005],UNIT[\"", unit.name, "\",", spelled(unit.metres),
                                "],AXIS[\"Height\",", way, "]]")
                            .c_str());
  return in_unit;
}

}  // namespace

Crs crs_of(OGRSpatialReferenceH handle) {
  if (handle == nullptr) return {};
  const OGRSpatialReference& system = *OGRSpatialReference::FromHandle(handle);
  Crs crs{.name = system.GetName() == nullptr ? "unnamed" : system.GetName()};
  if (crs.name.starts_with("Undefined")) return {};
  // WKT2 drops the datum's code, and the GeoTIFF writer's search for it by name takes a fifth of a
  // small job's time. So it serves only for the systems that WKT1 can't express.
  const GdalMessages unheard;
  crs.wkt = exported(system, "FORMAT=WKT1");
  if (crs.wkt.empty()) crs.wkt = exported(system, "FORMAT=WKT2_2018");

  const char* authority = system.GetAuthorityName(nullptr);
  const char* code = system.GetAuthorityCode(nullptr);
  if (authority != nullptr && code != nullptr) crs.name += message(" (", authority, ":", code, ")");

  const char* unit = nullptr;
  crs.geographic = system.IsGeographic() != 0;
  if (crs.geographic) {
    crs.in_degrees = std::abs(system.GetAngularUnits(&unit) * 180 / std::numbers::pi - 1) < 1e-6;
  } else {
    const double metres = system.GetLinearUnits(&unit);
    crs.unit = {unit, metres};
  }
  if (system.IsVertical() != 0) {
    const double metres = system.GetTargetLinearUnits("VERT_CS", &unit);
    crs.height_unit = {unit, metres};
  }
  crs.heights = heights_of(system);
  if (crs.heights.known()) crs.heights.wkt = crs.wkt;
  crs.heights.declared_metres = crs.heights.metres;
  crs.epoch = system.GetCoordinateEpoch();
  crs.dynamic = system.IsDynamic();
  return crs;
}

Crs crs_of_points(const PointSet& points) {
  Crs crs = points.crs.empty() ? Crs{} : crs_from(points.crs);
  if (points.coordinate_epoch > 0) crs.epoch = points.coordinate_epoch;
  return crs;
}

OGRSpatialReference spatial_reference(const Crs& crs) {
  OGRSpatialReference system(crs.wkt.c_str());
  system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  system.SetCoordinateEpoch(crs.epoch);
  return system;
}

OGRSpatialReference horizontal_reference(const Crs& crs) {
  OGRSpatialReference system = spatial_reference(crs);
  system.DemoteTo2D(nullptr);
  return system;
}

Crs without_heights(const Crs& crs) {
  const GdalMessages unheard;
  OGRSpatialReference system = horizontal_reference(crs);
  return crs_of(OGRSpatialReference::ToHandle(&system));
}

AxisOrder axis_order(OGRSpatialReferenceH handle) {
  if (handle == nullptr) return AxisOrder::east_first;
  OGRSpatialReference system = *OGRSpatialReference::FromHandle(handle);
  const std::vector<int> own =
      OGRSpatialReference::FromHandle(handle)->GetDataAxisToSRSAxisMapping();
  system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  const std::vector<int>& usual = system.GetDataAxisToSRSAxisMapping();
  if (own.size() < 2 || usual.size() < 2 || (own[0] == usual[0] && own[1] == usual[1])) {
    return AxisOrder::east_first;
  }
  return own[0] == usual[1] && own[1] == usual[0] ? AxisOrder::north_first : AxisOrder::other;
}

Crs crs_from(const std::string& definition) {
  if (lower_case(definition) == "none") return {};
  const GdalMessages messages;
  OGRSpatialReference system;
  const std::array<const char*, 2> offline{"ALLOW_NETWORK_ACCESS=NO", nullptr};
  std::string timeless = definition;
  const double epoch = take_epoch(timeless);
  if (system.SetFromUserInput(timeless.c_str(), offline.data()) == OGRERR_NONE) {
    if (epoch > 0) system.SetCoordinateEpoch(epoch);
    Crs crs = crs_of(OGRSpatialReference::ToHandle(&system));
    if (crs.known()) return crs;
  }
  throw UsageError(prose("\"", definition, "\" is not a known CRS",
                         messages.failures.empty() ? "" : " (" + messages.failures[0] + ")",
                         "\nGive a code such as EPSG:28992, WKT, a PROJ string or a .prj file."));
}

bool same_on_the_map(const Crs& one, const Crs& other) {
  if (one.wkt == other.wkt) return true;
  const GdalMessages unheard;
  const OGRSpatialReference second = horizontal_reference(other);
  const std::array<const char*, 2> rule{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", nullptr};
  return horizontal_reference(one).IsSame(&second, rule.data()) != 0;
}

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

Crs crs_of_keys(const GeoKeys& keys, const std::string& file, std::vector<std::string>& notes) {
  const GdalMessages unheard;
  OGRSpatialReference system;
  if (keys.code != 0 && system.importFromEPSG(keys.code) == OGRERR_NONE) {
    impose_unit(system, keys.unit, file, notes);
  } else if (!keys.tiff.empty()) {
    system = system_of_tiff(keys.tiff);
  }
  if ((keys.projected ? system.IsProjected() : system.IsGeographic()) == 0) return {};
  const OGRSpatialReference vertical = vertical_system(keys.vertical_code, keys.height_unit);
  OGRSpatialReference both;
  const bool has_heights =
      !vertical.IsEmpty() &&
      both.SetCompoundCS(message(system.GetName(), " + ", vertical.GetName()).c_str(), &system,
                         &vertical) == OGRERR_NONE;
  return crs_of(OGRSpatialReference::ToHandle(has_heights ? &both : &system));
}

Crs crs_of_wkt(const std::string& wkt) {
  const GdalMessages unheard;
  OGRSpatialReference system;
  if (system.importFromWkt(wkt.c_str()) != OGRERR_NONE) return {};
  return crs_of(OGRSpatialReference::ToHandle(&system));
}

}  // namespace idwgrid
