#include "harness/vector_file.hpp"

#include <cpl_string.h>
#include <gdal_utils.h>
#include <ogr_api.h>

#include <stdexcept>

#include "model/checks.hpp"

namespace idwgrid::test {
namespace {

std::string geometry_as_json(std::string wkt) {
  if (wkt.empty()) return "null";
  OGRGeometryH geometry = nullptr;
  char* text = wkt.data();
  if (OGR_G_CreateFromWkt(&text, nullptr, &geometry) != OGRERR_NONE)
    throw std::invalid_argument(wkt);
  char* exported = OGR_G_ExportToJson(geometry);
  std::string json = exported;
  CPLFree(exported);
  OGR_G_DestroyGeometry(geometry);
  return json;
}

}  // namespace

std::string geojson(const std::vector<GeoFeature>& features, int epsg) {
  std::string list;
  for (const auto& [wkt, fields] : features) {
    list += message(list.empty() ? "" : ",", R"({"type": "Feature", "geometry": )",
                    geometry_as_json(wkt), R"(, "properties": {)", fields, "}}");
  }
  const std::string crs =
      message(R"("crs": {"type": "name", "properties": {"name": "EPSG:)", epsg, R"("}}, )");
  return message(R"({"type": "FeatureCollection", )", epsg == 0 ? "" : crs, R"("features": [)",
                 list, "]}");
}

std::string translated(const std::string& source, const std::string& path,
                       const std::string& options) {
  GDALAllRegister();
  GDALDatasetH from = GDALOpenEx(source.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr);
  CPLStringList words(CSLTokenizeString(options.c_str()));
  GDALVectorTranslateOptions* parsed = GDALVectorTranslateOptionsNew(words.List(), nullptr);
  GDALDatasetH to = GDALVectorTranslate(path.c_str(), nullptr, 1, &from, parsed, nullptr);
  GDALVectorTranslateOptionsFree(parsed);
  if (to == nullptr) throw std::runtime_error(path + " could not be made");
  GDALClose(to);
  GDALClose(from);
  return path;
}

}  // namespace idwgrid::test
