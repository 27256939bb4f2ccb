#include "opencl/cache.hpp"

#include <cmath>
#include <cstdint>
#include <fstream>
#include <random>

#include "base/message.hpp"
#include "base/system.hpp"

namespace idwgrid::opencl {
namespace {

namespace fs = std::filesystem;

fs::path program_file(const std::string& key) {
  return cache_file(std::to_string(std::hash<std::string>{}(key)) + ".bin");
}

/// A file's first line. Drivers crash on damaged binaries, so they must never see one.
std::string checksum(const std::string& key, const Binary& binary) {
  return std::to_string(std::hash<std::string>{}(key + std::string(binary.begin(), binary.end())));
}

}  // namespace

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

Binary load_cached_program(const std::string& key) {
  std::ifstream file(program_file(key), std::ios::binary);
  std::string expected;
  if (!std::getline(file, expected)) return {};
  Binary binary{std::istreambuf_iterator<char>(file), {}};
  return checksum(key, binary) == expected ? binary : Binary();
}

void store_cached_program(const std::string& key, const Binary& binary) {
  replace_file(program_file(key),
               checksum(key, binary) + '\n' + std::string(binary.begin(), binary.end()));
}

bool add_lost_time(const std::string& key, double seconds, double compiling) {
  const fs::path path = cache_file(std::to_string(std::hash<std::string>{}(key)) + ".lost");
  std::uint32_t milliseconds = 0;
  std::ifstream(path) >> milliseconds;
  seconds += milliseconds / 1e3;
  if (seconds < compiling) {
    replace_file(path, std::to_string(std::lround(seconds * 1e3)));
    return false;
  }
  std::error_code ignored;
  fs::remove(path, ignored);
  return true;
}

}  // namespace idwgrid::opencl
