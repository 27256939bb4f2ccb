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
      rules_(rules),
      warnings_(warnings),
      cube_(cube),
      output_(path, rules, format.content(path)) {
  if (format.name() != "GTiff" && cube == nullptr)
    geotiff_.emplace(behind_links(path).parent_path() / ".cells.tif", OutputRules{});
}

WrittenCells StagedRaster::write(const CellSource& source, RasterHeader header,
                                 const Streaming& how,
                                 const std::function<void()>& before_computing) {
  header.metadata.emplace(header.metadata.begin(), "TIFFTAG_SOFTWARE", "idwgrid " IDWGRID_VERSION);
  if (cube_ == nullptr) return write_geotiff(source, header, how, before_computing);
  const auto on_created = [&](const std::vector<std::string>& variables) {
    output_.set_variables(variables);
    if (before_computing) before_computing();
  };
  return write_cube(output_.path(), path_, format_, *cube_, source, header, how, on_created,
                    warnings_);
}

void StagedRaster::try_format(const Grid& grid, const RasterHeader& header) const {
  const StagedFile trial(path_, rules_);
  if (!format_.is_tiff() &&
      !keeps_crs(format_, trial.path(), path_, grid, header.crs, header.type)) {
    warnings_.push_back(crs_lost(format_, path_));
  }
  trial.check_side_files(side_files());
}

WrittenCells StagedRaster::write_geotiff(const CellSource& source, const RasterHeader& header,
                                         const Streaming& how,
                                         const std::function<void()>& before_computing) {
  const Stopwatch opening;
  // These are the names that GDAL may give to variables beside Band1 and so on.
  if (format_.name() == "netCDF" || format_.name() == "Zarr")
    output_.set_variables({format_.content(path_).layer, "lon", "lat"});
  try_format(source.grid, header);
  GeoTiff file(geotiff_ ? geotiff_->path() : output_.path(), path_, source, header,
               geotiff_ ? CPLStringList() : format_.creation_options(how.engine.threads),
               max_window_cells(source, header.type, how.engine.memory), warnings_);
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
