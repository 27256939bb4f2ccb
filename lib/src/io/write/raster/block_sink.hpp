// Where computed cells go: a new GeoTIFF, or the caller's own dataset.
#pragma once

#include <gdal.h>

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "idwgrid/grid.hpp"
#include "io/write/raster/nodata.hpp"

namespace idwgrid {

/// Its functions are called from one thread at a time, which isn't the caller's.
struct BlockSink {
  GDALDataType type = GDT_Float32;
  /// For each band.
  std::vector<Nodata> nodata;
  GridSize block_size;
  /// `cells` is a whole block, even where `block` is cut short by the grid's edge.
  std::function<void(std::size_t band, const Window& block, void* cells)> write;
  /// If set, called after the last block of each window.
  std::function<void()> flush;
  /// The ways out for a value that equals nodata, and for one that doesn't fit the type.
  std::string_view other_nodata = "Choose another --nodata.";
  std::string_view wider_type = "Choose a wider --type.";
};

}  // namespace idwgrid
