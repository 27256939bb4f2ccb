#include "gdal_grid/source.hpp"

#include <cpl_minixml.h>
#include <cpl_string.h>

#include <algorithm>
#include <filesystem>

namespace idwgrid::app::gdal_grid {
namespace {

Geometry owned(OGRGeometryH geometry) {
  return {geometry, OGR_G_DestroyGeometry};
}

Geometry polygon_of(const Bounds& box) {
  OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing);
  OGR_G_AddPoint_2D(ring, box.west, box.south);
  OGR_G_AddPoint_2D(ring, box.west, box.north);
  OGR_G_AddPoint_2D(ring, box.east, box.north);
  OGR_G_AddPoint_2D(ring, box.east, box.south);
  OGR_G_AddPoint_2D(ring, box.west, box.south);
  Geometry polygon = owned(OGR_G_CreateGeometry(wkbPolygon));
  OGR_G_AddGeometryDirectly(polygon.get(), ring);
  return polygon;
}

bool is_wkt(const std::string& word) {
  std::error_code absent;
  return (STARTS_WITH_CI(word.c_str(), "POLYGON") ||
          STARTS_WITH_CI(word.c_str(), "MULTIPOLYGON")) &&
         !std::filesystem::exists(word, absent);
}

Geometry parsed_wkt(std::string wkt) {
  char* rest = wkt.data();
  OGRGeometryH parsed = nullptr;
  OGR_G_CreateFromWkt(&rest, nullptr, &parsed);
  Geometry geometry = owned(parsed);
  if (geometry && OGR_G_IsValid(parsed) != 0) return geometry;
  throw UsageError("-clipsrc \"" + wkt + "\" is neither a valid polygon nor a file");
}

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

Source::Source(const std::string& name, const std::vector<std::string>& open_options,
               const std::vector<std::string>& formats)
    : name_(name) {
  register_drivers();
  CPLStringList options;
  for (const std::string& option : open_options) options.AddString(option.c_str());
  CPLStringList drivers;
  for (const std::string& format : formats) {
    if (GDALGetDriverByName(format.c_str()) == nullptr) {
      throw UsageError(
          message("-if: there is no format \"", format, "\"\n\"ogrinfo --formats\" lists them."));
    }
    drivers.AddString(format.c_str());
  }
  dataset_.reset(GDALOpenEx(name.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, drivers.List(),
                            options.List(), nullptr));
  require(dataset_ != nullptr, "can't be read as vectors");
  // GDAL warns of an unknown option only where the format has some.
  GDALDriverH driver = GDALGetDatasetDriver(dataset());
  if (!open_options.empty() &&
      GDALGetMetadataItem(driver, GDAL_DMD_OPENOPTIONLIST, nullptr) == nullptr) {
    throw UsageError(message("-oo ", open_options[0], ": ", GDALGetDriverShortName(driver),
                             " takes no open options"));
  }
}

void Source::release_result() {
  if (result_ != nullptr) GDALDatasetReleaseResultSet(dataset(), result_);
  result_ = nullptr;
}

void Source::require(bool is_fine, const std::string& fault) const {
  if (is_fine && messages_.failures.empty()) return;
  throw InputError(message(name_, ": ", fault,
                           messages_.failures.empty() ? "" : ": " + messages_.failures.front()));
}

OGRLayerH Source::layer(const std::string& name, const std::string& option) {
  const int count = GDALDatasetGetLayerCount(dataset());
  OGRLayerH found = !name.empty() ? GDALDatasetGetLayerByName(dataset(), name.c_str())
                    : count == 1  ? GDALDatasetGetLayer(dataset(), 0)
                                  : nullptr;
  if (found != nullptr) {
    // A VRT opens its own source only now.
    require(OGR_L_GetLayerDefn(found) != nullptr, "the layer can't be read");
    return found;
  }
  require(count > 0, "there are no layers");
  std::string names;
  for (int i = 0; i < count; ++i) {
    names += message(i == 0 ? "" : ", ", OGR_L_GetName(GDALDatasetGetLayer(dataset(), i)));
  }
  throw InputError(message(name_,
                           name.empty() ? " has several layers" : " has no layer \"" + name + '"',
                           "\nChoose with ", option, ": ", names, "."));
}

OGRLayerH Source::query(const std::string& sql, OGRGeometryH area) {
  result_ = GDALDatasetExecuteSQL(dataset(), sql.c_str(), area, nullptr);
  require(result_ != nullptr, "the statement \"" + sql + "\" gives no layer");
  return result_;
}

void Source::filter(OGRLayerH layer, const std::string& where) {
  if (where.empty()) return;
  require(OGR_L_SetAttributeFilter(layer, where.c_str()) == OGRERR_NONE,
          "the condition \"" + where + "\" can't be used");
}

void Source::for_each_feature(OGRLayerH layer, const std::function<void(OGRFeatureH)>& visit) {
  const ogr::Layer features(layer);
  features.for_each_feature([&](OGRFeatureH feature) {
    visit(feature);
    return true;
  });
  std::ranges::copy(features.warnings(), std::back_inserter(messages_.warnings));
}

Region::Region(const Request& request) {
  const GdalMessages unheard;
  const Clip& clip = request.clip;
  if (!clip.source.empty() && !is_wkt(clip.source)) {
    read_polygons(clip);
  } else if (!(clip.sql + clip.layer + clip.where).empty()) {
    throw UsageError("-clipsrcsql, -clipsrclayer and -clipsrcwhere need a file in -clipsrc");
  } else if (!clip.source.empty()) {
    keep_within(parsed_wkt(clip.source));
  }
  if (clip.box) keep_within(polygon_of(*clip.box));
  if (request.spat) keep_within(polygon_of(*request.spat));
  if (!geometry_) return;
  OGR_G_GetEnvelope(geometry(), &box_);
  if (clip.source.empty()) return;
  prepared_.reset(OGRCreatePreparedGeometry(geometry()));
  if (!prepared_) throw InputError("the polygons of -clipsrc can't be used");
}

void Region::read_polygons(const Clip& clip) {
  Source source(clip.source);
  OGRLayerH layer = !clip.sql.empty() ? source.query(clip.sql, nullptr)
                                      : source.layer(clip.layer, "-clipsrclayer");
  source.filter(layer, clip.where);
  crs_ = crs_of(OGR_L_GetSpatialRef(layer));
  const Geometry all = owned(OGR_G_CreateGeometry(wkbMultiPolygon));
  source.for_each_feature(layer, [&](OGRFeatureH feature) {
    OGRGeometryH own = OGR_F_GetGeometryRef(feature);
    if (own == nullptr) return;
    const Geometry parts = owned(OGR_G_ForceToMultiPolygon(OGR_G_Clone(own)));
    if (OGR_GT_Flatten(OGR_G_GetGeometryType(parts.get())) != wkbMultiPolygon ||
        OGR_G_IsValid(parts.get()) == 0) {
      throw InputError(message(clip.source, ": feature ", OGR_F_GetFID(feature),
                               " is not a valid polygon\nRepair it, or leave it out with "
                               "-clipsrcwhere."));
    }
    for (int i = 0; i < OGR_G_GetGeometryCount(parts.get()); ++i) {
      OGR_G_AddGeometry(all.get(), OGR_G_GetGeometryRef(parts.get(), i));
    }
  });
  if (OGR_G_IsEmpty(all.get()) != 0) throw InputError(clip.source + " gives no polygon to clip by");
  keep_within(owned(OGR_G_UnionCascaded(all.get())));
}

void Region::keep_within(Geometry area) {
  geometry_ = geometry_ ? owned(OGR_G_Intersection(geometry(), area.get())) : std::move(area);
  if (!geometry_ || OGR_G_IsEmpty(geometry()) != 0) {
    throw InputError("-spat and -clipsrc leave no area to take points from");
  }
}

Region::Place Region::place_of(double x, double y) {
  if (!geometry_) return Place::inside;
  if (x < box_.MinX || x > box_.MaxX || y < box_.MinY || y > box_.MaxY) return Place::outside;
  if (!prepared_) {
    const bool is_on_edge = x == box_.MinX || x == box_.MaxX || y == box_.MinY || y == box_.MaxY;
    return is_on_edge ? Place::edge : Place::inside;
  }
  OGR_G_SetPoint_2D(point_.get(), 0, x, y);
  if (OGRPreparedGeometryContains(prepared_.get(), point_.get()) != 0) return Place::inside;
  return OGRPreparedGeometryIntersects(prepared_.get(), point_.get()) != 0 ? Place::edge
                                                                           : Place::outside;
}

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
