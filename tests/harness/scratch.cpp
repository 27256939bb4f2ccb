#include "harness/scratch.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace idwgrid::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "idwgrid-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("can't make " + name);
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view text) const {
  std::ofstream file(path_ / name, std::ios::binary);
  if (!(file << text << std::flush)) throw std::runtime_error("can't write " + name);
  return *this / name;
}

std::vector<std::string> Scratch::names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::map<std::string, std::string> Scratch::snapshot() const {
  std::map<std::string, std::string> files;
  for (const std::string& name : names()) {
    files[name] = std::filesystem::is_regular_file(path_ / name) ? contents(path_ / name) : "";
  }
  return files;
}

std::string contents(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

std::string test_input(const std::string& name) {
  return IDWGRID_TEST_INPUTS "/" + name;
}

}  // namespace idwgrid::test
