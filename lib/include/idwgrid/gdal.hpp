// Points from the caller's own OGR layer, and cells into the caller's own GDAL dataset. Link
// idwgrid::io, and the GDAL that it was built with.
//
//   layer.SetAttributeFilter("year = 2024");
//   const idwgrid::Interpolator surface(idwgrid::read_points(layer, {.values = {"depth"}}));
//   idwgrid::write_raster(dataset, surface);
//
// From GDAL's C API, pass *OGRLayer::FromHandle(layer) and *GDALDataset::FromHandle(dataset).
#pragma once

#include <cstddef>
#include <string>

#include "idwgrid/io.hpp"

class GDALDataset;
class OGRLayer;

namespace idwgrid {

/// As from a vector file, with `options.layer` empty. Reads the features that pass the layer's own
/// attribute and spatial filters, from the first on; `options.where` narrows them further. x comes
/// out as the easting or longitude, whichever way the layer's CRS maps its axes. The layer keeps
/// its filters and is left rewound, also after an error.
[[nodiscard]] PointSet read_points(OGRLayer& layer, const ReadOptions& options = {},
                                   ReadReport* report = nullptr);

/// As in WriteOptions. The dataset itself settles the rest of those.
struct DatasetOptions {
  std::string mask;
  std::string mask_layer;
  std::size_t verify = 0;
  /// Must not use the dataset, which another thread is writing to.
  Progress progress;
};

/// Streams `surface` into every cell of `dataset`, whose size and geotransform are the grid, and
/// leaves it open. Cells with no value get their band's nodata. A band without one is given NaN, or
/// for integers the signed minimum or the unsigned maximum. Stored statistics are removed,
/// overviews are computed again, and nothing else changes.
///
/// Throws OutputError, before it changes anything, unless the dataset
/// - is open for update, north-up, and has the easting or longitude as its x;
/// - has as many bands as Raster::band_names, of one real type, without scale, offset or NBITS;
/// - is in the points' CRS, where both have one, and lies near the points where only one has.
///
/// Otherwise fails as write_raster does for a file, and may then have written some of the cells.
WriteReport write_raster(GDALDataset& dataset, const Interpolator& surface,
                         const DatasetOptions& options = {});

}  // namespace idwgrid
