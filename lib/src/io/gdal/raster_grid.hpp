// The grid and the CRS of an existing raster.
#pragma once

#include <gdal.h>

#include <array>
#include <optional>
#include <string>

#include "base/message.hpp"
#include "idwgrid/grid.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/dataset.hpp"
#include "pipeline/checks/targets.hpp"

namespace idwgrid {

struct RasterGrid {
  Grid grid;
  Crs crs;
};

/// Nothing where `transform` is rotated or flipped.
[[nodiscard]] std::optional<Grid> north_up_grid(GDALDatasetH raster,
                                                const std::array<double, 6>& transform);

/// The names that open the rasters of a file with several, such as the variables of netCDF.
[[nodiscard]] std::vector<std::string> rasters_within(GDALDatasetH dataset);

/// The box around the corners of a raster with this geotransform.
[[nodiscard]] Bounds raster_bounds(GDALDatasetH dataset, std::array<double, 6> transform);

/// Such as "GTiff", from the file's first bytes. It is empty for a file that is no raster, and for
/// a table of points that GDAL would take for one.
[[nodiscard]] std::string raster_driver_of(const std::string& file);

/// The file's one raster, or its only cube with a band for each step. Otherwise it throws
/// InputError, which tells the user to give `taker` a raster.
[[nodiscard]] OwnedDataset open_raster(const std::string& file, const OptionName& taker);

/// The same for a file that may have shapes instead, or as well. Null where GDAL can't open it.
[[nodiscard]] OwnedDataset open_raster_or_shapes(const std::string& file, const OptionName& taker);

/// As GDAL finds it, or else as the CF conventions declare it, which GDAL heeds only in part.
[[nodiscard]] Crs crs_of_raster(GDALDatasetH raster);

/// Throws InputError unless `file` is a north-up raster.
[[nodiscard]] RasterGrid grid_of_raster(const std::string& file);

}  // namespace idwgrid
