// Which of a layer's fields, or its geometry, give the coordinates and the values.
#pragma once

#include <cpl_conv.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "idwgrid/io.hpp"
#include "io/read/input.hpp"
#include "io/read/where.hpp"
#include "io/vector/layer.hpp"

namespace idwgrid::ogr {

struct Schema {
  /// The fields, then the geometry's z where it has one.
  std::vector<WhereColumn> columns;
  /// The place after the fields.
  std::size_t z = 0;
  /// Unset where the geometry gives them.
  std::optional<std::array<std::size_t, 2>> coordinates;
  std::vector<std::size_t> values;
  /// The field to make bands by.
  std::optional<std::size_t> key;
  std::optional<std::size_t> weight;
};

/// Says in `input` where the coordinates come from. Throws InputError, which lists the fields.
[[nodiscard]] Schema schema_of(const Layer& layer, const ReadOptions& options, Input& input);

/// While it lives, this thread reads the text of Shapefiles and DXF files in `name`, unless that is
/// empty.
class TextEncoding {
 public:
  explicit TextEncoding(const std::string& name);

 private:
  std::optional<CPLConfigOptionSetter> shapefile_;
  std::optional<CPLConfigOptionSetter> dxf_;
};

/// Whether x and y come from fields, rather than from the geometry.
[[nodiscard]] bool has_coordinate_fields(const Layer& layer, const ReadOptions& options);

}  // namespace idwgrid::ogr
