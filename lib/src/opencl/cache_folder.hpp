// The user's folder for compiled programs and tuning.
#pragma once

#include <filesystem>
#include <string_view>

namespace idwgrid::opencl {

/// Empty where the user has no cache folder.
[[nodiscard]] std::filesystem::path cache_file(std::string_view name);

/// Replaces the file in one step, as other runs may be reading or writing it. False on failure.
bool replace_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace idwgrid::opencl
