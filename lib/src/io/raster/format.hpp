// The GDAL format of an output, and what it can hold.
#pragma once

#include <cpl_string.h>
#include <gdal.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/io.hpp"

namespace idwgrid {

/// Without registering GDAL's other drivers, which would take longer than a small job.
[[nodiscard]] GDALDriverH geotiff_driver();

class RasterFormat {
 public:
  /// From `options.format`, or else the extension. Throws UsageError where that settles nothing,
  /// and for a type or a creation option that the format doesn't take.
  RasterFormat(const std::filesystem::path& path, const WriteOptions& options);

  [[nodiscard]] GDALDriverH driver() const { return driver_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_tiff() const { return name_ == "GTiff" || name_ == "COG"; }

  /// The nodata value of floating-point cells, in a format whose readers know no NaN.
  [[nodiscard]] std::optional<double> nodata_for_nan() const;

  /// A TIFF whose options leave every cell as it is.
  [[nodiscard]] bool is_exact_tiff() const;

  /// For bearings: overviews then pick cells, since 359 and 1 would average to 180.
  void average_nothing() { may_average_ = false; }

  /// The user's, over the format's defaults.
  [[nodiscard]] CPLStringList creation_options(unsigned threads) const;

  /// The files that GDAL or a GIS would take to describe the raster at `path`, if it has any.
  [[nodiscard]] std::vector<std::filesystem::path> side_files(
      const std::filesystem::path& path) const;

 private:
  GDALDriverH driver_;
  std::string name_;
  CPLStringList options_;
  bool may_average_ = true;
};

}  // namespace idwgrid
