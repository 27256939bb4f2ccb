#include "io/gdal/staged_file.hpp"

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "base/system.hpp"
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

/// Gives a new file the permissions of an old one, if that exists, and its group and owner as far
/// as the system allows.
void copy_access(const fs::path& from, const fs::path& to) {
  std::error_code unsupported;
  if (!fs::exists(from, unsupported) || !fs::is_regular_file(to, unsupported)) return;
  fs::permissions(to, fs::status(from, unsupported).permissions() & fs::perms::all, unsupported);
  copy_owner(from, to);
}

}  // namespace

StagedFile::StagedFile(const fs::path& target, OutputRules rules)
    : given_(target), target_(behind_links(target)), rules_(std::move(rules)) {
  folder_ = hidden_name_beside(target_);
  if (std::error_code failure; !fs::create_directory(folder_, failure))
    refuse_unwritable(target, failure);
  std::error_code unsupported;
  fs::permissions(folder_, fs::perms::owner_all, unsupported);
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
    throw OutputError(prose(Location{target_.string()}, "the format gives its file another name",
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

void StagedFile::commit(const SideFiles& side_files) const {
  check();
  const auto stale = side_files ? side_files(target_) : std::vector<fs::path>();
  // A GIS that opened the link has left its statistics and overviews beside that.
  auto beside_link = side_files && given_ != target_ ? side_files(given_) : std::vector<fs::path>();
  std::erase_if(beside_link, [&](const fs::path& file) {
    std::error_code absent;
    const auto is_same = [&](const fs::path& other) { return fs::equivalent(file, other, absent); };
    return !fs::is_regular_file(fs::symlink_status(file, absent)) || is_of_other_shapefile(file) ||
           is_same(target_) || std::ranges::any_of(stale, is_same);
  });
  for (const fs::path& file : beside_link) rules_.refuse_input(file);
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
      (made.size() > 1 || !old_sidecars.empty() || fs::is_directory(target_, absent)) &&
      fs::exists(target_, absent)) {
    set_aside(target_);
  }
  for (const fs::path& file : old_sidecars) set_aside(file);
  if (std::error_code failure; !renames.empty() && !fs::create_directory(aside, failure)) {
    refuse_unwritable(target_, failure);
  }
  for (const fs::path& name : made) {
    const Rename move{name == target_.filename() ? path() : folder_ / name,
                      target_.parent_path() / name};
    std::error_code absent;
    copy_access(fs::exists(move.to, absent) ? move.to : target_, move.from);
    renames.push_back(move);
  }
  rename_all_or_none(renames, target_);
  for (std::error_code ignored; const fs::path& file : beside_link) fs::remove(file, ignored);
}

}  // namespace idwgrid
