// A raster in any format, on its way from blocks of cells to its place.
//
//   const StagedRaster staged(path, format, rules);
//   GeoTiff file = staged.create(header, side, threads);   // Write and close it.
//   staged.convert(statistics, engine, progress, warnings);
//   staged.commit();
#pragma once

#include <optional>

#include "io/gdal/staged_file.hpp"
#include "io/write/raster/format.hpp"
#include "io/write/raster/geotiff.hpp"

namespace idwgrid {

class StagedRaster {
 public:
  /// `format` must outlive this.
  StagedRaster(const std::filesystem::path& path, const RasterFormat& format,
               const OutputRules& rules);

  /// The output itself under a temporary name, or a GeoTIFF to copy it from.
  [[nodiscard]] GeoTiff create(const RasterHeader& header, std::size_t tile_side,
                               unsigned threads) const;

  /// Makes that copy, as convert_raster does. False where the format needs none.
  bool convert(std::span<const BandStatistics> statistics, const Engine& engine,
               const Progress& progress, std::vector<std::string>& warnings) const;

  void commit() const { output_.commit(format_.side_files(path_)); }

 private:
  std::filesystem::path path_;
  const RasterFormat& format_;
  StagedFile output_;
  std::optional<StagedFile> source_;
};

}  // namespace idwgrid
