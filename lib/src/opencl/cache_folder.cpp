#include "opencl/cache_folder.hpp"

#include <fstream>
#include <random>

#include "base/message.hpp"
#include "base/system.hpp"

namespace idwgrid::opencl {

namespace fs = std::filesystem;

fs::path cache_file(std::string_view name) {
  const fs::path home = cache_home();
  return home.empty() ? home : home / "idwgrid" / name;
}

bool replace_file(const fs::path& path, std::string_view contents) {
  if (path.empty()) return false;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  const fs::path draft = fs::path(path) += message('.', std::random_device{}());
  std::ofstream file(draft, std::ios::binary);
  file << contents;
  file.close();
  if (file) fs::rename(draft, path, error);
  const bool is_stored = file && !error;
  fs::remove(draft, error);
  return is_stored;
}

}  // namespace idwgrid::opencl
