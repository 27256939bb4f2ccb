// Carries rings into a grid's CRS, where their straight edges become curves.
#pragma once

#include <optional>
#include <vector>

#include "io/mask/outline.hpp"
#include "io/mask/sources.hpp"

namespace idwgrid {

/// Throws InputError for systems or vertices that can't be converted.
class RingProjector {
 public:
  RingProjector(const Crs& from, const MaskRequest& request);

  /// What of `ring` may reach the grid, true to about a thousandth of a cell.
  [[nodiscard]] std::vector<Ring> operator()(const Ring& ring) const;

 private:
  [[nodiscard]] Ring projected(const Ring& ring) const;

  const MaskRequest& request_;
  Transformation transformation_;
  /// The grid's surroundings, for rings in degrees. A projection may fail far from them.
  std::optional<Bounds> reach_;
};

}  // namespace idwgrid
