// The one pass over a raster's cells: computing, masking, verifying and storing them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "io/mask/mask.hpp"
#include "io/pictures/thumbnail.hpp"
#include "io/write/raster/band_statistics.hpp"
#include "io/write/raster/block_sink.hpp"
#include "jobs/write_raster.hpp"

namespace idwgrid {

/// What the pass leaves, besides the cells.
struct Gathered {
  std::vector<BandStatistics> statistics;
  std::optional<Thumbnail> thumbnail;
};

/// The cells are those of `raster`, and are verified against `surface`.
struct Pass {
  const Interpolator& surface;
  const Raster& raster;
  const std::optional<Mask>& mask;
  /// Of these, `preview`, `verify` and `progress` count.
  const WriteOptions& options;

  /// The most cells that a window may have, within the engine's memory.
  [[nodiscard]] std::size_t max_cells(GDALDataType type) const;

  /// Throws OutputError for a value that can't be stored, and where no cell has a value.
  Gathered run(const BlockSink& sink, TimedReport& report) const;
};

}  // namespace idwgrid
