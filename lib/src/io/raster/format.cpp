#include "io/raster/format.hpp"

#include <gdal_frmts.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>

#include "base/parallel.hpp"
#include "base/system.hpp"
#include "io/gdal/dataset.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/output_rules.hpp"
#include "io/raster/cell_type.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

bool is_among(const char* word, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* other) { return EQUAL(word, other); });
}

/// Empty where the driver has no such item.
std::string driver_item(GDALDriverH driver, const char* key) {
  const char* value = GDALGetMetadataItem(driver, key, nullptr);
  return value == nullptr ? "" : value;
}

bool lists_word(const std::string& words, const std::string& word) {
  return CPLStringList(CSLTokenizeString(words.c_str())).FindString(word.c_str()) >= 0;
}

bool writes_rasters(GDALDriverH driver) {
  // These keep their cells in no file of their own.
  if (is_among(GDALGetDriverShortName(driver),
               {"VRT", "MEM", "WMS", "WMTS", "NGW", "PostGISRaster"})) {
    return false;
  }
  return !driver_item(driver, GDAL_DCAP_RASTER).empty() &&
         !(driver_item(driver, GDAL_DCAP_CREATE) + driver_item(driver, GDAL_DCAP_CREATECOPY))
              .empty();
}

GDALDriverH driver_named(const std::string& name) {
  if (EQUAL(name.c_str(), "GTiff")) return geotiff_driver();
  register_drivers();
  GDALDriverH driver = GDALGetDriverByName(name.c_str());
  if (driver != nullptr && writes_rasters(driver)) return driver;
  std::string names;
  for (int i = 0; i < GDALGetDriverCount(); ++i) {
    if (writes_rasters(GDALGetDriver(i)))
      names += message(names.empty() ? "" : ", ", GDALGetDriverShortName(GDALGetDriver(i)));
  }
  throw UsageError(message("\"", name, "\" is not a format that rasters can be written in",
                           " by this build of idwgrid\nChoose one of ", names, "."));
}

GDALDriverH driver_for_name(const std::filesystem::path& path) {
  const std::string extension = path.has_extension() ? path.extension().string().substr(1) : "";
  if (is_among(extension.c_str(), {"tif", "tiff"})) return geotiff_driver();
  // GDAL 3.6 knows no extension for it.
  if (EQUAL(extension.c_str(), "zarr")) return driver_named("Zarr");
  register_drivers();
  std::vector<GDALDriverH> drivers;
  std::string names;
  for (int i = 0; i < GDALGetDriverCount(); ++i) {
    GDALDriverH driver = GDALGetDriver(i);
    if (!writes_rasters(driver) || !lists_word(driver_item(driver, GDAL_DMD_EXTENSIONS), extension))
      continue;
    // Rare formats share these two's extensions.
    if (is_among(GDALGetDriverShortName(driver), {"netCDF", "HFA"})) return driver;
    drivers.push_back(driver);
    names += message("\n  ", GDALGetDriverShortName(driver), ": ", GDALGetDriverLongName(driver));
  }
  if (drivers.size() == 1) return drivers.front();
  if (drivers.empty()) {
    throw UsageError(
        prose("the name \"", path.string(), "\" doesn't show a raster format",
              " that this build of idwgrid writes\nEnd it in .tif, or name a format with ",
              "format"_option, "."));
  }
  throw UsageError(prose("several formats end in .", extension, "\nChoose one with ",
                         "format"_option, ":", names));
}

CPLStringList key_value_list(const std::vector<std::string>& options) {
  CPLStringList list;
  for (const std::string& option : options) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos) {
      throw UsageError(message("the creation option \"", option, "\" is not KEY=VALUE"));
    }
    list.SetNameValue(option.substr(0, equals).c_str(), option.substr(equals + 1).c_str());
  }
  return list;
}

/// What DEFLATE makes of a constant.
constexpr double best_compression = 1000;

std::string in_units(double bytes) {
  const char* unit = "kMGTPE";
  for (bytes /= 1000; bytes >= 1000 && unit[1] != '\0'; bytes /= 1000) ++unit;
  return message(std::round(bytes * 10) / 10, ' ', *unit, 'B');
}

}  // namespace

GDALDriverH geotiff_driver() {
  static GDALDriverH geotiff = (GDALRegister_GTiff(), GDALGetDriverByName("GTiff"));
  return geotiff;
}

RasterFormat::RasterFormat(const std::filesystem::path& path, const WriteOptions& options)
    : driver_(options.format.empty() ? driver_for_name(without_slash(path))
                                     : driver_named(options.format)),
      name_(GDALGetDriverShortName(driver_)),
      options_(key_value_list(options.creation_options)),
      omits_empty_cells_(name_ == "XYZ" && !options.nodata) {
  if (!path.has_filename() && name_ != "Zarr") {
    throw UsageError(path.string() + " is named as a folder\nGive the name of a file.");
  }
  if (name_ != "GPKG" && options_.FetchBool("APPEND_SUBDATASET", false)) {
    throw UsageError(
        "APPEND_SUBDATASET adds a raster only to a GeoPackage\n"
        "Leave it out, and write a file of its own.");
  }
  const char* type = GDALGetDataTypeName(cell_type_named(options.type));
  const std::string types = driver_item(driver_, GDAL_DMD_CREATIONDATATYPES);
  if (!is_tiff() && !types.empty() && !lists_word(types, type)) {
    throw UsageError(
        prose(name_, " can't hold ", type, " cells\nChoose ", "type"_option, " from: ", types, ".",
              name_ == "PNG" ? prose(" For a picture, use ", "preview"_option, ".") : prose()));
  }
  const GdalMessages messages;
  if (!options_.empty() && GDALValidateCreationOptions(driver_, options_.List()) == 0) {
    throw UsageError(
        message(messages.warnings.empty() ? "wrong creation option" : messages.warnings[0],
                "\n\"gdalinfo --format ", name_, "\" lists the creation options."));
  }
}

OutputContent RasterFormat::content(const std::filesystem::path& path) const {
  const std::string stem = behind_links(path).stem().string();
  const char* key = name_ == "Zarr" ? "ARRAY_NAME" : "RASTER_TABLE";
  return {name_, options_.FetchNameValueDef(key, stem.c_str()), {}, replaces_any_raster_};
}

bool RasterFormat::is_asked_to_round() const {
  return std::ranges::any_of(
      std::array{"DECIMAL_PRECISION", "SIGNIFICANT_DIGITS", "VERTICAL_PRECISION", "PRECISION",
                 "DECIMAL_SCALE_FACTOR", "QUALITY", "NBITS", "TILE_FORMAT"},
      [&](const char* key) { return options_.FindName(key) >= 0; });
}

std::optional<double> RasterFormat::nodata_for_nan() const {
  const bool knows_no_nan =
      is_among(name_.c_str(), {"AAIGrid", "EHdr", "ERS", "GPKG", "HFA", "GSAG", "GSBG", "GS7BG",
                               "RST", "SAGA", "XYZ", "ZMap"});
  return knows_no_nan ? std::optional(-9999.0) : std::nullopt;
}

bool RasterFormat::is_exact_tiff() const {
  const auto given = [&](const char* key) { return options_.FindName(key) >= 0; };
  return is_tiff() &&
         !is_among(options_.FetchNameValueDef("COMPRESS", ""), {"JPEG", "WEBP", "JXL"}) &&
         std::ranges::none_of(std::array{"NBITS", "DISCARD_LSB", "MAX_Z_ERROR", "TILING_SCHEME",
                                         "TARGET_SRS", "STREAMABLE_OUTPUT"},
                              given);
}

CPLStringList RasterFormat::creation_options(unsigned threads) const {
  CPLStringList options = options_;
  const auto fill = [&](const char* key, const std::string& value) {
    if (options.FindName(key) < 0) options.SetNameValue(key, value.c_str());
  };
  if (name_ == "COG") {
    if (options.FindName("COMPRESS") < 0 && options.FindName("NBITS") < 0) fill("PREDICTOR", "YES");
    // The higher levels take over twice as long to make smooth surfaces a few percent smaller.
    if (options.FindName("COMPRESS") < 0) fill("LEVEL", "1");
    fill("COMPRESS", "DEFLATE");
    // GDAL's cubic overviews would leave the range of the values.
    fill("RESAMPLING", may_average_ ? "AVERAGE" : "NEAREST");
    fill("BIGTIFF", "IF_SAFER");
  }
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
  // The history would be a time and the temporary path.
  if (name_ == "netCDF") fill("WRITE_GDAL_HISTORY", "NO");
#endif
  if (is_tiff() && options.FindName("COMPRESS") >= 0) {
    fill("NUM_THREADS", std::to_string(thread_count(threads)));
  }
  return options;
}

std::vector<std::filesystem::path> RasterFormat::side_files(
    const std::filesystem::path& path) const {
  std::vector<std::filesystem::path> files;
  for (const char* ending : {".aux.xml", ".ovr", ".ovr.aux.xml", ".msk", ".msk.ovr"}) {
    files.emplace_back(path.string() + ending);
  }
  if (is_tiff()) {
    // GDAL lists no world file beside a TIFF that has a place of its own, but a GIS may prefer it.
    files.push_back(std::filesystem::path(path).replace_extension(".tfw"));
    return files;
  }
  if (is_among(name_.c_str(), {"AAIGrid", "EHdr", "LCP", "SAGA"})) {
    files.push_back(std::filesystem::path(path).replace_extension(".prj"));
  }
  if (name_ == "AAIGrid" && !std::filesystem::exists(files.back()))
    files.push_back(std::filesystem::path(path).replace_extension(".PRJ"));
  const GdalMessages unheard;
  const std::array<const char*, 2> only{name_.c_str(), nullptr};
  const OwnedDataset old(
      GDALOpenEx(path.string().c_str(), GDAL_OF_RASTER, only.data(), nullptr, nullptr));
  const CPLStringList listed(old ? GDALGetFileList(old.get()) : nullptr);
  for (int i = 0; i < listed.size(); ++i) {
    const std::filesystem::path name = std::filesystem::path(listed[i]).filename();
    if (name != path.filename() && name.stem() == path.stem()) {
      files.push_back(path.parent_path() / name);
    }
  }
  return files;
}

void check_raster_size(const std::filesystem::path& path, const Grid& grid, std::size_t bands,
                       const WriteOptions& options) {
  if (bands > max_bands) {
    throw OutputError(prose(Location{path.string()}, bands, " bands are past the limit of ",
                            max_bands, "\nChoose fewer values or statistics."));
  }
  // Other formats are copied from a GeoTIFF with the default options.
  const RasterFormat format(path, options);
  const CPLStringList given =
      format.name() == "GTiff" ? format.creation_options(1) : CPLStringList();
  const auto has = [&](const char* key) { return given.FindName(key) >= 0; };
  const bool may_shrink = !EQUAL(given.FetchNameValueDef("COMPRESS", "NONE"), "NONE") ||
                          has("SPARSE_OK") || has("NBITS");
  const double bytes = static_cast<double>(grid.whole().cells()) * static_cast<double>(bands) *
                       GDALGetDataTypeSizeBytes(cell_type_named(options.type)) /
                       (may_shrink ? best_compression : 1);

  std::error_code unknown;
  const auto disk = std::filesystem::space(full_path(behind_links(path)).parent_path(), unknown);
  // Some network file systems give no figures.
  if (unknown || disk.capacity == 0 || bytes <= static_cast<double>(disk.available)) return;
  throw OutputError(prose(
      Location{path.string()}, grid.columns(), " x ", grid.rows(), " cells of ", grid.cell().width,
      bands > 1 ? message(" in ", bands, " bands") : "", " need at least ", in_units(bytes),
      ", and the disk has ", in_units(static_cast<double>(disk.available)),
      " free\nChoose larger cells or a smaller extent, make room, or write a compressed GeoTIFF."));
}

}  // namespace idwgrid
