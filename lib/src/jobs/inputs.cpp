#include "jobs/inputs.hpp"

#include <cpl_json.h>

#include <algorithm>
#include <filesystem>

#include "base/system.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/paths.hpp"
#include "io/mask/read_mask.hpp"
#include "io/read/formats.hpp"
#include "io/read/raster_points.hpp"
#include "io/read/text_table.hpp"
#include "io/table/records.hpp"

namespace idwgrid {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> lines_of_list(const std::string& list) {
  if (std::error_code absent; !fs::exists(list, absent)) {
    throw InputError("the list of inputs " + list + " can't be read");
  }
  const std::string all = text::whole_text(list);
  std::vector<std::string> lines;
  for (std::size_t start = 0; start < all.size(); start = text::next_line(all, start)) {
    lines.push_back(all.substr(start, all.find_first_of("\r\n", start) - start));
  }
  return lines;
}

/// A name a line. One that isn't found from the working folder is looked for beside the list.
std::vector<std::string> listed_in(const std::string& list) {
  std::vector<std::string> paths;
  for (std::string& line : lines_of_list(list)) {
    line.erase(line.find_last_not_of(" \t") + 1).erase(0, line.find_first_not_of(" \t"));
    if (line.empty() || line[0] == '#') continue;
    if (line.size() > 2 && line[0] == '"' && line.back() == '"') {
      line = line.substr(1, line.size() - 2);
    }
    const fs::path beside = fs::path(list).parent_path() / line;
    std::error_code absent;
    paths.push_back(!fs::exists(line, absent) && fs::exists(beside, absent) ? beside.string()
                                                                            : line);
  }
  if (paths.empty()) throw InputError(list + " lists no inputs\nGive a file's name on each line.");
  return paths;
}

/// A virtual point cloud is a STAC collection, with an item for each file.
std::vector<std::string> clouds_in(const std::string& index) {
  const GdalMessages unheard;
  CPLJSONDocument document;
  std::vector<std::string> paths;
  if (!document.Load(index))
    throw InputError(prose(FileName{index}, " can't be read as a virtual point cloud"));
  for (const CPLJSONObject& item : document.GetRoot().GetArray("features")) {
    // Other assets are overviews, which repeat points of the files.
    const std::vector<CPLJSONObject> assets = item.GetObj("assets").GetChildren();
    const std::string link =
        item.GetString("assets/data/href", assets.size() == 1 ? assets[0].GetString("href") : "");
    const fs::path path = fs::path(index).parent_path() / fs::path(link).lexically_normal();
    if (std::error_code absent; !fs::is_regular_file(path, absent)) {
      throw InputError(prose(FileName{index}, " lists ", shown(link),
                             ", which is no file on this computer\nPut its LAS or LAZ files in a "
                             "folder, and give that folder."));
    }
    paths.push_back(path.string());
  }
  if (paths.empty()) throw InputError(prose(FileName{index}, " lists no point clouds"));
  return paths;
}

/// In the order of their names, without hidden ones.
std::vector<std::string> files_in(const std::string& folder,
                                  std::initializer_list<const char*> extensions) {
  std::vector<std::string> files;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    if (has_extension(entry.path().string(), extensions) && !entry.is_directory(failure) &&
        !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path().string());
  }
  std::ranges::sort(files);
  return files;
}

/// Its clouds; or else itself, where GDAL reads it as one; or else its tables.
std::vector<std::string> inputs_in(const std::string& folder) {
  std::vector<std::string> files = files_in(folder, {".las", ".laz"});
  std::set<fs::path> stems;
  for (const std::string& file : files) {
    fs::path stem = fs::path(file).stem();
    if (has_extension(stem.string(), {".copc"})) stem = stem.stem();
    if (stems.insert(stem).second) continue;
    throw InputError(prose(FileName{folder}, " holds ", stem.string(),
                           " in two formats, so its points would count double\nMove one away, or "
                           "name the files, such as ",
                           (fs::path(folder) / "*.laz").string(), "."));
  }
  if (!files.empty()) return files;
  if (format_of_input(folder) == InputFormat::vector) return {folder};
  files = files_in(folder, {".csv", ".xyz", ".tsv", ".pts"});
  if (files.empty()) {
    throw InputError(prose(FileName{folder},
                           " is a folder with no .las, .laz, .csv, .xyz, .tsv or "
                           ".pts file\nName the files of points, such as ",
                           (fs::path(folder) / "*.txt").string(), "."));
  }
  return files;
}

}  // namespace

InputFiles::InputFiles(const std::vector<std::string>& given, const Options& options) {
  if (given.empty()) throw UsageError("no input was given");
  std::vector<std::string> named;
  for (const std::string& word : given) {
    if (std::error_code absent; !word.starts_with('@') || fs::exists(word, absent)) {
      named.push_back(word);
      continue;
    }
    const std::vector<std::string> listed = listed_in(lists.emplace_back(word.substr(1)));
    named.insert(named.end(), listed.begin(), listed.end());
  }
  for (const std::string& name : named) {
    if (has_extension(name, {".vpc"})) {
      for (const std::string& file : clouds_in(lists.emplace_back(name)))
        from_folders.insert(paths.emplace_back(file));
      continue;
    }
    if (std::error_code absent; !fs::is_directory(name, absent) || options.contains("layer")) {
      paths.push_back(name);
      continue;
    }
    for (const std::string& file : inputs_in(name)) from_folders.insert(paths.emplace_back(file));
  }
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    std::error_code absent;
    const fs::path real = fs::exists(path, absent) ? real_name(path) : fs::path();
    if (seen.insert(real.empty() ? fs::path(path) : real).second) continue;
    throw UsageError(path + " is given twice, so its points would count double\nName it once.");
  }
}

OutputRules InputFiles::output_rules(const Settings& settings, const Options& options) const {
  OutputRules rules{settings.write.overwrite, lists};
  for (const std::string& path : paths) {
    const bool is_raster = format_of_input(path) != InputFormat::las &&
                           !raster_kind(path, first_bytes(input_path(path).path)).empty();
    is_raster ? rules.protect_layer_or_raster(path) : rules.protect_points(path);
  }
  for (const FixedFile& fixed : settings.fixed) rules.protect_points(fixed.file);
  for (const FlatFile& flat : settings.flatten) rules.protect_points(flat.file);
  for (const std::string& file :
       {settings.at, settings.against, settings.barriers, settings.breaklines}) {
    if (!file.empty()) rules.protect_points(file);
  }
  for (const char* option : {"crs", "to-crs", "at-crs"}) {
    if (const auto file = words_of(options, option)) rules.inputs.push_back(*file);
  }
  if (!settings.like.empty()) rules.protect_layer_or_raster(settings.like);
  protect_mask(settings.write, rules);
  return rules;
}

}  // namespace idwgrid
