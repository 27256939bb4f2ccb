#include "io/write/raster/staged_raster.hpp"

#include <functional>

#include "base/stopwatch.hpp"
#include "io/write/raster/conversion.hpp"
#include "io/write/raster/windows.hpp"

namespace idwgrid {

StagedRaster::StagedRaster(const std::filesystem::path& path, const RasterFormat& format,
                           const OutputRules& rules, std::vector<std::string>& warnings)
    : path_(path), format_(format), warnings_(warnings), output_(path, rules) {
  if (format.name() != "GTiff") geotiff_.emplace(path.parent_path() / "cells.tif", OutputRules{});
}

WrittenCells StagedRaster::write(const CellSource& source, const RasterHeader& header,
                                 const Streaming& how) const {
  const Stopwatch opening;
  GeoTiff file(geotiff_ ? geotiff_->path() : output_.path(), path_, source, header,
               geotiff_ ? CPLStringList() : format_.creation_options(how.engine.threads),
               tile_side(max_window_cells(source, header.type, how.engine.memory)));
  const double opening_seconds = opening.seconds();

  WrittenCells written =
      write_blocks(source,
                   {header.type, std::vector(source.band_names.size(), header.nodata),
                    file.block_size(), std::bind_front(&GeoTiff::write, &file)},
                   how);

  const Stopwatch closing;
  if (format_.is_exact_tiff() && !how.saturates) file.tag(written.statistics);
  std::ranges::move(file.close(), std::back_inserter(warnings_));
  written.write_seconds += opening_seconds + closing.seconds();
  return written;
}

bool StagedRaster::convert(std::span<const BandStatistics> statistics, const Streaming& how) const {
  if (!geotiff_) return false;
  convert_raster(geotiff_->path(), output_.path(),
                 {format_, path_, statistics, how.engine, how.progress}, warnings_);
  return true;
}

}  // namespace idwgrid
