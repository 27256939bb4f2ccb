// Several of GDAL's drivers, such as GeoJSON's, take no notice of a write that fails.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace idwgrid {

/// Has `write` make the file and any sidecars in GDAL's memory, under the path that it is given,
/// and then copies them to `path` and beside it. A failure is an OutputError about `name`.
void write_through_memory(const std::filesystem::path& path, const std::string& name,
                          const std::function<void(const std::filesystem::path&)>& write);

/// For files too large for that: throws the same error where one beside `path` has reached the
/// limit on file size, or the disk takes no more.
void check_not_cut_short(const std::filesystem::path& path, const std::string& name);

}  // namespace idwgrid
