// The names of files, as users and GDAL write them.
#pragma once

#include <initializer_list>
#include <string>

namespace idwgrid {

/// In any case. Each extension has its dot.
[[nodiscard]] bool has_extension(const std::string& file,
                                 std::initializer_list<const char*> extensions);

}  // namespace idwgrid
