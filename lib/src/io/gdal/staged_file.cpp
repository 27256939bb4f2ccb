#include "io/gdal/staged_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <set>
#include <system_error>
#include <utility>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace fs = std::filesystem;
namespace {

struct Rename {
  fs::path from;
  fs::path to;
};

void rename_all_or_none(const std::vector<Rename>& renames, const fs::path& target) {
  for (std::size_t done = 0; done < renames.size(); ++done) {
    std::error_code failure;
    fs::rename(renames[done].from, renames[done].to, failure);
    if (!failure) continue;
    for (std::error_code ignored; done > 0; --done) {
      fs::rename(renames[done - 1].to, renames[done - 1].from, ignored);
    }
    refuse_unwritable(target, failure);
  }
}

}  // namespace

StagedFile::StagedFile(const fs::path& target, OutputRules rules)
    : target_(target), rules_(std::move(rules)) {
  std::string name = fs::absolute(target).replace_filename(".idwgrid-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) refuse_unwritable(target, {errno, std::generic_category()});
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

bool StagedFile::is_of_other_shapefile(const fs::path& file) const {
  std::error_code absent;
  return file.extension() == ".prj" && target_.extension() != ".shp" &&
         fs::exists(fs::path(file).replace_extension(".shp"), absent);
}

void StagedFile::check() const {
  if (std::error_code absent; !fs::exists(path(), absent)) {
    throw OutputError(prose(Location{target_}, "the format gives its file another name",
                            "\nUse the format's usual extension."));
  }
  for (const fs::path& name : names()) {
    const fs::path file = target_.parent_path() / name;
    if (is_of_other_shapefile(file)) {
      throw OutputError(message(target_.string(), " would share ", name.string(),
                                " with a shapefile\nChoose another name."));
    }
    rules_.check(file);
  }
}

void StagedFile::commit(const std::vector<fs::path>& stale) const {
  check();
  const std::vector<fs::path> made = names();
  std::set<fs::path> old_sidecars(stale.begin(), stale.end());
  for (const fs::path& name : made) old_sidecars.insert(target_.parent_path() / name);
  std::erase_if(old_sidecars, [&](const fs::path& file) {
    std::error_code absent;
    return file.filename() == target_.filename() || !fs::is_regular_file(file, absent) ||
           is_of_other_shapefile(file);
  });

  // A lone file is replaced in one step. Otherwise the old one goes first and the new one comes
  // last, so that not even a kill leaves either beside the other's sidecars.
  std::vector<Rename> renames;
  const fs::path aside = folder_ / ".earlier";
  const auto set_aside = [&](const fs::path& file) {
    rules_.refuse_input(file);
    renames.push_back({file, aside / file.filename()});
  };
  if (std::error_code absent;
      (made.size() > 1 || !old_sidecars.empty()) && fs::exists(target_, absent)) {
    set_aside(target_);
  }
  for (const fs::path& file : old_sidecars) set_aside(file);
  if (std::error_code failure; !renames.empty() && !fs::create_directory(aside, failure)) {
    refuse_unwritable(target_, failure);
  }
  for (const fs::path& name : made)
    renames.push_back({folder_ / name, target_.parent_path() / name});
  rename_all_or_none(renames, target_);
}

}  // namespace idwgrid
