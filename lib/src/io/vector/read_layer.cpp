// Points and places from a layer that GDAL has open: its features, or the rows of a sheet.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/numbers.hpp"
#include "io/vector/readers.hpp"

namespace idwgrid::ogr {
namespace {

/// On one line, so that lines are numbered as the sheet's rows are.
std::string as_csv_field(const std::string& cell) {
  if (cell.find_first_of(",;|\" \t\r\n") == std::string::npos) return cell;
  std::string field = "\"";
  for (const char c : cell) {
    if (c == '"') field += c;
    field += c == '\r' || c == '\n' ? ' ' : c;
  }
  return field + '"';
}

/// Reads the cells as a text table, so that its rules for titles, names and numbers apply. `sheet`
/// has a feature for each row, the header included.
Input read_sheet(const Layer& sheet, const ReadOptions& options, const WantedExtras& wanted) {
  std::string rows;
  sheet.for_each_feature([&](OGRFeatureH row) {
    for (int i = 0; i < OGR_F_GetFieldCount(row); ++i) {
      if (i > 0) rows += ',';
      rows += as_csv_field(text_of(row, i));
    }
    rows += '\n';
    return true;
  });
  return text::read_rows(rows, sheet.file(), options, wanted);
}

class LayerFeatures final : public Features {
 public:
  explicit LayerFeatures(const Layer& layer) : layer_(layer) {
    file = layer.file();
    crs = layer.crs();
    for (int i = 0; i < OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer.handle())); ++i) {
      OGRFieldDefnH field = OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(layer.handle()), i);
      const OGRFieldType type = OGR_Fld_GetType(field);
      fields.push_back({OGR_Fld_GetNameRef(field),
                        type != OFTReal && type != OFTInteger && type != OFTInteger64});
    }
    const OGRwkbGeometryType type = OGR_L_GetGeomType(layer.handle());
    has_geometry = type != wkbNone;
    // A GeoJSON or KML layer takes its type from some features, and others may have a z.
    const bool is_strict = layer.driver() == "ESRI Shapefile" || layer.driver() == "GPKG";
    may_have_z = has_geometry && (!is_strict || type == wkbUnknown || OGR_GT_HasZ(type) != 0);
  }

  void for_each(const std::function<bool()>& visit) override {
    layer_.for_each_feature([&](OGRFeatureH feature) {
      feature_ = feature;
      if (copies != nullptr) copies->emplace_back(OGR_F_Clone(feature), OGR_F_Destroy);
      return visit();
    });
  }

  std::int64_t id() override { return OGR_F_GetFID(feature_); }
  std::string text(std::size_t field) override {
    return text_of(feature_, static_cast<int>(field));
  }

  double number(std::size_t field) override {
    if (OGR_F_IsFieldSetAndNotNull(feature_, static_cast<int>(field)) == 0) return NAN;
    return OGR_F_GetFieldAsDouble(feature_, static_cast<int>(field));
  }

  void visit_parts(const PartVisitor& visit, bool needs_z) override {
    if (needs_z && layer_.driver() == "DXF" && lost_heights(feature_)) {
      throw InputError(
          prose(Location{file}, "feature ", id(),
                " is a spline that isn't level, and this GDAL reads splines without their "
                "heights\nConvert it to a 3D polyline, or leave the splines out with ",
                "where"_option, " \"SubClasses IS NULL OR SubClasses NOT LIKE '%Spline'\"."));
    }
    for_each_part(OGR_F_GetGeometryRef(feature_), visit);
  }

  void check_read(const std::vector<std::string>& names, bool reads_z) override {
    check_vrt_numbers(layer_, names, reads_z);
    // GDAL reads some text that is no number as one, and only warns.
    for (const std::string& warning : layer_.warnings()) {
      const auto is_about = [&](const std::string& field) {
        return warning.find('.' + field + " parsed incompletely") != std::string::npos;
      };
      if (std::ranges::any_of(names, is_about))
        throw InputError(prose(Location{file}, warning, "\nCorrect it, or empty that field."));
    }
  }

  /// Where set, it gets a copy of each feature that is visited.
  std::vector<std::shared_ptr<void>>* copies = nullptr;

 private:
  const Layer& layer_;
  OGRFeatureH feature_ = nullptr;
};

/// While it lives, this thread reads the text of Shapefiles and DXF files in `name`, if any.
struct TextEncoding {
  explicit TextEncoding(const std::string& name) {
    if (name.empty()) return;
    shapefile.emplace("SHAPE_ENCODING", name.c_str(), false);
    dxf.emplace("DXF_ENCODING", name.c_str(), false);
  }

  std::optional<CPLConfigOptionSetter> shapefile;
  std::optional<CPLConfigOptionSetter> dxf;
};

/// A flat plan gives its heights as labels.
void refuse_labelled_drawing(const Layer& layer) {
  std::map<std::string, std::size_t> labels;
  bool has_heights = false;
  layer.for_each_feature([&](OGRFeatureH feature) {
    for_each_part(OGR_F_GetGeometryRef(feature), [&](std::span<const Vertex> part) {
      for (const Vertex& vertex : part) has_heights |= std::abs(vertex[2]) > 0;
    });
    if (text::is_number(text_of(feature, OGR_F_GetFieldIndex(feature, "Text"))))
      ++labels[text_of(feature, OGR_F_GetFieldIndex(feature, "Layer"))];
    return !has_heights;
  });
  if (has_heights || labels.empty()) return;
  const auto& [name, count] =
      *std::ranges::max_element(labels, {}, [](const auto& each) { return each.second; });
  throw InputError(prose(FileName{layer.file()}, " is a flat drawing, with ",
                         counted(count, "number"), " as text on its layer ", shown(name),
                         "\nIf those are the heights, pass ", "value"_option, " Text ",
                         "where"_option, " \"Layer = '", name,
                         "'\". Each is then placed where its text starts."));
}

Input collect(const Layer& layer, const ReadOptions& options, const WantedExtras& wanted) {
  if (layer.driver() == "DXF" && options.values.empty()) refuse_labelled_drawing(layer);
  LayerFeatures features(layer);
  return points_in(features, options, wanted);
}

void report_on(const Layer& layer, Input& input) {
  const std::string& file = layer.file();
  if (layer.is_one_of_several()) {
    input.report.notes.push_back(message(file, ": layer ", OGR_L_GetName(layer.handle())));
  }
  if (!layer.warnings().empty()) {
    const std::size_t more = layer.warnings().size() - 1;
    input.warnings.push_back(prose(Location{file}, layer.warnings().front(),
                                   more == 0 ? "" : message(" (and ", more, " more)")));
  }
}

void put_east_first(const Layer& layer, const ReadOptions& options, Input& input) {
  const AxisOrder order = axis_order(OGR_L_GetSpatialRef(layer.handle()));
  if (order == AxisOrder::east_first || !input.crs.known()) return;
  if (order == AxisOrder::other) {
    throw InputError(prose(FileName{layer.file()},
                           " has a CRS whose mapping of axes flips or replaces one\n",
                           "Transform it to a CRS with OAMS_TRADITIONAL_GIS_ORDER."));
  }
  if (!options.crs.empty() && !same_on_the_map(input.crs, crs_from(options.crs))) {
    throw InputError(prose(FileName{layer.file()}, " has its northing or latitude first by ",
                           input.crs.name, ", which ", "crs"_option,
                           " overrides, so the order of its coordinates is unknown",
                           "\nSet the right CRS on the layer instead."));
  }
  std::swap(input.points.x, input.points.y);
  input.report.notes.push_back(layer.file() + " has its northing or latitude first");
}

}  // namespace

Input read_features(const std::string& file, const ReadOptions& options,
                    const WantedExtras& wanted) {
  // The reader of tables finds a sheet's header, which need not be its first row.
  const CPLConfigOptionSetter xlsx("OGR_XLSX_HEADERS", "DISABLE", false);
  const CPLConfigOptionSetter xls("OGR_XLS_HEADERS", "DISABLE", false);
  const CPLConfigOptionSetter ods("OGR_ODS_HEADERS", "DISABLE", false);
  const TextEncoding encoding(options.encoding);
  const Layer layer(file, options.layer);
  Input input =
      layer.is_sheet() ? read_sheet(layer, options, wanted) : collect(layer, options, wanted);
  if (!layer.is_sheet() && options.skip_lines > 0) {
    input.warnings.push_back(
        prose("skip-lines"_option, " is for tables, and doesn't apply to ", FileName{file}));
  }
  report_on(layer, input);
  return input;
}

Input read_features(const Layer& layer, const ReadOptions& options) {
  LayerFeatures features(layer);
  Input input = points_in(features, options, {});
  if (!features.has_coordinate_fields(options)) put_east_first(layer, options, input);
  report_on(layer, input);
  return input;
}

PlaceTable places_in_layer(const std::string& file, const ReadOptions& options) {
  const TextEncoding encoding(options.encoding);
  const Layer layer(file, options.layer);
  LayerFeatures features(layer);
  std::vector<std::shared_ptr<void>> copies;
  features.copies = &copies;
  PlaceTable table = places_in(features, options);
  table.features = std::move(copies);
  const char* id = OGR_L_GetFIDColumn(layer.handle());
  if (OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer.handle()), id) < 0) table.id_column = id;
  return table;
}

}  // namespace idwgrid::ogr
