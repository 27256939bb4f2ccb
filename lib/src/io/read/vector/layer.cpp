#include "io/read/vector/layer.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <mutex>

#include "idwgrid/errors.hpp"
#include "io/gdal/paths.hpp"

namespace idwgrid::ogr {
namespace {

/// The name that GDAL opens the file by, once its drivers are ready.
std::string for_gdal(const std::string& file) {
  static std::once_flag registered;
  std::call_once(registered, GDALAllRegister);
  return has_extension(file, {".zip"}) && !file.starts_with("/vsi") ? "/vsizip/" + file : file;
}

struct DestroyFeature {
  void operator()(OGRFeatureH feature) const { OGR_F_Destroy(feature); }
};
using Feature = std::unique_ptr<void, DestroyFeature>;

}  // namespace

bool is_vector_file(const std::string& file, std::string_view head) {
  const bool is_gzip = head.starts_with("\x1f\x8b");
  const bool is_binary = !is_gzip && head.find('\0') != std::string_view::npos;
  if (is_binary && has_extension(file, {".gpkg", ".shp", ".fgb", ".xlsx", ".ods", ".zip"})) {
    return true;
  }
  const std::size_t first = head.find_first_not_of(" \t\r\n\x1e\xef\xbb\xbf");
  const bool is_markup =
      first != std::string_view::npos && (head[first] == '{' || head[first] == '<');
  std::error_code absent;
  if (!is_binary && !is_markup && !std::filesystem::is_directory(file, absent) &&
      !head.starts_with("!table") && !head.starts_with("# @VGMT") &&
      !has_extension(file, {".dxf", ".mif"})) {
    return false;
  }
  const GdalMessages unheard;
  GDALDriverH driver =
      GDALIdentifyDriverEx(for_gdal(file).c_str(), GDAL_OF_VECTOR, nullptr, nullptr);
  return driver != nullptr && !EQUAL(GDALGetDriverShortName(driver), "CSV");
}

Layer::Layer(const std::string& file, const std::string& name, const Prose& remedy)
    : file_(file),
      dataset_(GDALOpenEx(for_gdal(file).c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr,
                          nullptr, nullptr)) {
  if (!dataset_) {
    throw InputError(prose(FileName{file}, " can't be read as a vector file",
                           messages_.failures.empty() ? "" : ": " + messages_.failures.front(),
                           "\nCheck that it is whole, with the files that belong to it."));
  }
  driver_ = GDALGetDriverShortName(GDALGetDatasetDriver(dataset_.get()));
  // That driver reads NA as 0 and 3,5 as 3.
  if (driver_ == "CSV") {
    throw InputError(prose(FileName{file}, " holds text tables, where a vector file is needed\n",
                           "Unpack or convert it. A table can be an input by its own name."));
  }
  choose(name, remedy);
}

Layer::Layer(OGRLayerH borrowed)
    : file_(message("layer \"", OGR_L_GetName(borrowed), '"')), layer_(borrowed) {}

Layer::~Layer() {
  if (!dataset_) OGR_L_ResetReading(layer_);
}

void Layer::choose(const std::string& name, const Prose& remedy) {
  std::vector<OGRLayerH> all;
  std::vector<OGRLayerH> fitting;
  for (int i = 0; i < GDALDatasetGetLayerCount(dataset_.get()); ++i) {
    all.push_back(GDALDatasetGetLayer(dataset_.get(), i));
  }
  if (!name.empty()) {
    layer_ = GDALDatasetGetLayerByName(dataset_.get(), name.c_str());
  } else if (all.size() == 1) {
    layer_ = all[0];
  } else {
    std::ranges::copy_if(all, std::back_inserter(fitting), [](OGRLayerH layer) {
      return Feature(OGR_L_GetNextFeature(layer)) != nullptr;
    });
    const auto is_table = [](OGRLayerH layer) { return OGR_L_GetGeomType(layer) == wkbNone; };
    if (!std::ranges::all_of(fitting, is_table)) std::erase_if(fitting, is_table);
    if (fitting.empty()) throw InputError(prose(FileName{file_}, " holds no features"));
    if (fitting.size() == 1) layer_ = fitting[0];
  }
  if (layer_ != nullptr) return;
  std::string names;
  for (OGRLayerH layer : all) names += message(names.empty() ? "" : ", ", OGR_L_GetName(layer));
  throw InputError(prose(FileName{file_},
                         name.empty() ? " has several layers" : " has no layer \"" + name + '"',
                         "\n", remedy, ": ", names, "."));
}

bool Layer::is_one_of_several() const {
  return dataset_ && GDALDatasetGetLayerCount(dataset_.get()) > 1;
}

std::string Layer::table_beneath() const {
  if (driver_ != "OGR_VRT") return "";
  const GdalMessages unheard;
  const CPLStringList sources(GDALGetFileList(dataset_.get()));
  for (int i = 0; i < sources.size(); ++i) {
    GDALDriverH driver = GDALIdentifyDriverEx(sources[i], GDAL_OF_VECTOR, nullptr, nullptr);
    // A source written as CSV:points.txt is listed without that prefix.
    if (driver == nullptr ? has_extension(sources[i], {".txt", ".xyz", ".dat"})
                          : EQUAL(GDALGetDriverShortName(driver), "CSV")) {
      return sources[i];
    }
  }
  return "";
}

void Layer::for_each_feature(const std::function<bool(OGRFeatureH)>& visit) const {
  OGR_L_ResetReading(layer_);
  while (true) {
    const Feature feature(OGR_L_GetNextFeature(layer_));
    if (!messages_.failures.empty()) {
      throw InputError(prose(FileName{file_}, " is damaged: ", messages_.failures.front(),
                             "\nCopy or export the file again."));
    }
    if (!feature || !visit(feature.get())) return;
  }
}

void for_each_part(OGRGeometryH geometry,
                   const std::function<void(std::span<const Vertex>)>& visit) {
  if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) return;
  if (const int parts = OGR_G_GetGeometryCount(geometry); parts > 0) {
    for (int i = 0; i < parts; ++i) for_each_part(OGR_G_GetGeometryRef(geometry, i), visit);
    return;
  }
  std::vector<Vertex> vertices(OGR_G_GetPointCount(geometry), {0, 0, std::nan("")});
  double* first = vertices[0].data();
  OGR_G_GetPoints(geometry, first, sizeof(Vertex), first + 1, sizeof(Vertex),
                  OGR_G_Is3D(geometry) != 0 ? first + 2 : nullptr, sizeof(Vertex));
  visit(vertices);
}

}  // namespace idwgrid::ogr
