// Points from a LAS or LAZ file.
#pragma once

#include <string>
#include <vector>

#include "io/read/input.hpp"

namespace idwgrid::las {

/// Whether the options leave it to a cloud that has ground to give only that: z is the one value,
/// and nothing else chooses among the points.
[[nodiscard]] bool may_mean_ground(const ReadOptions& options);

/// In the file's order, for any number of threads. Input::is_ground says that it chose the ground.
[[nodiscard]] Input read_cloud(const std::string& file, const ReadOptions& options,
                               const WantedExtras& wanted = {}, const ReadLimits& limits = {});

/// Whether any point has a class that says what it is, such as water or a building.
[[nodiscard]] bool is_classified(const ClassCounts& counts);

/// Where some inputs gave their ground, takes all the points from the clouds that have none. Throws
/// InputError for one that was never classified, since its ground would be lost. Then sets
/// Input::is_ground to whether the clouds together gave only ground, by default or by an option.
void keep_to_ground(std::vector<Input>& inputs, const std::vector<std::string>& files,
                    const ReadOptions& options);

/// Such as "LAS points kept: class 2: 1693; left out: class 7: 4, withheld: 1".
[[nodiscard]] std::string describe(const ClassCounts& counts, bool is_ground);

}  // namespace idwgrid::las
