// Some formats record the path that they were written to, which here is a temporary one.
#pragma once

#include <filesystem>
#include <string>

namespace idwgrid {

/// Cuts that record down to the file's name. `path` is closed, and its folder holds nothing but its
/// own files. False where they can't be rewritten.
[[nodiscard]] bool drop_recorded_folder(const std::filesystem::path& path,
                                        const std::string& format);

}  // namespace idwgrid
