#include "io/staged_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const fs::path& target, const std::error_code& cause) {
  throw OutputError(message(target.string(), ": can't be written: ", cause.message(),
                            "\nChoose a folder that exists and that you may write to."));
}

fs::path folder_of(const fs::path& target) {
  return fs::absolute(target).parent_path();
}

/// A raster's .prj has the same name as that of a shapefile beside it.
bool is_of_shapefile(const fs::path& file) {
  std::error_code absent;
  return file.extension() == ".prj" && fs::exists(fs::path(file).replace_extension(".shp"), absent);
}

}  // namespace

void check_target(const fs::path& target, bool overwrite) {
  if (access(folder_of(target).c_str(), W_OK) != 0) fail(target, {errno, std::generic_category()});
  std::error_code absent;
  const fs::file_status status = fs::status(target, absent);
  if (!fs::exists(status)) return;
  if (!fs::is_regular_file(status)) {
    throw OutputError(message(target.string(), " exists and is not a file\nChoose another name."));
  }
  if (!overwrite) {
    throw OutputError(
        message(target.string(), " already exists\nChoose another name, or pass --overwrite."));
  }
}

StagedFile::StagedFile(const fs::path& target, bool overwrite)
    : target_(target), overwrite_(overwrite) {
  std::string name = (folder_of(target) / ".idwgrid-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail(target, {errno, std::generic_category()});
  folder_ = name;
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::vector<fs::path> StagedFile::names() const {
  std::vector<fs::path> names;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path() != path()) names.push_back(entry.path().filename());
  }
  names.push_back(target_.filename());
  return names;
}

void StagedFile::check() const {
  if (std::error_code absent; !fs::exists(path(), absent)) {
    throw OutputError(message(target_.string(), ": the format gives its file another name",
                              "\nUse the format's usual extension."));
  }
  for (const fs::path& name : names()) {
    const fs::path file = target_.parent_path() / name;
    if (is_of_shapefile(file)) {
      throw OutputError(message(target_.string(), " would share ", name.string(),
                                " with a shapefile\nChoose another name."));
    }
    check_target(file, overwrite_);
  }
}

void StagedFile::commit(const std::vector<fs::path>& stale) const {
  check();
  std::error_code failure;
  for (const fs::path& file : stale) {
    if (is_of_shapefile(file) || fs::exists(folder_ / file.filename(), failure)) continue;
    fs::remove(file, failure);
    if (failure) fail(file, failure);
  }
  for (const fs::path& name : names()) {
    fs::rename(folder_ / name, target_.parent_path() / name, failure);
    if (failure) fail(target_, failure);
  }
}

}  // namespace idwgrid
