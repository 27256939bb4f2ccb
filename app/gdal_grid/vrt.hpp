// What a VRT says of a layer whose points are the columns of a text table. GDAL reads such a table
// slowly, and takes an empty cell or a word for 0.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "gdal_grid/source.hpp"

namespace idwgrid::app::gdal_grid {

struct VrtTable {
  std::string file;
  /// The columns as GDAL names them: field_1 and so on where there is no header. `z` may be empty.
  std::string x;
  std::string y;
  std::string z;
  /// The column behind each field that the layer declares, by the field's name in lower case. With
  /// none declared, the layer's fields are the table's columns.
  std::map<std::string, std::string> fields;
};

/// Nothing unless `source` is a VRT, and that layer of it has every row of one table, unchanged.
[[nodiscard]] std::optional<VrtTable> table_behind(const Source& source, OGRLayerH layer);

}  // namespace idwgrid::app::gdal_grid
