#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace idwgrid::test {

/// A new temporary folder, removed with its contents by the destructor.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }

  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view text) const;

  /// Sorted, hidden ones included.
  [[nodiscard]] std::vector<std::string> names() const;

  /// The contents under each name; none for a folder.
  [[nodiscard]] std::map<std::string, std::string> snapshot() const;

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string contents(const std::filesystem::path& file);

/// The path of a made-up file in tests/inputs.
[[nodiscard]] std::string test_input(const std::string& name);

}  // namespace idwgrid::test
