// Reprojecting never changes values, so what a CRS says of heights must be checked against them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/read/input.hpp"

namespace idwgrid {

/// Nothing unless both kinds are known and differ.
[[nodiscard]] std::optional<Prose> mixed_heights(const std::string& file, const Heights& own,
                                                 const std::string& other_file,
                                                 const Heights& other);

/// Throws InputError where the inputs declare different units for their z. Warns where they may
/// have them, and where their heights are of different kinds. Returns the first kind.
Heights compare_heights(std::vector<Input>& inputs, const std::vector<std::string>& files,
                        const ReadOptions& options);

/// `common`, with its vertical part only where that is true of the values. Says what it leaves out.
[[nodiscard]] Crs true_of_values(const Crs& common, const std::vector<Input>& inputs,
                                 const ReadOptions& options, std::vector<std::string>& notes,
                                 std::vector<Prose>& warnings);

}  // namespace idwgrid
