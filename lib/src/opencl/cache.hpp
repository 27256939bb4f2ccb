// The user's cache folder, which holds compiled programs, tuning and the speeds of devices. It only
// saves time: a program's file that is missing, damaged or can't be written costs one compilation.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace idwgrid::opencl {

/// Empty where the user has no cache folder.
[[nodiscard]] std::filesystem::path cache_file(std::string_view name);

/// Replaces the file in one step, as other runs may be reading or writing it. False on failure.
bool replace_file(const std::filesystem::path& path, std::string_view contents);

using Binary = std::vector<unsigned char>;

/// `key` holds everything that the binary depends on. Empty where there is none.
[[nodiscard]] Binary load_cached_program(const std::string& key);

void store_cached_program(const std::string& key, const Binary& binary);

/// Adds to the seconds that runs have lost by not compiling for `key`, and says whether they now
/// come to `compiling`, in which case the count starts again.
[[nodiscard]] bool add_lost_time(const std::string& key, double seconds, double compiling);

}  // namespace idwgrid::opencl
