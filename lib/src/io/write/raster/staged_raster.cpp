#include "io/write/raster/staged_raster.hpp"

#include "io/write/raster/conversion.hpp"

namespace idwgrid {

StagedRaster::StagedRaster(const std::filesystem::path& path, const RasterFormat& format,
                           const OutputRules& rules)
    : path_(path), format_(format), output_(path, rules) {
  if (format.name() != "GTiff") source_.emplace(path.parent_path() / "cells.tif", OutputRules{});
}

GeoTiff StagedRaster::create(const RasterHeader& header, std::size_t tile_side,
                             unsigned threads) const {
  if (source_) return {source_->path(), path_, header, {}, tile_side};
  return {output_.path(), path_, header, format_.creation_options(threads), tile_side};
}

bool StagedRaster::convert(std::span<const BandStatistics> statistics, const Engine& engine,
                           const Progress& progress, std::vector<std::string>& warnings) const {
  if (!source_) return false;
  convert_raster(source_->path(), output_.path(), {format_, path_, statistics, engine, progress},
                 warnings);
  return true;
}

}  // namespace idwgrid
