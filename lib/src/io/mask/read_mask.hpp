// The mask that WriteOptions name, and what it is made from: the hull, polygons or pixels.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "idwgrid/io.hpp"
#include "io/gdal/output_rules.hpp"
#include "io/gdal/transformation.hpp"
#include "pipeline/mask/polygons.hpp"

class OGRFeature;

namespace idwgrid {

/// The rings of some features, which masks and zones are made of.
struct Rings : Polygons {
  /// A drawing shows a boundary so.
  std::vector<Ring> closed_lines;

  /// Arcs become short edges.
  void add(const OGRFeature& feature);
};

/// The outer rings of a mask's polygons, and their CRS.
struct MaskShells {
  std::vector<std::vector<Position>> rings;
  Crs crs;
};

/// Keeps the output off the mask's files.
void protect_mask(const WriteOptions& options, OutputRules& rules);

/// Throws for a mask that can't be opened.
void check_mask(const WriteOptions& options);

/// Nothing unless the mask is a vector file.
[[nodiscard]] std::optional<MaskShells> read_mask_shells(const WriteOptions& options);

/// Nothing where no mask is named. Throws InputError for one that can't be read or keeps no cell.
[[nodiscard]] std::optional<Mask> read_mask(const WriteOptions& options, const PointSet& points,
                                            const Grid& grid, WriteReport& report);

}  // namespace idwgrid
