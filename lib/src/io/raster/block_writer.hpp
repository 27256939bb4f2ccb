// Cuts computed windows into the file's blocks, in the file's type.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "idwgrid/errors.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/geotiff.hpp"
#include "io/raster/windows.hpp"
#include "model/checks.hpp"

namespace idwgrid {

template <typename Stored>
class BlockWriter {
 public:
  using Cell = Computed<Stored>;

  /// The bands after the first `value_bands` hold statistics, which any_value() ignores.
  BlockWriter(GeoTiff& file, const RasterHeader& header, Stored nodata, std::size_t value_bands)
      : file_(file),
        header_(header),
        nodata_(nodata),
        value_bands_(value_bands),
        size_(file.block_size()),
        block_(size_.columns * size_.rows) {}

  /// `window` holds whole blocks. Throws OutputError for a value that can't be stored.
  void write(const Window& window, std::span<const Cell> cells) {
    for_each_piece(window, size_, [&](const Window& block) {
      for (std::size_t band = 0; band < header_.band_names.size(); ++band) {
        if (block.cells() < block_.size()) std::ranges::fill(block_, nodata_);
        const std::size_t corner = band * window.cells() +
                                   (block.row - window.row) * window.columns + block.column -
                                   window.column;
        for (std::size_t row = 0; row < block.rows; ++row) {
          const auto line = cells.subspan(corner + row * window.columns, block.columns);
          const StoredCells stored = store<Stored>(line, nodata_, &block_[row * size_.columns]);
          if (stored.faults > 0) refuse(line, band);
          any_value_ |= band < value_bands_ && stored.values > 0;
        }
        file_.write(band, block, block_.data());
      }
    });
  }

  [[nodiscard]] bool any_value() const { return any_value_; }

 private:
  void refuse(std::span<const Cell> line, std::size_t band) const {
    for (const Cell cell : line) {
      if (std::isnan(cell)) continue;
      const std::optional<Stored> stored = narrowed<Stored>(cell);
      if (stored && *stored != nodata_) continue;
      const std::string value = message("band \"", header_.band_names[band], "\" has ",
                                        std::isinf(cell) ? "a value" : message("the value ", cell));
      throw OutputError(stored ? message(value, ", which would be stored as nodata, ", +nodata_,
                                         "\nChoose another --nodata.")
                               : message(value, ", which doesn't fit ",
                                         GDALGetDataTypeName(header_.type),
                                         "\nChoose a wider --type."));
    }
  }

  GeoTiff& file_;
  const RasterHeader& header_;
  Stored nodata_;
  std::size_t value_bands_;
  GridSize size_;
  std::vector<Stored> block_;
  bool any_value_ = false;
};

}  // namespace idwgrid
