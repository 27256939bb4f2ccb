// Points from a LAS or LAZ file.
#pragma once

#include <string>

#include "io/read/input.hpp"

namespace idwgrid::las {

/// In the file's order, for any number of threads.
[[nodiscard]] Input read_cloud(const std::string& file, const ReadOptions& options,
                               const ReadLimits& limits = {});

/// Such as "LAS points kept: class 2: 1693; left out: class 7: 4, withheld: 1".
[[nodiscard]] std::string describe(const ClassCounts& counts, const ReadOptions& options);

}  // namespace idwgrid::las
