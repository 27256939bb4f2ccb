// Copies a finished GeoTIFF into another format. Many of GDAL's formats can be written no other
// way.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "idwgrid/engine.hpp"
#include "idwgrid/grid.hpp"
#include "io/gdal/raster_values.hpp"
#include "io/raster/format.hpp"
#include "io/raster/write_blocks.hpp"

namespace idwgrid {

/// Passes on GDAL's reports of progress, and carries a wish to stop back across its C callback. It
/// also keeps GDAL's cache within `cache_bytes`.
struct GdalRelay {
  const Progress& progress;
  std::size_t cache_bytes;
  std::exception_ptr cause = {};

  static int CPL_STDCALL go_on(double done, const char* /*text*/, void* self) {
    auto& relay = *static_cast<GdalRelay*>(self);
    trim_block_cache(relay.cache_bytes);
    try {
      report_progress(relay.progress, done);
    } catch (...) {
      relay.cause = std::current_exception();
    }
    return relay.cause ? 0 : 1;
  }

  void rethrow() const {
    if (cause) std::rethrow_exception(cause);
  }
};

struct Conversion {
  const RasterFormat& format;
  /// The output's, for messages.
  std::string name;
  /// Of the GeoTIFF's bands.
  std::span<const BandStatistics> statistics;
  const Engine& engine;
  /// Only asked whether to go on.
  const Progress& progress;
};

/// Tries the format on four cells of `grid`, at `path`. False where it drops a `crs`, and true
/// where it takes no such raster. Throws an OutputError about `name` where it would put another CRS
/// there.
[[nodiscard]] bool keeps_crs(const RasterFormat& format, const std::filesystem::path& path,
                             const std::string& name, const Grid& grid, const std::string& crs,
                             GDALDataType type);

/// The warning.
[[nodiscard]] std::string crs_lost(const RasterFormat& format, const std::string& name);

/// Throws OutputError for a copy that lacks bands, lies elsewhere or has other values, and adds to
/// `warnings` what else the format lost.
void convert_raster(const std::filesystem::path& from, const std::filesystem::path& to,
                    const Conversion& conversion, std::vector<std::string>& warnings);

}  // namespace idwgrid
