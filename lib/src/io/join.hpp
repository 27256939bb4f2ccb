// Makes one set of points, and one report, of those of several files.
#pragma once

#include <string>
#include <vector>

#include "io/input.hpp"

namespace idwgrid {

/// Takes the points out of `inputs`. Lone bands are one band whatever their names. Several are
/// matched by name, and only `may_differ` lets an input lack some. Throws InputError.
[[nodiscard]] PointSet join_points(std::vector<Input>& inputs,
                                   const std::vector<std::string>& files, bool may_differ);

[[nodiscard]] ReadReport join_reports(const std::vector<Input>& inputs,
                                      const std::vector<std::string>& files);

}  // namespace idwgrid
