// Tells the kinds of input apart, and hands each to its reader.
#pragma once

#include <string>

#include "io/read/input.hpp"

namespace idwgrid {

enum class InputFormat { table, vector, las };

/// By the file's first bytes and its name. A pipe, or a file that can't be read, is a table.
[[nodiscard]] InputFormat format_of_input(const std::string& file);

[[nodiscard]] Input read_input(const std::string& file, InputFormat format,
                               const ReadOptions& options, const WantedExtras& wanted,
                               const ReadLimits& limits);

}  // namespace idwgrid
