#include "io/gdal/crs.hpp"

#include <cpl_conv.h>
#include <ogr_spatialref.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <vector>

#include "base/parallel.hpp"
#include "idwgrid/errors.hpp"
#include "io/gdal/messages.hpp"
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

/// Without heights, and with the easting or longitude first.
OGRSpatialReference horizontal(const Crs& crs) {
  OGRSpatialReference system(crs.wkt.c_str());
  system.DemoteTo2D(nullptr);
  system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return system;
}

}  // namespace

bool LengthUnit::is_about(double other_metres) const {
  return std::abs(metres - other_metres) <= 1e-5 * metres;
}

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
  return crs;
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
  const GdalMessages messages;
  OGRSpatialReference system;
  const std::array<const char*, 2> offline{"ALLOW_NETWORK_ACCESS=NO", nullptr};
  if (system.SetFromUserInput(definition.c_str(), offline.data()) == OGRERR_NONE) {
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
  const OGRSpatialReference second = horizontal(other);
  const std::array<const char*, 2> rule{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", nullptr};
  return horizontal(one).IsSame(&second, rule.data()) != 0;
}

void reproject(std::span<double> x, std::span<double> y, const Crs& from, const Crs& to,
               const std::string& file, unsigned threads) {
  if (same_on_the_map(from, to)) return;
  // A transformation serves one thread, and making one costs as much as moving 100,000 points.
  const std::size_t share = std::max<std::size_t>(100'000, x.size() / thread_count(threads) + 1);
  parallel_for(x.size(), share, threads, [&](std::size_t first, std::size_t last) {
    const GdalMessages unheard;
    const OGRSpatialReference source = horizontal(from);
    const OGRSpatialReference target = horizontal(to);
    const std::unique_ptr<OGRCoordinateTransformation> transformation(
        OGRCreateCoordinateTransformation(&source, &target));
    if (!transformation) {
      throw InputError(prose(Location{file}, "there is no way from ", from.name, " to ", to.name,
                             "\nIf the first is wrong, say what the input is in with ",
                             "crs"_option, "."));
    }
    constexpr std::size_t batch = 4096;
    std::vector<int> moved(batch);
    for (std::size_t start = first; start < last; start += batch) {
      const std::size_t count = std::min(batch, last - start);
      const std::vector<double> old_x(&x[start], &x[start] + count);
      const std::vector<double> old_y(&y[start], &y[start] + count);
      std::ranges::fill(moved, 0);
      transformation->Transform(static_cast<int>(count), &x[start], &y[start], nullptr,
                                moved.data());
      for (std::size_t i = 0; i < count; ++i) {
        if (moved[i] != 0 && std::isfinite(x[start + i] + y[start + i])) continue;
        throw InputError(prose(Location{file}, "the point (", old_x[i], ", ", old_y[i], ") in ",
                               from.name, " has no place in ", to.name,
                               "\nCheck both systems, and that x is the easting or longitude."));
      }
    }
  });
}

}  // namespace idwgrid
