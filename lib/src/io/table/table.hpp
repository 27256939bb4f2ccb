// Points from a text table.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "idwgrid/io.hpp"
#include "io/read/input.hpp"

namespace idwgrid::text {

/// Holds one block of the text at a time, and parses its stretches on several threads. Applies
/// `where` and `band_by`, and leaves the values as they are written. "-" is standard input.
[[nodiscard]] Input read_table(const std::filesystem::path& path, const ReadOptions& options,
                               const WantedExtras& wanted = {}, Spill* spill = nullptr);

/// The same for a table in memory, which messages call `name`.
[[nodiscard]] Input read_rows(std::string_view rows, const std::string& name,
                              const ReadOptions& options, const WantedExtras& wanted = {});

}  // namespace idwgrid::text
