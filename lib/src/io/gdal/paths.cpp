#include "io/gdal/paths.hpp"

#include <cpl_port.h>

#include <algorithm>
#include <filesystem>

namespace idwgrid {

bool has_extension(const std::string& file, std::initializer_list<const char*> extensions) {
  const std::string own = std::filesystem::path(file).extension().string();
  return std::ranges::any_of(extensions,
                             [&](const char* each) { return EQUAL(own.c_str(), each); });
}

}  // namespace idwgrid
