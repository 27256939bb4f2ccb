// The points of several files, joined in one CRS.
#pragma once

#include <ogr_api.h>

#include <string>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/io.hpp"
#include "io/gdal/crs.hpp"
#include "io/read/extras.hpp"

namespace idwgrid {

struct Survey {
  PointSet points;
  Crs crs;
  /// Its columns are the first file's.
  ReadReport report;
  /// Those of `report`, with their options marked.
  std::vector<Prose> warnings;
  bool has_las = false;
  /// The kind that the values were read as, where they are heights.
  Heights heights;
  Extras extras;
  /// As Input has it, for any of them.
  bool has_lines = false;
};

/// As read_points, for one file or more. `target`, where known, stands in for `options.to_crs`,
/// and points with no CRS are taken to be in it. A table without points is left out with a warning,
/// where other inputs have some.
[[nodiscard]] Survey read_survey(const std::vector<std::string>& files, const ReadOptions& options,
                                 const Crs& target = {}, const WantedExtras& wanted = {});

[[nodiscard]] Survey read_layer_survey(OGRLayerH layer, const ReadOptions& options);

}  // namespace idwgrid
