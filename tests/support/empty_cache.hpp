// Keeps tests out of the user's cache folder.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>

#include "base/system.hpp"
#include "catch.hpp"

namespace idwgrid::test {

/// Points the cache at an empty folder while it lives. Its name is in no single code page.
class EmptyCache {
 public:
  EmptyCache() {
    folder_ += std::to_string(std::random_device{}());
    REQUIRE(std::filesystem::create_directory(folder_));
    set_cache(folder_);
  }
  ~EmptyCache() {
    set_cache(before_);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  [[nodiscard]] std::filesystem::path entries() const { return folder_ / "idwgrid"; }

  static void set_cache(const std::filesystem::path& folder) {
#ifdef _WIN32
    _wputenv_s(L"XDG_CACHE_HOME", folder.c_str());
#else
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
#endif
  }

 private:
  std::filesystem::path before_ = cache_home();
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / u8"idwgrid-Höhe-高さ-";
};

}  // namespace idwgrid::test
