#include <algorithm>
#include <cmath>

#include "io/gdal/place_table.hpp"
#include "io/read/formats.hpp"
#include "io/read/text/layout.hpp"
#include "io/read/text/line_blocks.hpp"
#include "io/read/text/sample.hpp"
#include "io/read/vector/layer.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// `where` gives the start of an error's message.
template <typename Where>
double coordinate_in(std::string_view cell, const text::Notation& notation, const Where& where) {
  if (text::is_missing(cell)) return std::nan("");
  if (double value = 0; notation.parse(cell, value)) return value;
  throw InputError(prose(
      where(), "the coordinate ", shown(cell),
      text::is_number(cell)
          ? prose(" needs its decimal mark named\nPass ", "decimal"_option, " point or comma.")
          : prose(" is not a number\nCorrect it, or leave the cell empty.")));
}

void add_place(PlaceTable& table, double x, double y) {
  const bool is_located = !std::isnan(x) && !std::isnan(y);
  table.x.push_back(is_located ? x : std::nan(""));
  table.y.push_back(is_located ? y : std::nan(""));
  table.report.skipped += is_located ? 0 : 1;
}

text::Layout layout_of_places(std::string_view all, ReadOptions options, const std::string& file) {
  const text::Split split = text::sample_table(all, options);
  const bool is_bare =
      (options.x + options.y + options.columns).empty() &&
      std::ranges::all_of(
          text::Sample(split.records).first(split.first_numeric), [&](const text::Record& record) {
            return is_comment(record) && text::names_recognised(record.fields, options) < 2;
          });
  if (is_bare && split.width > 2 &&
      text::names_recognised(split.records.at(split.first_numeric).fields, options) < 2) {
    throw InputError(prose(Location{file}, "the ", split.width, " columns have no names\n",
                           "Say what they hold, such as with ", "columns"_option,
                           " xyz, pen or pnezd."));
  }
  if (is_bare && split.width == 2) options.columns = std::string("xy");
  // A layout needs a value. With x as that, no other column has a say in what counts as a row.
  options.values = {"1"};
  options.values = {message(text::find_layout(all, options, file).used[0] + 1)};
  return text::find_layout(all, options, file);
}

void add_text_place(PlaceTable& table, const text::Record& record, const text::Layout& layout,
                    const std::string& file) {
  const auto where = [&] { return Location{file, record.line + 1}; };
  if (record.kind != text::Record::Kind::fields) {
    throw InputError(prose(where(), "a field opens with a quote, and doesn't end with one\n",
                           "Close the quote, and double any quote inside it."));
  }
  const std::size_t width = layout.columns.size();
  const bool runs_on = record.filled() > width;
  const bool ends_in_words = layout.free_text < width && text::is_text(record.at(width - 1));
  if ((runs_on && !ends_in_words) ||
      (layout.separator == text::whitespace && record.fields.size() < layout.fewest_fields)) {
    throw InputError(prose(where(), "the row has ", record.fields.size(), " fields, and the table ",
                           width, "\nCorrect the row, or start it with # to leave it out."));
  }
  add_place(table, coordinate_in(record.at(layout.used[0]), layout.notation, where),
            coordinate_in(record.at(layout.used[1]), layout.notation, where));
  for (std::size_t i = 0; i < width; ++i) {
    table.cells.push_back(
        text::unquoted(runs_on && i + 1 == width ? record.from(i) : record.at(i)));
  }
}

PlaceTable places_in_table(const std::string& path, const ReadOptions& options) {
  const std::string all = text::whole_text(path);
  const std::string name = text::input_name(path);
  const text::Layout layout = layout_of_places(all, options, name);
  PlaceTable table{.separator = layout.separator == ';' ? ';' : ',', .notation = layout.notation};
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    const std::string stand_in = i == layout.used[0]   ? "x"
                                 : i == layout.used[1] ? "y"
                                                       : message("column", i + 1);
    table.names.push_back(layout.columns[i].name.empty() ? stand_in : layout.columns[i].name);
  }
  table.report.x = table.names[layout.used[0]];
  table.report.y = table.names[layout.used[1]];

  text::Records cursor(all, layout.separator);
  bool is_under_header = false;
  for (text::Record record; cursor.offset() < all.size();) {
    cursor.read(record);
    if (record.filled() == 0 && record.fields.size() == 1) continue;
    // The layout starts at the first row that it can learn from, and rows without a location may
    // stand before that one.
    const bool is_row =
        record.offset >= layout.offset ||
        ((is_under_header || layout.header.empty()) && record.fields.size() == table.names.size() &&
         text::is_missing(record.at(layout.used[0])) &&
         text::is_missing(record.at(layout.used[1])));
    if (is_row && !is_comment(record)) {
      add_text_place(table, record, layout, name);
    } else if (!is_under_header && record_key(record) == layout.header) {
      is_under_header = true;
    } else {
      ++table.report.other_lines;
    }
  }
  return table;
}

/// The fields of x and y; none where the geometry gives them.
std::vector<std::size_t> coordinate_fields(const ogr::Layer& layer, ReadOptions options,
                                           ReadReport& report) {
  report.x = report.y = "geometry";
  if (layer.has_geometry() && (options.x + options.y + options.columns).empty()) return {};
  std::vector<text::Column> columns;
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer.handle());
  for (int i = 0; i < OGR_FD_GetFieldCount(definition); ++i) {
    columns.push_back({OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i)), 1});
  }
  options.values = {"1"};
  std::vector<std::size_t> fields = text::choose_columns(columns, options, layer.file()).used;
  report.x = columns[fields[0]].name;
  report.y = columns[fields[1]].name;
  return fields;
}

PlaceTable places_in_layer(const std::string& file, const ReadOptions& options) {
  const ogr::Layer layer(file, options.layer);
  PlaceTable table{.id_column = OGR_L_GetFIDColumn(layer.handle())};
  if (OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer.handle()), table.id_column.c_str()) >= 0) {
    table.id_column.clear();
  }
  const std::vector<std::size_t> fields = coordinate_fields(layer, options, table.report);
  // Fields named as longitude and latitude aren't in the CRS of a projected geometry.
  if (layer.crs().geographic || !text::named_as_degrees(table.report.x, table.report.y)) {
    table.crs = layer.crs();
  }
  const text::Notation notation{options.decimal == DecimalMark::comma,
                                options.decimal != DecimalMark::automatic};
  layer.for_each_feature([&](OGRFeatureH feature) {
    const auto where = [&] {
      return prose(Location{file}, "feature ", OGR_F_GetFID(feature), ": ");
    };
    const auto number = [&](std::size_t column) {
      const int field = static_cast<int>(column);
      const bool is_real = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field)) == OFTReal &&
                           OGR_F_IsFieldSetAndNotNull(feature, field) != 0;
      return is_real ? OGR_F_GetFieldAsDouble(feature, field)
                     : coordinate_in(ogr::text_of(feature, field), notation, where);
    };
    std::vector<ogr::Vertex> vertices;
    if (fields.empty()) {
      ogr::for_each_part(OGR_F_GetGeometryRef(feature), [&](std::span<const ogr::Vertex> part) {
        vertices.insert(vertices.end(), part.begin(), part.end());
      });
    } else {
      vertices.push_back({number(fields[0]), number(fields[1])});
    }
    if (vertices.size() > 1) {
      throw InputError(prose(Location{file}, "feature ", OGR_F_GetFID(feature), " has ",
                             vertices.size(), " vertices, and a place has one",
                             "\nGive points, or name the coordinates with ", "x"_option, " and ",
                             "y"_option, "."));
    }
    vertices.resize(1, {std::nan(""), std::nan("")});
    add_place(table, vertices[0][0], vertices[0][1]);
    table.features.emplace_back(OGR_F_Clone(feature), OGR_F_Destroy);
    return true;
  });
  return table;
}

}  // namespace

PlaceTable read_places(const std::string& file, const ReadOptions& given) {
  const ReadOptions options{.layer = given.layer,
                            .x = given.x,
                            .y = given.y,
                            .columns = given.columns,
                            .decimal = given.decimal};
  const InputFormat format = format_of_input(file);
  if (format == InputFormat::las) {
    throw InputError(file + " is a point cloud\nGive the places as a text table or a vector file.");
  }
  if (format == InputFormat::table && !options.layer.empty()) {
    throw UsageError(prose("layer"_option, " is for vector files, and ", file, " isn't one"));
  }
  PlaceTable table = format == InputFormat::table ? places_in_table(file, options)
                                                  : places_in_layer(file, options);
  if (table.report.skipped == table.x.size())
    throw InputError(prose(Location{file}, "no row has a location"));
  return table;
}

}  // namespace idwgrid
