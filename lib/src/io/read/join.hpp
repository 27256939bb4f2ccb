// Makes one set of points, and one report, of those of several files.
#pragma once

#include <string>
#include <vector>

#include "io/read/input.hpp"

namespace idwgrid {

/// Takes the points out of `inputs`. Where each has one band, it is the same band whatever its
/// names. Otherwise bands are matched by name, and InputError is thrown unless they all match.
[[nodiscard]] PointSet join_points(std::vector<Input>& inputs,
                                   const std::vector<std::string>& files);

/// The same for bands from bands_by, which may differ. As there, a location appears once, and again
/// only for a second reading in one band, or under another weight.
[[nodiscard]] PointSet join_keyed_points(std::vector<Input>& inputs);

/// Each starts with its file's name, where there are several.
[[nodiscard]] std::vector<Prose> join_warnings(const std::vector<Input>& inputs,
                                               const std::vector<std::string>& files);

/// Without the warnings.
[[nodiscard]] ReadReport join_reports(const std::vector<Input>& inputs,
                                      const std::vector<std::string>& files);

}  // namespace idwgrid
