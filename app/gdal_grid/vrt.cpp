#include "gdal_grid/vrt.hpp"

#include <cpl_minixml.h>
#include <cpl_string.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>

#include "io/table/records.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

/// Null for any other source.
CPLXMLTreeCloser vrt_document(const Source& source) {
  if (!EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(source.dataset())), "OGR_VRT")) {
    return CPLXMLTreeCloser(nullptr);
  }
  const GdalMessages unheard;
  const char* name = source.name().c_str();
  return CPLXMLTreeCloser(name[0] == '<' ? CPLParseXMLString(name) : CPLParseXMLFile(name));
}

bool is_one_of(const char* name, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [&](const char* other) { return EQUAL(name, other); });
}

/// Whether the node's elements and attributes are all among `names`.
bool holds_only(const CPLXMLNode* node, std::initializer_list<const char*> names) {
  for (const CPLXMLNode* child = node->psChild; child != nullptr; child = child->psNext) {
    if (child->eType != CXT_Comment && !is_one_of(child->pszValue, names)) return false;
  }
  return true;
}

/// The file that a SrcDataSource names, if it is a text table.
std::optional<std::string> table_named(const std::string& name) {
  if (STARTS_WITH_CI(name.c_str(), "CSV:")) return name.substr(4);
  const std::string extension = std::filesystem::path(name).extension().string();
  return is_one_of(extension.c_str(), {".csv", ".tsv"}) ? std::optional(name) : std::nullopt;
}

std::optional<VrtTable> table_of(const CPLXMLNode* layer, const std::string& vrt) {
  const auto file = table_named(CPLGetXMLValue(layer, "SrcDataSource", ""));
  if (!file || !holds_only(layer, {"name", "SrcDataSource", "SrcLayer", "GeometryType", "LayerSRS",
                                   "GeometryField", "Field"})) {
    return std::nullopt;
  }
  VrtTable table{*file};
  if (CPLTestBool(CPLGetXMLValue(layer, "SrcDataSource.relativeToVRT", "0")) && vrt[0] != '<') {
    table.file = (std::filesystem::path(vrt).parent_path() / *file).string();
  }
  for (const CPLXMLNode* node = layer->psChild; node != nullptr; node = node->psNext) {
    const auto item = [&](const char* name, const char* otherwise = "") {
      return CPLGetXMLValue(node, name, otherwise);
    };
    if (EQUAL(node->pszValue, "Field")) {
      if (!is_one_of(item("type", "String"), {"String", "Real"})) continue;
      table.fields.emplace(lower_case(item("name")), item("src", item("name")));
    } else if (EQUAL(node->pszValue, "GeometryField")) {
      if (!table.x.empty() || !EQUAL(item("encoding"), "PointFromColumns") ||
          !holds_only(node, {"encoding", "x", "y", "z"})) {
        return std::nullopt;
      }
      table.x = item("x");
      table.y = item("y");
      table.z = item("z");
    }
  }
  const bool hides_columns =
      table.fields.empty() && CPLGetXMLValue(layer, "Field.name", nullptr) != nullptr;
  return table.x.empty() || hides_columns ? std::nullopt : std::optional(table);
}

}  // namespace

std::optional<VrtTable> table_behind(const Source& source, OGRLayerH layer) {
  const CPLXMLTreeCloser document = vrt_document(source);
  const CPLXMLNode* root = CPLGetXMLNode(document.get(), "=OGRVRTDataSource");
  if (root == nullptr) return std::nullopt;
  for (const CPLXMLNode* node = root->psChild; node != nullptr; node = node->psNext) {
    if (EQUAL(node->pszValue, "OGRVRTLayer") &&
        std::string_view(CPLGetXMLValue(node, "name", "")) == OGR_L_GetName(layer)) {
      return table_of(node, source.name());
    }
  }
  return std::nullopt;
}

}  // namespace idwgrid::app::gdal_grid
