// The operations that PROJ knows between two systems. GDAL would choose among them for each point,
// fall back on a guess in silence, and not say what it chose.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/gdal/crs.hpp"

namespace idwgrid {

struct CrsOperation {
  /// Of its steps between datums, such as "OSGB36 to WGS 84 (6)". Empty where it has none.
  std::string name;
  /// A PROJ string, for coordinates in the systems' own order of axes.
  std::string pipeline;
  /// In metres; negative where it is unknown.
  double accuracy = -1;
  /// It leaves out a shift between the datums, because none is known.
  bool is_ballpark = false;
  /// The files of the grids that it needs, and of those among them that PROJ can't get.
  std::vector<std::string> grids;
  std::vector<std::string> missing_grids;
};

enum class MissingGrids { discard, include };

/// Best first: those meant for most of `degrees`, and among them the most accurate. The west of
/// that area exceeds its east across 180 degrees. Heights play no part.
[[nodiscard]] std::vector<CrsOperation> operations_between(const Crs& from, const Crs& to,
                                                           const std::optional<Bounds>& degrees,
                                                           MissingGrids missing);

}  // namespace idwgrid
