// The one pass over a raster's cells, into a new GeoTIFF or the caller's own dataset.
#pragma once

#include <gdal.h>

#include <cstddef>
#include <functional>
#include <vector>

#include "base/message.hpp"
#include "io/raster/band_statistics.hpp"
#include "io/raster/nodata.hpp"
#include "model/cell_source.hpp"

namespace idwgrid {

/// Its functions are called from one thread at a time, which needn't be the caller's.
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
  Prose other_nodata = prose("Choose another ", "nodata"_option, ".");
  Prose wider_type = prose("Choose a wider ", "type"_option, ".");
};

struct Streaming {
  /// Its memory and threads count.
  Engine engine;
  Progress progress;
  /// If set, sees each window on the writing thread, while the next is computed.
  std::function<void(const Window&, CellSpan)> watch;
  /// gdal_grid's rule: a value that doesn't fit or equals nodata is counted instead of refused.
  /// The statistics then hold only their counts.
  bool saturates = false;
};

struct WrittenCells {
  /// Of the cells as they are stored.
  std::vector<BandStatistics> statistics;
  std::size_t saturated = 0;
  std::size_t equal_to_nodata = 0;
  /// Computing and writing overlap, so together they may exceed the time taken.
  double compute_seconds = 0;
  double write_seconds = 0;
};

/// The most cells that a window may have, within half of `memory`: the engine has the other half.
[[nodiscard]] std::size_t max_window_cells(const CellSource& source, GDALDataType type,
                                           std::size_t memory);

/// Reads each window on this thread, while another stores the one before. Throws OutputError for a
/// value that can't be stored.
WrittenCells write_blocks(const CellSource& source, const BlockSink& sink, const Streaming& how);

}  // namespace idwgrid
