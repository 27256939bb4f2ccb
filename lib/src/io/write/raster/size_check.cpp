#include "io/write/raster/size_check.hpp"

#include <cmath>

#include "io/write/raster/cell_type.hpp"
#include "io/write/raster/format.hpp"
#include "io/write/raster/windows.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// What DEFLATE makes of a constant.
constexpr double best_compression = 1000;

/// No writer keeps more than this for a cell of a band, so none has smaller tiles than it allows.
constexpr std::size_t max_working_bytes = 80;

std::string in_units(double bytes) {
  const char* unit = "kMGTPE";
  for (bytes /= 1000; bytes >= 1000 && unit[1] != '\0'; bytes /= 1000) ++unit;
  return message(std::round(bytes * 10) / 10, ' ', *unit, 'B');
}

}  // namespace

void check_raster_size(const std::filesystem::path& path, const Grid& grid, std::size_t bands,
                       const WriteOptions& options, const Engine& engine) {
  if (bands > max_bands) {
    throw OutputError(prose(Location{path}, bands, " bands are past the limit of ", max_bands,
                            "\nChoose fewer values or statistics."));
  }
  // Other formats are copied from a GeoTIFF with the default options.
  const RasterFormat format(path, options);
  const CPLStringList given =
      format.name() == "GTiff" ? format.creation_options(1) : CPLStringList();
  const auto has = [&](const char* key) { return given.FindName(key) >= 0; };
  const bool may_shrink = !EQUAL(given.FetchNameValueDef("COMPRESS", "NONE"), "NONE") ||
                          has("SPARSE_OK") || has("NBITS");
  const std::size_t tile = has("TILED") || has("BLOCKXSIZE") || has("BLOCKYSIZE")
                               ? 1
                               : tile_side(engine.memory / max_working_bytes / bands);
  const auto padded = [&](std::size_t side) {
    const std::size_t tiles = (side + tile - 1) / tile;
    return static_cast<double>(tiles * tile);
  };
  const double bytes = padded(grid.columns()) * padded(grid.rows()) * static_cast<double>(bands) *
                       GDALGetDataTypeSizeBytes(cell_type_named(options.type)) /
                       (may_shrink ? best_compression : 1);

  std::error_code unknown;
  const auto disk = std::filesystem::space(std::filesystem::absolute(path).parent_path(), unknown);
  // Some network file systems give no figures.
  if (unknown || disk.capacity == 0 || bytes <= static_cast<double>(disk.available)) return;
  throw OutputError(prose(
      Location{path}, grid.columns(), " x ", grid.rows(), " cells of ", grid.cell().width,
      bands > 1 ? message(" in ", bands, " bands") : "", " need at least ", in_units(bytes),
      ", and the disk has ", in_units(static_cast<double>(disk.available)),
      " free\nChoose larger cells or a smaller extent, make room, or write a compressed GeoTIFF."));
}

}  // namespace idwgrid
