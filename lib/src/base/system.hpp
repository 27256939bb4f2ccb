// What differs between operating systems. No other file of the library asks which one it is on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>

namespace idwgrid {

/// In UTF-8; empty where it isn't set.
[[nodiscard]] std::string environment_variable(const std::string& name);

/// Where the user's caches go: XDG_CACHE_HOME, or else the system's usual place. Empty for none.
[[nodiscard]] std::filesystem::path cache_home();

[[nodiscard]] long process_id();

/// Whether so much more memory could be reserved.
[[nodiscard]] bool has_address_space(std::size_t bytes);

/// Of any file that this process writes.
[[nodiscard]] std::uintmax_t largest_file_size();

/// Why no file can be made in the folder; no error where one can.
[[nodiscard]] std::error_code why_unwritable(const std::filesystem::path& folder);

/// A full disk, a quota or a limit on a file's size.
[[nodiscard]] bool is_lack_of_room(std::error_code cause);

/// Gives a file the group and the owner of another, as far as the system allows.
void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to);

/// The name under which standard input can be compared with a file; empty for none.
[[nodiscard]] std::string standard_input_name();

/// The file of a shared library, such as libcairo.so.2.
[[nodiscard]] std::string library_file(const std::string& name, int version);

}  // namespace idwgrid
