#include "io/raster/staged_raster.hpp"

#include <functional>

#include "base/stopwatch.hpp"
#include "io/raster/conversion.hpp"

namespace idwgrid {

StagedRaster::StagedRaster(const std::filesystem::path& path, const RasterFormat& format,
                           const OutputRules& rules, std::vector<std::string>& warnings,
                           const Cube* cube)
    : path_(path.string()),
      format_(format),
      warnings_(warnings),
      cube_(cube),
      output_(path, rules) {
  if (format.name() != "GTiff" && cube == nullptr)
    geotiff_.emplace(behind_links(path).parent_path() / ".cells.tif", OutputRules{});
}

WrittenCells StagedRaster::write(const CellSource& source, const RasterHeader& header,
                                 const Streaming& how,
                                 const std::function<void()>& before_computing) const {
  if (cube_ != nullptr) {
    if (before_computing) before_computing();
    return write_cube(output_.path(), path_, format_, *cube_, source, header, how, warnings_);
  }
  const Stopwatch opening;
  GeoTiff file(geotiff_ ? geotiff_->path() : output_.path(), path_, source, header,
               geotiff_ ? CPLStringList() : format_.creation_options(how.engine.threads),
               max_window_cells(source, header.type, how.engine.memory), warnings_);
  if (!format_.is_tiff() && !header.crs.empty() &&
      !keeps_crs(format_, StagedFile(path_, {}).path(), source.grid, header.crs, header.type)) {
    warnings_.push_back(crs_lost(format_, path_));
  }
  const double opening_seconds = opening.seconds();
  if (before_computing) before_computing();

  WrittenCells written =
      write_blocks(source,
                   {header.type, std::vector(source.band_names.size(), header.nodata),
                    file.block_size(), std::bind_front(&GeoTiff::write, &file)},
                   how);

  const Stopwatch closing;
  if (format_.is_exact_tiff() && !how.saturates) file.tag(written.statistics);
  file.close();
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
