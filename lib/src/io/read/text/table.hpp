// Points from a text table.
#pragma once

#include <filesystem>

#include "idwgrid/io.hpp"

namespace idwgrid::text {

/// Holds one block of the text at a time, and parses its stretches on several threads. Applies
/// `where` and `band_by`, and leaves the values as they are written. "-" is standard input.
[[nodiscard]] PointSet read_table(const std::filesystem::path& path, const ReadOptions& options,
                                  ReadReport& report);

}  // namespace idwgrid::text
