#include "io/raster/conversion.hpp"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "base/parallel.hpp"
#include "io/gdal/dataset.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// ENVI has the path as its header's description.
bool drop_from_envi(const std::filesystem::path& path) {
  for (const auto& entry : std::filesystem::directory_iterator(path.parent_path())) {
    if (entry.path().extension() != ".hdr") continue;
    std::ifstream in(entry.path(), std::ios::binary);
    std::string header(std::istreambuf_iterator<char>(in), {});
    const std::size_t start = header.find(path.string());
    if (start == std::string::npos) continue;
    header.replace(start, path.string().size(), path.filename().string());
    return (std::ofstream(entry.path(), std::ios::binary) << header << std::flush).good();
  }
  return true;
}

/// PCIDSK has it as a field of the file's header, padded with spaces.
bool drop_from_pcidsk(const std::filesystem::path& path) {
  constexpr std::streamoff field_start = 48;
  constexpr std::size_t field_bytes = 64;
  std::string name = path.filename().string();
  name.resize(field_bytes, ' ');
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  return (file.seekp(field_start) << name << std::flush).good();
}

/// Some formats record the path that they were written to, which here is a temporary one. This cuts
/// that record down to the file's name. `path` is closed, and its folder holds nothing but its
/// own files. False where they can't be rewritten.
bool drop_recorded_folder(const std::filesystem::path& path, const std::string& format) {
  if (format == "ENVI") return drop_from_envi(path);
  return format != "PCIDSK" || drop_from_pcidsk(path);
}

/// A tile of a COG holds every band, and each thread that compresses holds two tiles.
CPLStringList options_within(std::size_t memory, const Conversion& job, GDALDatasetH source) {
  if (job.format.name() != "COG") return job.format.creation_options(job.engine.threads);
  const auto tiles_that_fit = [&](int side) {
    return memory / (std::size_t{1} * side * side * GDALGetRasterCount(source) *
                     GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(source, 1))));
  };
  const int longer = std::max(GDALGetRasterXSize(source), GDALGetRasterYSize(source));
  constexpr int usual_side = 512;
  int side = usual_side;
  // GDAL advises at least 128, so only a lack of memory goes below that.
  while ((side > 128 && side / 2 >= longer) || (side > 16 && tiles_that_fit(side) < 4)) side /= 2;
  CPLStringList options = job.format.creation_options(static_cast<unsigned>(
      std::clamp<std::size_t>(tiles_that_fit(side) / 4, 1, thread_count(job.engine.threads))));
  if (side < usual_side && options.FindName("BLOCKSIZE") < 0 &&
      options.FindName("TILING_SCHEME") < 0) {
    options.SetNameValue("BLOCKSIZE", std::to_string(side).c_str());
    // No more overviews than with the usual tiles, since each holds tiles of its own.
    int overviews = 0;
    while ((longer >> overviews) > usual_side) ++overviews;
    if (options.FindName("OVERVIEWS") < 0 && options.FindName("OVERVIEW_COUNT") < 0) {
      options.AddString(overviews == 0 ? "OVERVIEWS=NONE"
                                       : message("OVERVIEW_COUNT=", overviews).c_str());
    }
  }
  return options;
}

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

/// Has GDAL compute and store the band's statistics, and returns how far they are from those of its
/// source.
double change_of(GDALRasterBandH band, const BandStatistics& written, GdalRelay& stop) {
  if (written.count == 0) return 0;
  double min = 0;
  double max = 0;
  double mean = 0;
  if (GDALComputeRasterStatistics(band, 0, &min, &max, &mean, nullptr, GdalRelay::go_on, &stop) !=
      CE_None) {
    return HUGE_VAL;
  }
  return std::max(
      {std::abs(min - written.min), std::abs(max - written.max), std::abs(mean - written.mean)});
}

/// Takes the rows of empty cells out of an XYZ file, which has a row for each cell of `source`.
void drop_empty_rows(GDALDatasetH source, const std::filesystem::path& path, const Conversion& job,
                     GdalRelay& stop) {
  const std::filesystem::path full = path.string() + ".full";
  std::filesystem::rename(path, full);
  std::ifstream in(full, std::ios::binary);
  std::ofstream out(path, std::ios::binary);
  std::string line;
  if (job.format.creation_options(1).FetchBool("ADD_HEADER_LINE", false) && std::getline(in, line))
    out << line << '\n';
  GDALRasterBandH mask = GDALGetMaskBand(GDALGetRasterBand(source, 1));
  const int columns = GDALGetRasterXSize(source);
  std::vector<GByte> has_value(static_cast<std::size_t>(columns));
  for (int row = 0; row < GDALGetRasterYSize(source); ++row) {
    if (GdalRelay::go_on(0, nullptr, &stop) == 0) stop.rethrow();
    const Window cells{0, static_cast<std::size_t>(row), has_value.size(), 1};
    if (!transfer_window(GF_Read, mask, cells, has_value.data(), GDT_Byte)) {
      refuse_unwritable(job.name, std::make_error_code(std::errc::io_error));
    }
    for (const GByte is_kept : has_value) {
      if (std::getline(in, line) && is_kept != 0) out << line << '\n';
    }
  }
  in.close();
  out.close();
  if (!out) refuse_unwritable(job.name, {errno, std::generic_category()});
  std::filesystem::remove(full);
}

void inspect_copy(GDALDatasetH source, const std::filesystem::path& path, const Conversion& job,
                  GdalRelay& stop, std::vector<std::string>& warnings) {
  const GdalMessages unheard;
  const OwnedDataset copy(GDALOpen(path.string().c_str(), GA_ReadOnly));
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
  if (GDALGetSpatialRef(source) != nullptr && GDALGetSpatialRef(copy.get()) == nullptr &&
      std::ranges::count(warnings, crs_lost(job.format, job.name)) == 0) {
    warnings.push_back(crs_lost(job.format, job.name));
  }
  // A list of points has no nodata, so its statistics would count the empty cells.
  if (job.format.name() == "XYZ") return;
  bool exact = true;
  int number = 0;
  for (const BandStatistics& written : job.statistics) {
    const double change = change_of(GDALGetRasterBand(copy.get(), ++number), written, stop);
    if (stop.cause) return;
    if (change <= 1e-6 * std::max(std::abs(written.min), std::abs(written.max))) continue;
    exact = false;
    if (change <= 1e-3 * (written.max - written.min) || job.format.is_asked_to_round()) continue;
    throw OutputError(prose(subject, " changes these values, or takes empty cells for values",
                            "\nWrite a GeoTIFF, or choose another ", "type"_option, "."));
  }
  if (!exact) warnings.push_back(subject.text() + " rounds the values");
}

}  // namespace

bool keeps_crs(const RasterFormat& format, const std::filesystem::path& path,
               const std::string& name, const Grid& grid, const std::string& crs,
               GDALDataType type) {
  const GdalMessages unheard;
  const OwnedDataset sample(GDALCreate(GDALGetDriverByName("MEM"), "", 2, 2, 1, type, nullptr));
  std::array transform{grid.extent().west, grid.cell().width, 0.0, grid.extent().north, 0.0,
                       -grid.cell().height};
  GDALSetGeoTransform(sample.get(), transform.data());
  GDALSetProjection(sample.get(), crs.c_str());
  OwnedDataset copy(GDALCreateCopy(format.driver(), path.string().c_str(), sample.get(), 0,
                                   format.creation_options(1).List(), nullptr, nullptr));
  copy.reset();
  copy.reset(GDALOpen(path.string().c_str(), GA_ReadOnly));
  if (!copy || crs.empty()) return true;
  OGRSpatialReferenceH kept = GDALGetSpatialRef(copy.get());
  OGRSpatialReferenceH own = GDALGetSpatialRef(sample.get());
  // Some formats call every raster WGS 84.
  if (kept != nullptr && own != nullptr && OSRIsGeographic(kept) != 0 && OSRIsProjected(own) != 0) {
    throw OutputError(prose(Location{name}, format.name(),
                            " would label the raster as longitude and latitude\nWrite a GeoTIFF."));
  }
  return kept != nullptr;
}

std::string crs_lost(const RasterFormat& format, const std::string& name) {
  return message(name, ": ", format.name(), " doesn't keep the CRS");
}

void convert_raster(const std::filesystem::path& from, const std::filesystem::path& to,
                    const Conversion& conversion, std::vector<std::string>& warnings) {
  const RasterFormat& format = conversion.format;
  const std::size_t memory = conversion.engine.memory / 2;
  const std::size_t cached = std::min(memory, std::size_t{256} << 20U);
  const Progress waiting = [&](double /*done*/) {
    return !conversion.progress || conversion.progress(1);
  };
  GdalRelay stop{waiting, static_cast<std::size_t>(GDALGetCacheUsed64()) + cached};
  // The cells that GDAL copies at a time, between two checkpoints.
  const CPLConfigOptionSetter swath("GDAL_SWATH_SIZE", std::to_string(cached / 4).c_str(), true);
  // The user's were checked at the start.
  const CPLConfigOptionSetter checked("GDAL_VALIDATE_CREATION_OPTIONS", "NO", false);
  OwnedDataset source;
  checked_write(conversion.name, warnings, [&] {
    source.reset(GDALOpen(from.string().c_str(), GA_ReadOnly));
    if (!source) return false;
    if (format.name() == "netCDF") name_variables(source.get());
    const CPLStringList options = options_within(memory, conversion, source.get());
    // A COG's overviews pass through a temporary file, in tiles of 128, or at the least 64.
    const bool has_small_tiles = CPLAtoGIntBig(options.FetchNameValueDef("BLOCKSIZE", "128")) < 128;
    const CPLConfigOptionSetter tiles("GDAL_TIFF_OVR_BLOCKSIZE", has_small_tiles ? "64" : nullptr,
                                      true);
    // Compressing that file would take one thread longer than computing the overviews.
    const CPLConfigOptionSetter plain("COG_TMP_COMPRESSION", "NONE", true);
    GDALDatasetH copy = GDALCreateCopy(format.driver(), to.string().c_str(), source.get(), 0,
                                       options.List(), GdalRelay::go_on, &stop);
    if (copy != nullptr) GDALClose(copy);
    stop.rethrow();
    return copy != nullptr && drop_recorded_folder(to, format.name());
  });
  if (format.is_tiff()) return;
  check_not_cut_short(to, conversion.name);
  inspect_copy(source.get(), to, conversion, stop, warnings);
  stop.rethrow();
  if (format.omits_empty_cells()) drop_empty_rows(source.get(), to, conversion, stop);
  // Reading it back has stored its statistics.
  check_not_cut_short(to, conversion.name);
}

}  // namespace idwgrid
