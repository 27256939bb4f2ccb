// Keeps tests out of the user's cache folder.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "catch.hpp"

namespace idwgrid::test {

/// Points the cache at an empty folder while it lives.
class EmptyCache {
 public:
  EmptyCache() {
    if (const char* before = std::getenv(variable)) before_ = before;
    REQUIRE(mkdtemp(folder_.data()) != nullptr);
    setenv(variable, folder_.c_str(), 1);
  }
  ~EmptyCache() {
    setenv(variable, before_.c_str(), 1);
    if (before_.empty()) unsetenv(variable);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  [[nodiscard]] std::filesystem::path entries() const {
    return std::filesystem::path(folder_) / "idwgrid";
  }

 private:
  static constexpr const char* variable = "XDG_CACHE_HOME";
  std::string before_;
  std::string folder_ = (std::filesystem::temp_directory_path() / "idwgrid-XXXXXX").string();
};

}  // namespace idwgrid::test
