#include "io/raster/size_check.hpp"

#include <cmath>

#include "io/gdal/output_rules.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/format.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// What DEFLATE makes of a constant.
constexpr double best_compression = 1000;

std::string in_units(double bytes) {
  const char* unit = "kMGTPE";
  for (bytes /= 1000; bytes >= 1000 && unit[1] != '\0'; bytes /= 1000) ++unit;
  return message(std::round(bytes * 10) / 10, ' ', *unit, 'B');
}

}  // namespace

void check_raster_size(const std::filesystem::path& path, const Grid& grid, std::size_t bands,
                       const WriteOptions& options) {
  if (bands > max_bands) {
    throw OutputError(prose(Location{path.string()}, bands, " bands are past the limit of ",
                            max_bands, "\nChoose fewer values or statistics."));
  }
  // Other formats are copied from a GeoTIFF with the default options.
  const RasterFormat format(path, options);
  const CPLStringList given =
      format.name() == "GTiff" ? format.creation_options(1) : CPLStringList();
  const auto has = [&](const char* key) { return given.FindName(key) >= 0; };
  const bool may_shrink = !EQUAL(given.FetchNameValueDef("COMPRESS", "NONE"), "NONE") ||
                          has("SPARSE_OK") || has("NBITS");
  const double bytes = static_cast<double>(grid.whole().cells()) * static_cast<double>(bands) *
                       GDALGetDataTypeSizeBytes(cell_type_named(options.type)) /
                       (may_shrink ? best_compression : 1);

  std::error_code unknown;
  const auto disk =
      std::filesystem::space(std::filesystem::absolute(behind_links(path)).parent_path(), unknown);
  // Some network file systems give no figures.
  if (unknown || disk.capacity == 0 || bytes <= static_cast<double>(disk.available)) return;
  throw OutputError(prose(
      Location{path.string()}, grid.columns(), " x ", grid.rows(), " cells of ", grid.cell().width,
      bands > 1 ? message(" in ", bands, " bands") : "", " need at least ", in_units(bytes),
      ", and the disk has ", in_units(static_cast<double>(disk.available)),
      " free\nChoose larger cells or a smaller extent, make room, or write a compressed GeoTIFF."));
}

}  // namespace idwgrid
