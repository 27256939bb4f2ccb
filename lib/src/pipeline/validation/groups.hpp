// The points that cross-validation leaves out together, unless the user groups them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "idwgrid/validation.hpp"

namespace idwgrid {

struct Groups {
  /// As Partition takes them. Empty where each point is left out by itself.
  std::vector<double> numbers;
  /// What a group is: "location", "line" or "track".
  std::string kind;
};

/// As Folds::leave_out says, whatever the order of the points. Lines or tracks that would leave too
/// little to predict from, as a single profile does, aren't groups.
///
/// Each group costs a pass over all the points. So where they are too many for a caller that goes
/// through them `passes` times, several that lie apart get the same number.
[[nodiscard]] Groups natural_groups(const Interpolator& surface, const Folds& folds,
                                    std::size_t passes = 1);

}  // namespace idwgrid
