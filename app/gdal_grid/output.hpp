// Writes a raster by gdal_grid's rules: it replaces an existing file, integers saturate, a value
// may equal nodata, nodata is tagged only where it was given, and every cell may be empty.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gdal_grid/measured_band.hpp"
#include "gdal_grid/request.hpp"
#include "io/gdal/output_rules.hpp"
#include "io/write/raster/format.hpp"

namespace idwgrid::app::gdal_grid {

class RasterOutput {
 public:
  /// Throws whatever can be known without the points.
  explicit RasterOutput(const Request& request);

  /// The file appears whole or not at all. Returns warnings.
  [[nodiscard]] std::vector<std::string> write(std::span<MeasuredBand> bands,
                                               const std::string& crs, const Engine& engine,
                                               const Progress& progress) const;

 private:
  const Request& request_;
  RasterFormat format_;
  OutputRules rules_{.overwrite = true};
};

}  // namespace idwgrid::app::gdal_grid
