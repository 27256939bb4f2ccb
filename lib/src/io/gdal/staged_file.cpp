#include "io/gdal/staged_file.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>
#include <system_error>
#include <utility>

#include "base/system.hpp"
#include "idwgrid/errors.hpp"
#include "io/gdal/container.hpp"
#include "io/gdal/paths.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace fs = std::filesystem;
namespace {

struct Rename {
  fs::path from;
  fs::path to;
};

void rename_all_or_none(const std::vector<Rename>& renames, const fs::path& target) {
  for (const Rename& rename : renames) {
    refuse_irreplaceable(rename.from);
    refuse_irreplaceable(rename.to);
  }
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

bool has_same_bytes(const fs::path& one, const fs::path& other) {
  std::ifstream first(one, std::ios::binary);
  std::ifstream second(other, std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  std::error_code absent;
  return fs::is_regular_file(one, absent) && fs::is_regular_file(other, absent) && first &&
         second && std::equal(Bytes(first), Bytes(), Bytes(second), Bytes());
}

/// The dataset other than `target` that reads `side_file`, as site.shp reads site.prj, or nothing.
fs::path other_reader_of(const fs::path& side_file, const fs::path& target) {
  std::vector<std::string> readers;
  if (has_extension(side_file.string(), {".prj"}))
    readers = {".shp", ".SHP", ".asc", ".ASC", ".bil", ".bip", ".bsq", ".flt", ".sdat"};
  if (has_extension(side_file.string(), {".dbf", ".shx", ".cpg"})) readers = {".shp", ".SHP"};
  if (has_extension(side_file.string(), {".hdr"}))
    readers = {".bil", ".bip", ".bsq", ".flt", ".dat", ".raw", ".bin"};
  for (const std::string& extension : readers) {
    fs::path reader = fs::path(side_file).replace_extension(extension);
    std::error_code absent;
    if (fs::exists(reader, absent) && !fs::equivalent(reader, target, absent)) return reader;
  }
  return {};
}

}  // namespace

StagedFile::StagedFile(const fs::path& target, OutputRules rules, OutputContent content)
    : given_(without_slash(target)),
      target_(behind_links(target)),
      rules_(std::move(rules)),
      content_(std::move(content)) {
  folder_ = hidden_name_beside(target_);
  if (std::error_code failure; !fs::create_directory(folder_, failure))
    refuse_unwritable(target, failure);
  std::error_code unsupported;
  fs::permissions(folder_, fs::perms::owner_all, unsupported);
}

StagedFile::~StagedFile() {
  remove_own_folder(folder_);
}

std::vector<fs::path> StagedFile::names() const {
  std::vector<fs::path> names;
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const fs::path name = entry.path().filename();
    if (entry.path() != path() && !has_same_bytes(entry.path(), target_.parent_path() / name))
      names.push_back(name);
  }
  names.push_back(target_.filename());
  return names;
}

void StagedFile::set_variables(std::vector<std::string> names) {
  content_.variables = std::move(names);
  rules_.check(target_, content_);
}

void StagedFile::check_side_files(const SideFiles& side_files) const {
  std::error_code absent;
  std::vector<fs::path> changed = side_files ? side_files(target_) : std::vector<fs::path>();
  std::erase_if(
      changed, [&](const fs::path& file) { return fs::exists(folder_ / file.filename(), absent); });
  for (const fs::path& name : names()) changed.push_back(target_.parent_path() / name);
  for (const fs::path& file : changed) {
    if (!fs::exists(file, absent)) continue;
    rules_.refuse_input(file);
    const fs::path reader = other_reader_of(file, target_);
    if (!reader.empty()) {
      throw OutputError(message(target_.string(), " would share ", file.filename().string(),
                                reader.extension() == ".shp" ? " with the shapefile " : " with ",
                                reader.filename().string(), "\nChoose another name."));
    }
    // A name such as site.asc.ovr can only belong to an output of this name, unlike site.prj.
    if (fs::exists(target_, absent) ||
        (target_.has_extension() &&
         file.filename().string().starts_with(target_.filename().string() + '.')))
      continue;
    throw OutputError(message(file.string(), " already exists, and would be taken for a part of ",
                              target_.filename().string(),
                              "\nChoose another name for the output, or move that file away."));
  }
}

Placement StagedFile::check(const SideFiles& side_files) const {
  if (std::error_code absent; !fs::exists(path(), absent)) {
    throw OutputError(prose(Location{target_.string()}, "the format gives its file another name",
                            "\nUse the format's usual extension."));
  }
  const Placement placement = rules_.check(target_, content_);
  if (placement == Placement::whole_file) check_side_files(side_files);
  return placement;
}

Placement StagedFile::commit(const SideFiles& side_files) const {
  const Placement placement = check(side_files);
  if (placement == Placement::whole_file) {
    move_into_place(side_files);
  } else {
    copy_into_database(path(), target_, content_.layer, placement == Placement::same_layer);
  }
  return placement;
}

void StagedFile::move_into_place(const SideFiles& side_files) const {
  const auto stale = side_files ? side_files(target_) : std::vector<fs::path>();
  // A GIS that opened the link has left its statistics and overviews beside that.
  auto beside_link = side_files && given_ != target_ ? side_files(given_) : std::vector<fs::path>();
  std::erase_if(beside_link, [&](const fs::path& file) {
    std::error_code absent;
    const auto is_same = [&](const fs::path& other) { return fs::equivalent(file, other, absent); };
    return !fs::is_regular_file(fs::symlink_status(file, absent)) ||
           !other_reader_of(file, given_).empty() || is_same(target_) ||
           std::ranges::any_of(stale, is_same);
  });
  for (const fs::path& file : beside_link) rules_.refuse_input(file);
  const std::vector<fs::path> made = names();
  std::set<fs::path> old_sidecars(stale.begin(), stale.end());
  for (const fs::path& name : made) old_sidecars.insert(target_.parent_path() / name);
  std::erase_if(old_sidecars, [&](const fs::path& file) {
    std::error_code absent;
    return file.filename() == target_.filename() || !fs::is_regular_file(file, absent) ||
           has_same_bytes(file, folder_ / file.filename());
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
