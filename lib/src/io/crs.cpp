#include "io/crs.hpp"

#include <cpl_conv.h>
#include <ogr_spatialref.h>

#include <array>
#include <memory>

#include "idwgrid/errors.hpp"
#include "io/gdal_messages.hpp"
#include "model/checks.hpp"

namespace idwgrid {

Crs crs_from(const std::string& definition) {
  const GdalMessages messages;
  OGRSpatialReference system;
  const std::array<const char*, 2> offline{"ALLOW_NETWORK_ACCESS=NO", nullptr};
  const std::array<const char*, 2> format{"FORMAT=WKT2_2018", nullptr};
  char* wkt = nullptr;
  const bool known = system.SetFromUserInput(definition.c_str(), offline.data()) == OGRERR_NONE &&
                     system.exportToWkt(&wkt, format.data()) == OGRERR_NONE;
  const std::unique_ptr<char, decltype(&VSIFree)> owner(wkt, VSIFree);
  if (!known) {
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
