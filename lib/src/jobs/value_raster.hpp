// A finished raster's values, with their units, their dates, and their place on another's cells.
#pragma once

#include <gdal_priv.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "geometry/plane.hpp"
#include "idwgrid/grid.hpp"
#include "io/gdal/raster_values.hpp"
#include "io/gdal/transformation.hpp"

namespace idwgrid {

struct ValueUnit {
  /// Empty where nothing tells it.
  std::string name;
  /// 0 unless it is a length.
  double metres = 0;
  /// Nothing states it, so it is that of the map.
  bool is_assumed = false;
};

/// It may be rotated or flipped. Its cell coordinates are the column and the row, which are whole
/// numbers at the corners of cells. Bands count from 0. Everything here throws InputError.
class ValueRaster {
 public:
  /// `taker` is where the user named the file. A `crs` that isn't empty replaces the file's own.
  /// GDAL's cache is kept within `cache_bytes`.
  ValueRaster(std::string file, const OptionName& taker, const std::string& crs = "",
              std::size_t cache_bytes = SIZE_MAX);

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const Crs& crs() const { return crs_; }
  [[nodiscard]] const std::array<double, 6>& transform() const { return transform_; }
  [[nodiscard]] std::size_t band_count() const { return values_.bands().size(); }
  /// In a cube, they have the dates.
  [[nodiscard]] std::vector<std::string> band_names() const;
  [[nodiscard]] Window whole() const;
  /// What GDAL caches of one band to read a row: the blocks across the raster.
  [[nodiscard]] std::size_t bytes_of_block_row() const;
  [[nodiscard]] SurveyArea site() const;
  [[nodiscard]] Position on_map(Position cell) const;
  [[nodiscard]] Position in_cells(Position place) const;

  /// `stated` overrides what the file says, unless it is empty.
  [[nodiscard]] ValueUnit unit(std::size_t band, const std::string& stated = "") const;

  /// Row after row, scaled and offset, with NaN where a cell has no value.
  void read(std::size_t band, const Window& window, std::vector<double>& cells);

  /// As sample_bilinear, at locations in this raster's CRS.
  [[nodiscard]] std::vector<double> at(std::size_t band, std::span<const double> x,
                                       std::span<const double> y, bool in_degrees);

  /// At the cells of a window of `other`. `way` leads from its CRS, where that is another.
  void read_on(const ValueRaster& other, std::optional<Transformation>& way, std::size_t band,
               const Window& window, std::vector<double>& cells);

  /// Empty unless a marker such as -9999 was met and left out, although the file declares none.
  [[nodiscard]] Prose warning() const;

 private:
  [[nodiscard]] GDALRasterBand& band_at(std::size_t band) const;

  std::string file_;
  OwnedDataset dataset_;
  RasterValues values_;
  Crs crs_;
  std::array<double, 6> transform_{};
  double marker_ = 0;
};

}  // namespace idwgrid
