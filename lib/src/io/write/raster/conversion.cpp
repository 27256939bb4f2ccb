#include "io/write/raster/conversion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>

#include "base/progress.hpp"
#include "io/gdal/dataset.hpp"
#include "io/gdal/unchecked_drivers.hpp"
#include "io/write/raster/recorded_path.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// GDAL's block cache would otherwise grow to a twentieth of the machine's memory.
class CacheLimit {
 public:
  explicit CacheLimit(std::size_t bytes) {
    GDALSetCacheMax64(static_cast<GIntBig>(std::min(static_cast<std::size_t>(before_), bytes)));
  }
  CacheLimit(const CacheLimit&) = delete;
  CacheLimit& operator=(const CacheLimit&) = delete;
  ~CacheLimit() { GDALSetCacheMax64(before_); }

 private:
  GIntBig before_ = GDALGetCacheMax64();
};

/// Carries a wish to stop across GDAL's C callback.
struct StopRequest {
  const Progress& progress;
  std::exception_ptr cause;

  static int CPL_STDCALL go_on(double /*done*/, const char* /*text*/, void* self) {
    auto& request = *static_cast<StopRequest*>(self);
    try {
      report_progress(request.progress, 1);
    } catch (...) {
      request.cause = std::current_exception();
    }
    return request.cause ? 0 : 1;
  }
};

/// netCDF drops the bands' descriptions, and keeps this attribute.
void name_variables(GDALDatasetH source) {
  for (int number = 1; number <= GDALGetRasterCount(source); ++number) {
    GDALRasterBandH band = GDALGetRasterBand(source, number);
    GDALSetMetadataItem(band, "long_name", GDALGetDescription(band), nullptr);
  }
}

/// Whether the outer edges agree to a hundredth of a cell, whichever way the rows run.
bool lies_alike(GDALDatasetH source, GDALDatasetH copy) {
  const int columns = GDALGetRasterXSize(source);
  const int rows = GDALGetRasterYSize(source);
  const auto edges = [&](GDALDatasetH dataset) {
    std::array<double, 6> t{};
    GDALGetGeoTransform(dataset, t.data());
    const double last = t[3] + rows * t[5];
    return Bounds{t[0], std::min(t[3], last), t[0] + columns * t[1], std::max(t[3], last)};
  };
  const Bounds a = edges(source);
  const Bounds b = edges(copy);
  return GDALGetRasterXSize(copy) == columns && GDALGetRasterYSize(copy) == rows &&
         std::abs(a.west - b.west) + std::abs(a.east - b.east) <=
             (a.east - a.west) / columns / 100 &&
         std::abs(a.north - b.north) + std::abs(a.south - b.south) <=
             (a.north - a.south) / rows / 100;
}

/// Has GDAL compute and store the band's statistics, and compares them with those of its source.
bool reads_back(GDALRasterBandH band, const BandStatistics& written, StopRequest& stop) {
  if (written.count == 0) return true;
  double min = 0;
  double max = 0;
  double mean = 0;
  if (GDALComputeRasterStatistics(band, 0, &min, &max, &mean, nullptr, StopRequest::go_on, &stop) !=
      CE_None) {
    return false;
  }
  const double allowed = 1e-6 * std::max(std::abs(written.min), std::abs(written.max));
  return std::abs(min - written.min) <= allowed && std::abs(max - written.max) <= allowed &&
         std::abs(mean - written.mean) <= allowed;
}

void inspect_copy(GDALDatasetH source, const std::filesystem::path& path, const Conversion& job,
                  StopRequest& stop, std::vector<std::string>& warnings) {
  const GdalMessages unheard;
  const OwnedDataset copy(GDALOpen(path.c_str(), GA_ReadOnly));
  const Prose subject = prose(Location{job.name}, job.format.name());
  if (!copy)
    throw OutputError(prose(subject, " wrote a file that it can't read\nChoose another format."));
  const int bands = GDALGetRasterCount(copy.get());
  // Such a format makes a dataset of each band.
  if (bands == 0 && GDALGetMetadata(copy.get(), "SUBDATASETS") != nullptr) return;
  if (bands < GDALGetRasterCount(source)) {
    throw OutputError(prose(subject, " keeps only ", bands, " of ", GDALGetRasterCount(source),
                            " bands\nWrite a file for each value, or a GeoTIFF."));
  }
  if (!lies_alike(source, copy.get())) {
    throw OutputError(
        prose(subject, " doesn't keep the place and size of these cells\nChoose another format."));
  }
  if (GDALGetSpatialRef(source) != nullptr && GDALGetSpatialRef(copy.get()) == nullptr) {
    warnings.push_back(subject.text() + " doesn't keep the CRS");
  }
  bool exact = true;
  int number = 0;
  for (const BandStatistics& written : job.statistics) {
    exact &= reads_back(GDALGetRasterBand(copy.get(), ++number), written, stop);
  }
  if (!exact)
    warnings.push_back(subject.text() + " doesn't keep the values or their nodata exactly");
}

}  // namespace

void convert_raster(const std::filesystem::path& from, const std::filesystem::path& to,
                    const Conversion& conversion, std::vector<std::string>& warnings) {
  const RasterFormat& format = conversion.format;
  const CacheLimit limit(std::min(conversion.engine.memory / 2, std::size_t{256} << 20U));
  StopRequest stop{conversion.progress};
  OwnedDataset source;
  checked_write(conversion.name, warnings, [&] {
    source.reset(GDALOpen(from.c_str(), GA_ReadOnly));
    if (!source) return false;
    if (format.name() == "netCDF") name_variables(source.get());
    GDALDatasetH copy = GDALCreateCopy(format.driver(), to.c_str(), source.get(), 0,
                                       format.creation_options(conversion.engine.threads).List(),
                                       StopRequest::go_on, &stop);
    if (copy != nullptr) GDALClose(copy);
    if (stop.cause) std::rethrow_exception(stop.cause);
    return copy != nullptr && drop_recorded_folder(to, format.name());
  });
  if (format.is_tiff()) return;
  check_not_cut_short(to, conversion.name);
  inspect_copy(source.get(), to, conversion, stop, warnings);
  if (stop.cause) std::rethrow_exception(stop.cause);
  // Reading it back has stored its statistics.
  check_not_cut_short(to, conversion.name);
}

}  // namespace idwgrid
