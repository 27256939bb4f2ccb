#include "io/vector/layer.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "idwgrid/errors.hpp"
#include "io/gdal/paths.hpp"
#include "io/read/formats.hpp"

namespace idwgrid::ogr {
namespace {

bool is_folder(const std::string& path) {
  VSIStatBufL status;
  return !path.starts_with("/vsigzip/") &&
         VSIStatExL(path.c_str(), &status, VSI_STAT_NATURE_FLAG) == 0 && VSI_ISDIR(status.st_mode);
}

struct DestroyFeature {
  void operator()(OGRFeatureH feature) const { OGR_F_Destroy(feature); }
};
using Feature = std::unique_ptr<void, DestroyFeature>;

/// How many coordinates or values a cell may hold, in any notation. A date is none.
int numbers_in_cell(const std::string& cell) {
  if (lower_case(cell).starts_with("point") && cell.ends_with(')')) return 2;
  const auto digits =
      std::ranges::count_if(cell, [](unsigned char c) { return std::isdigit(c) != 0; });
  const auto letters =
      std::ranges::count_if(cell, [](unsigned char c) { return std::isalpha(c) != 0; });
  const bool is_date = cell.size() >= 10 && cell[4] == '-' && cell[7] == '-';
  return digits > letters && !is_date ? 1 : 0;
}

/// A sheet of notes has a number here and there, and a table has them side by side.
bool is_sheet_of_notes(OGRLayerH sheet) {
  OGR_L_ResetReading(sheet);
  int numbers = 0;
  while (const Feature row{OGR_L_GetNextFeature(sheet)}) {
    int in_row = 0;
    for (int i = 0; i < OGR_F_GetFieldCount(row.get()); ++i)
      in_row += numbers_in_cell(text_of(row.get(), i));
    if (in_row > 1) numbers += in_row;
    if (numbers > 2) return false;
  }
  return true;
}

bool may_lose_heights(const std::string& drawing) {
  return drawing.find("AcDbSpline") != std::string::npos ||
         drawing.find("\nSPLINE") != std::string::npos ||
         drawing.find("\nPOLYLINE") != std::string::npos;
}

}  // namespace

bool is_vector_file(const std::string& path, std::string_view head) {
  const std::string file = has_extension(path, {".gz"}) ? path.substr(0, path.size() - 3) : path;
  const bool is_gzip = head.starts_with("\x1f\x8b");
  const bool is_binary = !is_gzip && head.find('\0') != std::string_view::npos;
  if (is_binary && has_extension(file, {".gpkg", ".shp", ".fgb", ".xlsx", ".ods"})) {
    return true;
  }
  const std::size_t first = head.find_first_not_of(" \t\r\n\x1e\xef\xbb\xbf");
  const bool is_markup =
      first != std::string_view::npos && (head[first] == '{' || head[first] == '<');
  const GdalMessages unheard;
  const NoIndexFiles tidy;
  if (!is_binary && !is_markup && !(head.empty() && is_folder(path)) &&
      !head.starts_with("!table") && !head.starts_with("# @VGMT") &&
      !has_extension(file, {".dxf", ".mif"})) {
    return false;
  }
  register_drivers();
  GDALDriverH driver = GDALIdentifyDriverEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr);
  return driver != nullptr && !EQUAL(GDALGetDriverShortName(driver), "CSV");
}

Layer::Layer(const std::string& file, const std::string& name, const Prose& remedy) : file_(file) {
  register_drivers();
  const InputPath input = input_path(file);
  const NoIndexFiles tidy;
  if (has_extension(input.path, {".dxf"}) && may_lose_heights(all_bytes(input.path, file)))
    raw_codes_.emplace("DXF_INCLUDE_RAW_CODE_VALUES", "TRUE", false);
  dataset_ = open_own_layers(file);
  if (GDALDatasetH opened =
          dataset_ ? nullptr
                   : GDALOpenEx(input.path.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr,
                                nullptr, nullptr))
    dataset_.reset(opened, GDALClose);
  if (!dataset_ || GDALDatasetGetLayerCount(dataset_.get()) == 0)
    refuse_raster_or_document(file, first_bytes(input.path));
  if (!dataset_) {
    throw InputError(prose(FileName{file}, " can't be read as a vector file",
                           messages_.failures.empty() ? "" : ": " + messages_.failures.front(),
                           "\nCheck that it is whole, with the files that belong to it."));
  }
  if (has_extension(input.path, {".vpc"})) {
    throw InputError(prose(FileName{file}, " is a virtual point cloud, which only lists files\n",
                           "Give one of its LAS or LAZ files here."));
  }
  driver_ = GDALGetDriverShortName(GDALGetDatasetDriver(dataset_.get()));
  // That driver reads NA as 0 and 3,5 as 3.
  if (driver_ == "CSV") {
    throw InputError(prose(FileName{file}, " holds text tables, where a vector file is needed\n",
                           "Unpack or convert it. A table can be an input by its own name."));
  }
  choose(name.empty() ? input.layer : name, remedy);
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
    if (is_sheet() && !std::ranges::all_of(fitting, is_sheet_of_notes))
      std::erase_if(fitting, is_sheet_of_notes);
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

bool Layer::is_sheet() const {
  return driver_ == "XLSX" || driver_ == "XLS" || driver_ == "ODS";
}

bool Layer::is_one_of_several() const {
  return dataset_ && GDALDatasetGetLayerCount(dataset_.get()) > 1;
}

Crs Layer::crs() const {
  Crs crs = crs_of(OGR_L_GetSpatialRef(layer_));
  const char* metres = GDALGetMetadataItem(layer_, height_metres_item, own_domain);
  if (metres != nullptr && CPLAtof(metres) > 0)
    crs.height_unit = {GDALGetMetadataItem(layer_, height_unit_item, own_domain), CPLAtof(metres)};
  return crs;
}

void Layer::for_each_feature(const std::function<bool(OGRFeatureH)>& visit) const {
  OGR_L_ResetReading(layer_);
  while (true) {
    const Feature feature(OGR_L_GetNextFeature(layer_));
    if (!messages_.failures.empty()) refuse_damaged(file_, messages_.failures.front());
    if (!feature) return;
    if (const auto lost = raw_codes_ ? lost_heights(feature.get()) : std::nullopt;
        lost && (*lost)[1] - (*lost)[0] < 1e-6) {
      OGRGeometryH line = OGR_F_GetGeometryRef(feature.get());
      for (int i = 0; i < OGR_G_GetPointCount(line); ++i)
        OGR_G_SetPoint(line, i, OGR_G_GetX(line, i), OGR_G_GetY(line, i), (*lost)[1]);
    }
    if (!visit(feature.get())) return;
  }
}

std::optional<std::array<double, 2>> lost_heights(OGRFeatureH feature) {
  OGRGeometryH line = OGR_F_GetGeometryRef(feature);
  const int codes = OGR_F_GetFieldIndex(feature, "RawCodeValues");
  if (line == nullptr || codes < 0 || wkbFlatten(OGR_G_GetGeometryType(line)) != wkbLineString)
    return std::nullopt;
  for (int i = 0; i < OGR_G_GetPointCount(line); ++i) {
    if (OGR_G_GetZ(line, i) != 0) return std::nullopt;
  }
  // Code 30 is the z of a spline's control point, or the elevation of a flat polyline. Code 31 is
  // the z of a point that a spline passes through.
  std::vector<double> heights;
  for (char** code = OGR_F_GetFieldAsStringList(feature, codes); code && *code; ++code) {
    if (STARTS_WITH(*code, "30 ") || STARTS_WITH(*code, "31 "))
      heights.push_back(CPLAtof(*code + 3));
  }
  if (std::ranges::count(heights, 0.0) == std::ssize(heights)) return std::nullopt;
  return std::array{std::ranges::min(heights), std::ranges::max(heights)};
}

void for_each_part(OGRGeometryH geometry, const PartVisitor& visit) {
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
