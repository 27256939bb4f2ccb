// Cuts computed windows into a sink's blocks, in its type.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "idwgrid/errors.hpp"
#include "io/write/raster/band_statistics.hpp"
#include "io/write/raster/block_sink.hpp"
#include "io/write/raster/cell_type.hpp"
#include "io/write/raster/windows.hpp"
#include "model/checks.hpp"

namespace idwgrid {

template <typename Stored>
class BlockWriter {
 public:
  using Cell = Computed<Stored>;

  BlockWriter(const BlockSink& sink, const std::vector<std::string>& band_names)
      : sink_(sink),
        band_names_(band_names),
        size_(sink.block_size),
        block_(size_.columns * size_.rows),
        statistics_(band_names.size()) {}

  /// `window` holds whole blocks. Throws OutputError for a value that can't be stored.
  void write(const Window& window, std::span<const Cell> cells) {
    for_each_piece(window, size_, [&](const Window& block) {
      for (std::size_t band = 0; band < band_names_.size(); ++band) {
        const Stored nodata =
            std::visit([](auto value) { return static_cast<Stored>(value); }, sink_.nodata[band]);
        if (block.cells() < block_.size()) std::ranges::fill(block_, nodata);
        const std::size_t corner = band * window.cells() +
                                   (block.row - window.row) * window.columns + block.column -
                                   window.column;
        for (std::size_t row = 0; row < block.rows; ++row) {
          const auto line = cells.subspan(corner + row * window.columns, block.columns);
          const std::span out(&block_[row * size_.columns], block.columns);
          const StoredCells stored = store<Stored>(line, nodata, out.data());
          if (stored.faults > 0) refuse(line, band, nodata);
          if (stored.values > 0)
            statistics_[band].template add<Stored>(
                stored.values == out.size() ? out : values_in(out, nodata));
        }
        sink_.write(band, block, block_.data());
      }
    });
    if (sink_.flush) sink_.flush();
  }

  /// Of the cells as they are stored.
  [[nodiscard]] std::span<const BandStatistics> statistics() const { return statistics_; }

 private:
  std::span<Stored> values_in(std::span<const Stored> line, Stored nodata) {
    values_.resize(line.size());
    return {values_.begin(), std::ranges::copy_if(line, values_.begin(), [&](Stored cell) {
                               return cell != nodata && !std::isnan(cell);
                             }).out};
  }

  void refuse(std::span<const Cell> line, std::size_t band, Stored nodata) const {
    for (const Cell cell : line) {
      if (std::isnan(cell)) continue;
      const std::optional<Stored> stored = narrowed<Stored>(cell);
      if (stored && *stored != nodata) continue;
      const std::string value = message("band \"", band_names_[band], "\" has ",
                                        std::isinf(cell) ? "a value" : message("the value ", cell));
      throw OutputError(stored ? message(value, ", which would be stored as nodata, ", +nodata,
                                         '\n', sink_.other_nodata)
                               : message(value, ", which doesn't fit ",
                                         GDALGetDataTypeName(sink_.type), '\n', sink_.wider_type));
    }
  }

  const BlockSink& sink_;
  const std::vector<std::string>& band_names_;
  GridSize size_;
  std::vector<Stored> block_;
  std::vector<Stored> values_;
  std::vector<BandStatistics> statistics_;
};

}  // namespace idwgrid
