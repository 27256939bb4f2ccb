#include "harness/raster_file.hpp"

#include <gdal_frmts.h>

#include <stdexcept>

namespace idwgrid::test {

RasterFile::RasterFile(const std::string& path) {
  GDALRegister_GTiff();
  dataset_.reset(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER));
  if (!dataset_) throw std::runtime_error("can't open " + path);
}

std::array<double, 6> RasterFile::transform() const {
  std::array<double, 6> terms{};
  GDALGetGeoTransform(dataset_.get(), terms.data());
  return terms;
}

Grid RasterFile::grid() const {
  const std::array<double, 6> terms = transform();
  return {terms[0],
          terms[3],
          {terms[1], -terms[5]},
          {static_cast<std::size_t>(dataset_->GetRasterXSize()),
           static_cast<std::size_t>(dataset_->GetRasterYSize())}};
}

std::vector<double> RasterFile::cells(const Window& window, int number) const {
  std::vector<double> values(window.cells());
  const auto columns = static_cast<int>(window.columns);
  const auto rows = static_cast<int>(window.rows);
  if (GDALRasterIO(&band(number), GF_Read, static_cast<int>(window.column),
                   static_cast<int>(window.row), columns, rows, values.data(), columns, rows,
                   GDT_Float64, 0, 0) != CE_None) {
    throw std::runtime_error("can't read the raster's cells");
  }
  return values;
}

}  // namespace idwgrid::test
