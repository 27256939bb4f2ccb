#include "opencl/program_cache.hpp"

#include <cmath>
#include <cstdint>
#include <fstream>

#include "opencl/cache_folder.hpp"

namespace idwgrid::opencl {
namespace {

std::filesystem::path program_file(const std::string& key) {
  return cache_file(std::to_string(std::hash<std::string>{}(key)) + ".bin");
}

/// A file's first line. Drivers crash on damaged binaries, so they must never see one.
std::string checksum(const std::string& key, const Binary& binary) {
  return std::to_string(std::hash<std::string>{}(key + std::string(binary.begin(), binary.end())));
}

}  // namespace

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
  const std::filesystem::path path =
      cache_file(std::to_string(std::hash<std::string>{}(key)) + ".lost");
  std::uint32_t milliseconds = 0;
  std::ifstream(path) >> milliseconds;
  seconds += milliseconds / 1e3;
  if (seconds < compiling) {
    replace_file(path, std::to_string(std::lround(seconds * 1e3)));
    return false;
  }
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
  return true;
}

}  // namespace idwgrid::opencl
