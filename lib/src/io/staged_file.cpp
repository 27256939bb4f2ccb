#include "io/staged_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <vector>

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

void StagedFile::commit() const {
  std::vector<fs::path> names;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    if (entry.path() != path()) names.push_back(entry.path().filename());
  }
  // The target comes last, so that whoever sees it finds its sidecars too.
  names.push_back(target_.filename());
  for (const fs::path& name : names) check_target(target_.parent_path() / name, overwrite_);

  std::error_code failure;
  if (fs::exists(target_, failure)) {
    // A GIS would show the old raster's statistics and overviews as the new one's.
    for (const char* stale : {".aux.xml", ".ovr"}) fs::remove(target_.string() + stale, failure);
  }
  for (const fs::path& name : names) {
    fs::rename(folder_ / name, target_.parent_path() / name, failure);
    if (failure) fail(target_, failure);
  }
}

}  // namespace idwgrid
