#pragma once

#include <gdal_priv.h>

#include <array>
#include <string>
#include <vector>

#include "idwgrid/grid.hpp"

namespace idwgrid::test {

/// A GeoTIFF as GDAL reads it back. Bands count from 1.
class RasterFile {
 public:
  explicit RasterFile(const std::string& path);

  [[nodiscard]] GDALDataset& dataset() const { return *dataset_; }
  [[nodiscard]] GDALRasterBand& band(int number = 1) const {
    return *dataset_->GetRasterBand(number);
  }
  [[nodiscard]] std::array<double, 6> transform() const;
  [[nodiscard]] Grid grid() const;

  /// Row after row.
  [[nodiscard]] std::vector<double> cells(const Window& window, int number = 1) const;
  [[nodiscard]] std::vector<double> cells(int number = 1) const {
    return cells(grid().whole(), number);
  }

 private:
  GDALDatasetUniquePtr dataset_;
};

}  // namespace idwgrid::test
