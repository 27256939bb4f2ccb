// Which of a layer's fields, or its geometry, give the coordinates and the values.
#include <algorithm>
#include <cmath>
#include <span>

#include "io/vector/features.hpp"

namespace idwgrid::ogr {
namespace {

enum class GeometryZ { none, all_zero, some };

GeometryZ heights_in(Features& layer) {
  GeometryZ heights = GeometryZ::none;
  const PartVisitor look = [&](std::span<const Vertex> part) {
    for (const Vertex& vertex : part) {
      if (std::isnan(vertex[2])) continue;
      heights = std::max(heights, vertex[2] == 0 ? GeometryZ::all_zero : GeometryZ::some);
    }
  };
  if (!layer.may_have_z) return heights;
  layer.for_each([&] {
    layer.visit_parts(look, false);
    return heights != GeometryZ::some;
  });
  return heights;
}

std::vector<text::Column> as_table(std::span<const WhereColumn> fields) {
  std::vector<text::Column> columns;
  for (const auto& [name, is_text] : fields) {
    columns.push_back({name, is_text ? 0U : 1U, is_text ? 1U : 0U});
  }
  return columns;
}

/// The numeric field that would be the value in a table with columns for x and y beside `fields`.
std::optional<std::size_t> obvious_value(std::span<const WhereColumn> fields,
                                         const ReadOptions& options) {
  std::vector<text::Column> columns = as_table(fields);
  columns.resize(fields.size() + 2, {"geometry", 1});
  const ReadOptions coordinates{.x = message("column:", fields.size() + 1),
                                .y = message("column:", fields.size() + 2),
                                .weight = options.weight,
                                .band_by = options.band_by};
  try {
    const std::size_t value = text::choose_columns(columns, coordinates, "").used[2];
    return fields[value].is_text ? std::nullopt : std::optional(value);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Schema choose_fields(Features& layer, const ReadOptions& options, ReadReport& report) {
  const std::string& file = layer.file;
  Schema schema{.columns = layer.fields};
  schema.z = schema.columns.size();
  const GeometryZ heights = heights_in(layer);
  if (heights != GeometryZ::none) {
    const bool is_taken = std::ranges::any_of(
        schema.columns, [](const WhereColumn& field) { return lower_case(field.name) == "z"; });
    schema.columns.push_back({is_taken ? "geometry_z" : "z"});
  }
  std::vector<std::string> names;
  for (const WhereColumn& column : schema.columns) names.push_back(column.name);
  const std::vector fields(names.data(), names.data() + schema.z);
  if (!options.band_by.empty()) schema.key = find_column(fields, options.band_by, file);
  if (!options.weight.empty()) {
    schema.weight = find_column(fields, options.weight, file);
    report.weight = names[*schema.weight];
  }
  const auto check_default = [&](std::size_t field) {
    std::vector<double> first;
    layer.for_each([&] {
      if (!std::isnan(layer.number(field))) first.push_back(layer.number(field));
      return first.size() < 500;
    });
    text::check_default_value(names[field], field, first, false, file);
  };
  // Many writers give flat points a z of 0, which is then no measurement.
  const std::span<const WhereColumn> likely(schema.columns.data(),
                                            schema.z + (heights == GeometryZ::some ? 1 : 0));

  if (layer.has_coordinate_fields(options)) {
    const std::vector<std::size_t> chosen =
        text::choose_columns(as_table(likely), options, file).used;
    schema.coordinates = {chosen[0], chosen[1]};
    schema.values.assign(chosen.begin() + 2, chosen.end());
    if (options.values.empty() && options.columns.empty() && chosen[2] < schema.z &&
        !schema.columns[chosen[2]].is_text)
      check_default(chosen[2]);
    report.x = names[chosen[0]];
    report.y = names[chosen[1]];
    return schema;
  }

  report.x = report.y = "geometry";
  if (!options.values.empty()) {
    schema.values =
        find_columns(names, options.values, file, {schema.z, schema.weight.value_or(schema.z)});
  } else if (heights == GeometryZ::some) {
    schema.values = {schema.z};
    if (schema.z > 0)
      report.notes.emplace_back("the value is the geometry's z; --value names a field");
  } else if (const auto value = obvious_value(likely, options)) {
    schema.values = {*value};
    check_default(*value);
  } else if (names.empty()) {
    throw InputError(
        prose(Location{file}, "its features have neither fields nor a z to take values from"));
  } else {
    refuse_columns(names, file, prose("no one field stands out as the value"),
                   prose("Choose with ", "value"_option));
  }
  return schema;
}

}  // namespace idwgrid::ogr
