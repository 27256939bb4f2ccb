#include "opencl/program_cache.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <string_view>

namespace idwgrid::opencl {
namespace {

namespace fs = std::filesystem;

/// Empty where the user has no cache folder.
fs::path cache_file(const std::string& key) {
  const std::string name = std::to_string(std::hash<std::string>{}(key)) + ".bin";
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != '\0') return fs::path(cache) / "idwgrid" / name;
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".cache" / "idwgrid" / name : fs::path();
}

/// A file's first line. Drivers crash on damaged binaries, so they must never see one.
std::string checksum(const std::string& key, const Binary& binary) {
  return std::to_string(std::hash<std::string>{}(key + std::string(binary.begin(), binary.end())));
}

}  // namespace

Binary load_cached_program(const std::string& key) {
  std::ifstream file(cache_file(key), std::ios::binary);
  std::string expected;
  if (!std::getline(file, expected)) return {};
  Binary binary{std::istreambuf_iterator<char>(file), {}};
  return checksum(key, binary) == expected ? binary : Binary();
}

void store_cached_program(const std::string& key, const Binary& binary) {
  const fs::path path = cache_file(key);
  if (path.empty()) return;
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  // Other runs may be reading or writing the same entry.
  const fs::path draft = path.string() + "." + std::to_string(std::random_device{}());
  std::ofstream file(draft, std::ios::binary);
  file << checksum(key, binary) << '\n' << std::string(binary.begin(), binary.end());
  file.close();
  if (file) fs::rename(draft, path, ignored);
  fs::remove(draft, ignored);
}

}  // namespace idwgrid::opencl
