#include "opencl/cache_folder.hpp"

#include <cstdlib>
#include <fstream>
#include <random>

namespace idwgrid::opencl {

namespace fs = std::filesystem;

fs::path cache_file(std::string_view name) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != '\0') return fs::path(cache) / "idwgrid" / name;
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache" / "idwgrid" / name : fs::path();
}

bool replace_file(const fs::path& path, std::string_view contents) {
  if (path.empty()) return false;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  const fs::path draft = path.string() + "." + std::to_string(std::random_device{}());
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (file) fs::rename(draft, path, error);
  const bool is_stored = file && !error;
  fs::remove(draft, error);
  return is_stored;
}

}  // namespace idwgrid::opencl
