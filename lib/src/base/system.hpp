// What differs between operating systems. No other file of the library asks which one it is on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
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

/// Why a new file can't take the place of this one, or why it can't be moved. Windows forbids both
/// while a program has it open, which gives device_or_resource_busy.
[[nodiscard]] std::error_code why_irreplaceable(const std::filesystem::path& file);

/// Use it for std::filesystem::absolute, which under MinGW takes \\server\share for a local folder.
[[nodiscard]] std::filesystem::path full_path(const std::filesystem::path& path);

/// For comparing names, whether or not their files exist. It is the same through links and mapped
/// drives, and on Windows in any case. Empty where it can't be found.
[[nodiscard]] std::filesystem::path real_name(const std::filesystem::path& path);

/// Opens a new file, without a buffer, that vanishes when it is closed or the program is killed.
void open_vanishing(std::fstream& file, const std::filesystem::path& path);

/// Removes a folder of our own with all that it holds, even files that a library has left open.
void remove_own_folder(const std::filesystem::path& folder);

/// A full disk, a quota or a limit on a file's size.
[[nodiscard]] bool is_lack_of_room(std::error_code cause);

/// Gives a file the group and the owner of another, or on Windows its list of who may use it, as
/// far as the system allows.
void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to);

/// The name under which standard input can be compared with a file; empty for none.
[[nodiscard]] std::string standard_input_name();

/// False where Windows has no OpenCL.dll in its own folder. No OpenCL function may then be called.
[[nodiscard]] bool load_opencl();

/// The file of a shared library, such as libcairo.so.2.
[[nodiscard]] std::string library_file(const std::string& name, int version);

}  // namespace idwgrid
