#include "io/raster/edited_raster.hpp"

#include <cpl_string.h>
#include <ogr_spatialref.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <exception>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "base/progress.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/gdal/raster_values.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/conversion.hpp"

namespace idwgrid {
namespace {

std::string structure_of(GDALMajorObjectH object, const char* key) {
  const char* text = GDALGetMetadataItem(object, key, "IMAGE_STRUCTURE");
  return text == nullptr ? "" : text;
}

std::optional<double> nodata_of_band(GDALRasterBandH band) {
  int has_nodata = 0;
  const double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
  return has_nodata != 0 ? std::optional(nodata) : std::nullopt;
}

/// `options` with the original's type, and for a GeoTIFF with its compression.
WriteOptions options_like(GDALDatasetH original, const std::string& file, const std::string& path,
                          WriteOptions options) {
  GDALRasterBandH first = GDALGetRasterBand(original, 1);
  const GDALDataType type = GDALGetRasterDataType(first);
  const auto in_words = [](std::optional<double> nodata) { return nodata ? spelled(*nodata) : ""; };
  const std::string nodata = in_words(nodata_of_band(first));
  for (int number = 2; number <= GDALGetRasterCount(original); ++number) {
    GDALRasterBandH band = GDALGetRasterBand(original, number);
    if (GDALGetRasterDataType(band) == type && in_words(nodata_of_band(band)) == nodata) continue;
    throw InputError(prose(FileName{file},
                           " has bands that differ in their type or their nodata "
                           "value\nTake each out with gdal_translate -b."));
  }
  if (!with_stored_type(type, [](auto /*zero*/) {}) ||
      structure_of(first, "PIXELTYPE") == "SIGNEDBYTE") {
    throw InputError(prose(FileName{file},
                           " has cells of a type that idwgrid can't write\nMake a "
                           "copy with gdal_translate -ot Float32."));
  }
  options.type = GDALGetDataTypeName(type);
  if (options.nodata && !nodata.empty() && nodata != spelled(*options.nodata)) {
    throw UsageError(prose(FileName{file}, " already has the nodata value ", nodata, "\nLeave out ",
                           "nodata"_option, ", or change the value with gdal_edit.py -a_nodata."));
  }
  if (options.nodata && !nodata_in(type, options.nodata))
    throw UsageError(
        prose("nodata"_option, ' ', *options.nodata, " doesn't fit ", options.type, " cells"));

  std::vector<std::string>& creation = options.creation_options;
  const std::string codec = structure_of(original, "COMPRESSION");
  if (!creation.empty() || codec.empty() || RasterFormat(path, options).name() != "GTiff")
    return options;
  // A codec that may lose digits would change the cells that are to stay.
  const bool is_kept = codec == "LZW" || codec == "ZSTD" || codec == "DEFLATE";
  creation = {"COMPRESS=" + (is_kept ? codec : "DEFLATE"), "TILED=YES", "BIGTIFF=IF_SAFER"};
  if (const std::string predictor = structure_of(original, "PREDICTOR"); !predictor.empty())
    creation.push_back("PREDICTOR=" + predictor);
  return options;
}

/// GDAL doesn't say whether a copy failed in reading or in writing, so this reads every cell.
void refuse_damaged_original(GDALDatasetH original, const std::string& file,
                             std::size_t cache_bytes) {
  const int cause = errno;
  const RasterValues raster(original, file, cache_bytes);
  for (std::size_t row = 0; row < raster.size().rows; ++row) {
    for (std::size_t band = 0; band < raster.bands().size(); ++band)
      std::ignore = raster.read(band, {0, row, raster.size().columns, 1});
  }
  errno = cause;
}

/// The nearest cell to `value`, which lies within the type's range, that doesn't read as `nodata`.
template <typename Stored>
Stored beside_nodata(double value, double nodata, double least, double greatest) {
  const auto stored = saturated<Stored>(value);
  // GDAL takes floating-point cells for nodata where they differ from it by a few parts in 1e7.
  const double step =
      std::numeric_limits<Stored>::is_integer
          ? std::max(1.0, std::abs(nodata) * 1e-15)
          : std::max<double>(std::abs(nodata) * 1e-6, std::numeric_limits<float>::min());
  if (!(std::abs(static_cast<double>(stored) - nodata) < step)) return stored;
  const bool goes_up = nodata - step < least || (value >= nodata && nodata + step <= greatest);
  return saturated<Stored>(goes_up ? nodata + step : nodata - step);
}

}  // namespace

EditedRaster::EditedRaster(GDALDatasetH original, const std::string& file, std::string path,
                           const WriteOptions& options, OutputRules rules, std::size_t cache_bytes)
    : original_(original),
      file_(file),
      path_(std::move(path)),
      options_(options_like(original, file, path_, options)),
      format_(path_, options_),
      rules_(std::move(rules)),
      cache_bytes_(cache_bytes) {
  rules_.check(path_, format_.content(path_));
}

GDALDatasetH EditedRaster::copy(const Progress& progress) {
  output_.emplace(path_, rules_, format_.content(path_));
  if (format_.name() != "GTiff" || !options_.creation_options.empty())
    geotiff_.emplace(behind_links(path_).parent_path() / ".cells.tif", OutputRules{});
  const auto tile = [](int cells) { return std::min(256, (cells + 15) / 16 * 16); };
  CPLStringList layout;
  layout.AddString("TILED=YES").AddString("INTERLEAVE=BAND").AddString("BIGTIFF=IF_SAFER");
  layout.AddString(message("BLOCKXSIZE=", tile(GDALGetRasterXSize(original_))).c_str());
  layout.AddString(message("BLOCKYSIZE=", tile(GDALGetRasterYSize(original_))).c_str());
  const CPLConfigOptionSetter mask("GDAL_TIFF_INTERNAL_MASK", "YES", false);
  const CPLConfigOptionSetter swath("GDAL_SWATH_SIZE", std::to_string(cache_bytes_ / 2).c_str(),
                                    true);
  GdalRelay relay{progress, cache_bytes_};
  checked_write(path_, warnings_, [&] {
    copy_.reset(GDALCreateCopy(geotiff_driver(),
                               (geotiff_ ? geotiff_ : output_)->path().string().c_str(), original_,
                               0, layout.List(), GdalRelay::go_on, &relay));
    relay.rethrow();
    if (!copy_) {
      refuse_damaged_original(original_, file_, cache_bytes_);
      return false;
    }
    if (GDALGetSpatialRef(original_) == nullptr) {
      if (const Crs crs = crs_of_raster(original_); crs.known())
        GDALSetProjection(copy_.get(), crs.wkt.c_str());
    }
    for (int number = 1; number <= GDALGetRasterCount(copy_.get()); ++number) {
      GDALRasterBandH band = GDALGetRasterBand(copy_.get(), number);
      if (options_.nodata &&
          tag_nodata(band, *nodata_in(GDALGetRasterDataType(band), options_.nodata)) != CE_None)
        return false;
      // The original's statistics are about to be untrue.
      for (const char* key :
           {"MINIMUM", "MAXIMUM", "MEAN", "STDDEV", "VALID_PERCENT", "APPROXIMATE"})
        GDALSetMetadataItem(band, message("STATISTICS_", key).c_str(), nullptr, nullptr);
    }
    return true;
  });
  return copy_.get();
}

void EditedRaster::replace(GDALRasterBandH band, const Window& window,
                           std::span<const double> values, bool is_last_band) {
  const GDALDataType type = GDALGetRasterDataType(band);
  const double scale = GDALGetRasterScale(band, nullptr);
  const double offset = GDALGetRasterOffset(band, nullptr);
  const double nodata = nodata_of_band(band).value_or(std::nan(""));
  const std::string bits = structure_of(band, "NBITS");
  with_stored_type(type, [&]<typename Stored>(Stored /*zero*/) {
    using Limits = std::numeric_limits<Stored>;
    const auto least = static_cast<double>(Limits::lowest());
    const double greatest = Limits::is_integer && !bits.empty()
                                ? std::exp2(std::stod(bits)) - 1
                                : static_cast<double>(Limits::max());
    std::vector<Stored> cells(window.cells());
    checked_write(path_, warnings_, [&] {
      if (!transfer_window(GF_Read, band, window, cells.data(), type)) return false;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (std::isnan(values[i])) continue;
        const double wanted = (values[i] - offset) / scale;
        const double held = std::clamp(wanted, least, greatest);
        if (std::abs(wanted - held) > 0.5) ++limited_;
        cells[i] = beside_nodata<Stored>(held, nodata, least, greatest);
      }
      if (!transfer_window(GF_Write, band, window, cells.data(), type)) return false;
      trim_block_cache(cache_bytes_);
      return true;
    });
  });
  const int flags = GDALGetMaskFlags(band);
  if (is_last_band && (flags & (GMF_ALL_VALID | GMF_NODATA)) == 0) unmask(band, window, values);
}

void EditedRaster::unmask(GDALRasterBandH band, const Window& window,
                          std::span<const double> values) {
  GDALRasterBandH mask = (GDALGetMaskFlags(band) & GMF_ALPHA) != 0
                             ? GDALGetRasterBand(copy_.get(), GDALGetRasterCount(copy_.get()))
                             : GDALGetMaskBand(band);
  std::vector<GUInt16> cells(window.cells());
  checked_write(path_, warnings_, [&] {
    if (!transfer_window(GF_Read, mask, window, cells.data(), GDT_UInt16)) return false;
    // GDAL brings this down to 255 for a mask of bytes.
    for (std::size_t i = 0; i < cells.size(); ++i)
      cells[i] = std::isnan(values[i]) ? cells[i] : 65535;
    return transfer_window(GF_Write, mask, window, cells.data(), GDT_UInt16);
  });
}

std::vector<std::string> EditedRaster::commit(const Engine& engine, const Progress& progress) {
  // Other formats may change the values, so they are read back and compared with these.
  std::vector<BandStatistics> statistics(format_.is_tiff() ? 0 : GDALGetRasterCount(copy_.get()));
  const Progress waiting = [&](double /*done*/) { return !progress || progress(1); };
  int number = 0;
  for (BandStatistics& found : statistics) {
    const GdalMessages unheard;
    GdalRelay relay{waiting, cache_bytes_};
    GDALRasterBandH band = GDALGetRasterBand(copy_.get(), ++number);
    double stddev = 0;
    if (GDALComputeRasterStatistics(band, 0, &found.min, &found.max, &found.mean, &stddev,
                                    GdalRelay::go_on, &relay) == CE_None) {
      found.count = 1;
      found.squares = stddev * stddev;
    }
    relay.rethrow();
  }
  checked_write(path_, warnings_, [&] {
    GDALClose(copy_.release());
    return true;
  });
  if (geotiff_) {
    const CPLConfigOptionSetter mask("GDAL_TIFF_INTERNAL_MASK", "YES", false);
    convert_raster(geotiff_->path(), output_->path(),
                   {format_, path_, statistics, engine, progress}, warnings_);
  }
  if (limited_ > 0) {
    warnings_.push_back(message(counted(limited_, "new value"), " lay beyond what ", options_.type,
                                " holds, and got its nearest value instead"));
  }
  report_progress(progress, 1);
  output_->commit(std::bind_front(&RasterFormat::side_files, &format_));
  return warnings_;
}

}  // namespace idwgrid
