// The points of the layers that a command names.
#include <algorithm>
#include <cmath>

#include "gdal_grid/source.hpp"
#include "io/read/values.hpp"
#include "io/table/records.hpp"
#include "io/vector/readers.hpp"
#include "pipeline/checks/rows.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

/// As the reader of tables takes it.
std::string column_choice(const std::string& name) {
  const bool is_numbered =
      STARTS_WITH_CI(name.c_str(), "field_") && text::is_number(name.substr(6));
  return is_numbered ? "column:" + name.substr(6) : name;
}

/// gdal_grid has no --missing, so the checks' messages name the setting that stands for it.
std::string with_own_options(const Prose& text) {
  std::string words = text.text([](const std::string&) { return "--config IDWGRID_MISSING"; });
  const std::string joined = "IDWGRID_MISSING=";
  for (std::size_t at = 0; (at = words.find(joined, at)) != std::string::npos;)
    words[at + joined.size() - 1] = ' ';
  return words;
}

/// Reads one layer, and adds it to `layers`.
class LayerReader {
 public:
  LayerReader(const Request& request, Source& source, Region& region, OGRLayerH layer,
              Layers& layers)
      : request_(request),
        source_(source),
        region_(region),
        layer_(layer),
        layers_(layers),
        title_(message(source.name(), ": layer ", OGR_L_GetName(layer))),
        wants_extent_(layers.points.empty() && !(request.x_extent && request.y_extent)) {
    if (OGR_L_GetGeomType(layer) == wkbNone) {
      throw InputError(title_ + " has no geometry\nName a table's coordinates in a VRT, or with " +
                       "-oo X_POSSIBLE_NAMES=x -oo Y_POSSIBLE_NAMES=y.");
    }
    if (!request.z_field.empty()) value_field_ = field_named(request.z_field);
    const Crs crs = crs_of(OGR_L_GetSpatialRef(layer));
    if (layers.crs.empty()) layers.crs = crs.wkt;
    if (crs.known() && region.crs().known() && !same_on_the_map(crs, region.crs())) {
      throw InputError(message(request.clip.source, " is in ", region.crs().name,
                               " and the points are in ", crs.name,
                               "\nReproject it with ogr2ogr."));
    }
  }

  void read_result() {
    read_geometries();
    finish();
  }

  void read_layer(unsigned threads) {
    source_.filter(layer_, request_.where);
    const std::optional<VrtTable> table = table_behind(source_, layer_);
    if (table && request_.where.empty() && read_table(*table, threads)) return finish();
    if (table && table->fields.empty()) {
      read_columns(*table);
    } else {
      OGR_L_SetSpatialFilter(layer_, region_.geometry());
      read_geometries();
    }
    finish();
  }

 private:
  [[nodiscard]] int field_named(const std::string& name) const {
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer_);
    if (const int field = OGR_FD_GetFieldIndex(fields, name.c_str()); field >= 0) return field;
    std::string names;
    for (int i = 0; i < OGR_FD_GetFieldCount(fields); ++i) {
      names += message(i == 0 ? "\nChoose from " : ", ",
                       OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, i)));
    }
    throw InputError(message(title_, " has no field \"", name, '"', names));
  }

  /// NaN where it is missing.
  [[nodiscard]] double number(OGRFeatureH feature, int field) const {
    if (OGR_F_IsFieldSetAndNotNull(feature, field) == 0) return std::nan("");
    OGRFieldDefnH definition = OGR_F_GetFieldDefnRef(feature, field);
    const OGRFieldType type = OGR_Fld_GetType(definition);
    if (type == OFTReal || type == OFTInteger || type == OFTInteger64) {
      return OGR_F_GetFieldAsDouble(feature, field);
    }
    const std::string_view cell = text::trimmed(OGR_F_GetFieldAsString(feature, field));
    double value = std::nan("");
    if (text::is_missing(cell) || text::Notation{}.parse(cell, value)) return value;
    throw InputError(
        message(title_, ": feature ", OGR_F_GetFID(feature), ": field \"",
                OGR_Fld_GetNameRef(definition), "\" holds \"", cell,
                "\", which is not a number\nCorrect it, or leave it out with -where."));
  }

  /// The value of a point without a z.
  [[nodiscard]] double flat() const { return request_.algorithm.uses_values ? std::nan("") : 0; }

  void add(double x, double y, double z) {
    if (std::isnan(x + y)) {
      ++skipped_;
      return;
    }
    const Region::Place place = region_.place_of(x, y);
    if (place != Region::Place::outside) extent_.Merge(x, y);
    if (place != Region::Place::inside) return;
    if (std::isnan(z)) {
      ++skipped_;
      return;
    }
    points_.x.push_back(x);
    points_.y.push_back(y);
    values_.push_back(z);
  }

  /// Reads the table past GDAL. False where the two would not see the same columns in it, and for
  /// a fault, which the slower way then reports in this command's terms.
  bool read_table(const VrtTable& table, unsigned threads) {
    std::string z = request_.z_field.empty() ? table.z : request_.z_field;
    if (!request_.z_field.empty() && !table.fields.empty()) {
      const auto declared = table.fields.find(lower_case(z));
      if (declared == table.fields.end()) return false;
      z = declared->second;
    }
    ReadOptions options{
        .x = column_choice(table.x), .y = column_choice(table.y), .threads = threads};
    if (!z.empty()) options.values.push_back(column_choice(z));
    // As a second value, x keeps the rows that lack the first, which count towards the extent.
    if (z.empty() || wants_extent_) options.values.push_back(options.x);
    Input input;
    try {
      input = text::read_table(table.file, options);
    } catch (const InputError&) {
      return false;
    }
    const PointSet& rows = input.points;
    // GDAL leaves out no row, and takes no sign from a header.
    if (!input.warnings.empty() || !input.report.notes.empty() || !starts_with(rows)) return false;
    skipped_ += input.report.skipped;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      add(rows.x[i], rows.y[i], z.empty() ? flat() : rows.bands[0].values[i]);
    }
    return true;
  }

  /// Whether GDAL finds the first point where `rows` has it.
  [[nodiscard]] bool starts_with(const PointSet& rows) const {
    OGR_L_ResetReading(layer_);
    const std::unique_ptr<void, void (*)(OGRFeatureH)> first(OGR_L_GetNextFeature(layer_),
                                                             OGR_F_Destroy);
    OGRGeometryH point = first ? OGR_F_GetGeometryRef(first.get()) : nullptr;
    return point != nullptr && OGR_G_GetX(point, 0) == rows.x[0] &&
           OGR_G_GetY(point, 0) == rows.y[0];
  }

  /// From the fields' text, since the geometry has 0 for whatever isn't a number.
  void read_columns(const VrtTable& table) {
    const int x = field_named(table.x);
    const int y = field_named(table.y);
    const int z = value_field_ >= 0 || table.z.empty() ? value_field_ : field_named(table.z);
    source_.for_each_feature(layer_, [&](OGRFeatureH feature) {
      add(number(feature, x), number(feature, y), z < 0 ? flat() : number(feature, z));
    });
  }

  /// Every vertex is a point, also the one that closes a ring.
  void read_geometries() {
    bool has_zero = false;
    source_.for_each_feature(layer_, [&](OGRFeatureH feature) {
      OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
      skipped_ += geometry == nullptr ? 1 : 0;
      ogr::for_each_part(geometry, [&](std::span<const ogr::Vertex> part) {
        const double own = value_field_ >= 0 ? number(feature, value_field_) : flat();
        for (const auto& [x, y, z] : part) {
          const double value = value_field_ >= 0 || std::isnan(z) ? own : z;
          has_zero |= x == 0 || y == 0 || value == 0;
          add(x, y, value);
        }
      });
    });
    if (has_zero && !request_.missing) check_zeros();
    // Some formats know their extent, and give that whatever the filters.
    if (OGREnvelope own; wants_extent_ && OGR_L_GetExtent(layer_, &own, TRUE) == OGRERR_NONE) {
      extent_ = own;
    }
  }

  /// Behind a VRT, GDAL makes 0 of a cell that is empty or holds a word.
  void check_zeros() const {
    GDALDatasetH dataset = source_.dataset();
    if (!EQUAL(GDALGetDriverShortName(GDALGetDatasetDriver(dataset)), "OGR_VRT")) return;
    if (source_.name().starts_with('<')) return;
    const auto is_in_statement = [&](const std::string& name) {
      return lower_case(request_.sql).find(lower_case(name)) != std::string::npos;
    };
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset); ++i) {
      OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
      if (layer != layer_ && !is_in_statement(OGR_L_GetName(layer))) continue;
      std::vector<std::string> fields;
      OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
      for (int field = 0; field < OGR_FD_GetFieldCount(definition); ++field) {
        const char* name = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, field));
        if (EQUAL(name, request_.z_field.c_str()) || is_in_statement(name))
          fields.emplace_back(name);
      }
      try {
        ogr::check_vrt_numbers(ogr::Layer(source_.name(), OGR_L_GetName(layer)), fields,
                               value_field_ < 0 && request_.algorithm.uses_values);
      } catch (const InputError& error) {
        const std::string text = error.what();
        throw InputError(text.substr(0, text.find('\n')) +
                         "\nRemove that row. If it is left out anyway, or 0 is meant, pass "
                         "--config IDWGRID_MISSING none.");
      }
    }
  }

  /// A code such as -9999 counts as an empty cell. Where no values are blended it passes through,
  /// since scripts copy a nodata value in that way.
  void leave_out_codes() {
    const Algorithm& algorithm = request_.algorithm;
    Findings found{.mends = {.missing = request_.missing.value_or(std::vector<double>())}};
    if (!request_.missing && algorithm.uses_values && algorithm.model.neighbors != 1) {
      found.digest = Digest::of(points_);
      try {
        check_rows::missing_codes(
            {.file = title_, .values = {request_.z_field.empty() ? "z" : request_.z_field}}, found);
      } catch (const InputError& error) {
        throw InputError(with_own_options(Prose::of(error)));
      }
    }
    for (const Prose& note : found.notes) layers_.warnings.push_back(with_own_options(note));
    found.mends.apply(points_);
    Extras none;
    skipped_ += drop_unusable(points_, none);
  }

  void finish() {
    points_.bands.push_back({OGR_L_GetName(layer_), std::move(values_)});
    leave_out_codes();
    for (double& z : points_.bands[0].values) z = (z + request_.z_increase) * request_.z_multiply;
    if (points_.size() == 0) {
      throw InputError(message(title_, " has no usable points\n",
                               skipped_ == 0      ? "Check it, and -where, -spat and -clipsrc."
                               : value_field_ < 0 ? "They have no z. Name a field with -zfield."
                                                  : "They have no value in that field."));
    }
    if (wants_extent_) layers_.extent = {extent_.MinX, extent_.MinY, extent_.MaxX, extent_.MaxY};
    layers_.skipped += skipped_;
    layers_.points.push_back(std::move(points_));
  }

  const Request& request_;
  Source& source_;
  Region& region_;
  OGRLayerH layer_;
  Layers& layers_;
  std::string title_;
  bool wants_extent_;
  int value_field_ = -1;

  PointSet points_;
  std::vector<double> values_;
  OGREnvelope extent_;
  std::size_t skipped_ = 0;
};

}  // namespace

Layers read_layers(const Request& request, unsigned threads) {
  Region region(request);
  Source source(request.source, request.open_options, request.input_formats);
  Layers layers;
  std::vector<std::string> names = request.layers;
  if (!request.sql.empty()) {
    LayerReader(request, source, region, source.query(request.sql, region.geometry()), layers)
        .read_result();
    source.release_result();
  } else if (names.empty()) {
    names.emplace_back();
  }
  for (const std::string& name : names) {
    LayerReader(request, source, region, source.layer(name, "-l"), layers).read_layer(threads);
  }
  if (!source.warnings().empty()) {
    const std::size_t more = source.warnings().size() - 1;
    layers.warnings.push_back(message(request.source, ": ", source.warnings().front(),
                                      more == 0 ? "" : message(" (and ", more, " more)")));
  }
  return layers;
}

}  // namespace idwgrid::app::gdal_grid
