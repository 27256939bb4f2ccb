#include "io/crs.hpp"

#include <cpl_conv.h>
#include <ogr_spatialref.h>

#include <array>
#include <memory>

#include "idwgrid/errors.hpp"
#include "io/gdal_messages.hpp"
#include "model/checks.hpp"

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

}  // namespace

Crs crs_from(const std::string& definition) {
  const GdalMessages messages;
  OGRSpatialReference system;
  const std::array<const char*, 2> offline{"ALLOW_NETWORK_ACCESS=NO", nullptr};
  std::string wkt;
  if (system.SetFromUserInput(definition.c_str(), offline.data()) == OGRERR_NONE) {
    // WKT2 drops the datum's code, and the GeoTIFF writer's search for it by name takes a fifth of
    // a small job's time. So it serves only for the systems that WKT1 can't express.
    wkt = exported(system, "FORMAT=WKT1");
    if (wkt.empty()) wkt = exported(system, "FORMAT=WKT2_2018");
  }
  if (wkt.empty()) {
    throw UsageError(
        message("\"", definition, "\" is not a known CRS",
                messages.failures.empty() ? "" : " (" + messages.failures[0] + ")",
                "\nGive a code such as EPSG:28992, WKT, a PROJ string or a .prj file."));
  }

  Crs crs{wkt, system.GetName() == nullptr ? "unnamed" : system.GetName(),
          system.IsGeographic() != 0};
  const char* authority = system.GetAuthorityName(nullptr);
  const char* code = system.GetAuthorityCode(nullptr);
  if (authority != nullptr && code != nullptr) crs.name += message(" (", authority, ":", code, ")");
  return crs;
}

}  // namespace idwgrid
