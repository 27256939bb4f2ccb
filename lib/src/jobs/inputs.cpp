// The files that a job reads.
#include <filesystem>
#include <set>

#include "io/mask/read_mask.hpp"
#include "io/read/text/line_blocks.hpp"
#include "io/read/text/records.hpp"
#include "jobs/run.hpp"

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

}  // namespace

InputFiles::InputFiles(const std::vector<std::string>& given) {
  if (given.empty()) throw UsageError("no input was given");
  for (const std::string& word : given) {
    if (std::error_code absent; !word.starts_with('@') || fs::exists(word, absent)) {
      paths.push_back(word);
      continue;
    }
    const std::vector<std::string> listed = listed_in(lists.emplace_back(word.substr(1)));
    paths.insert(paths.end(), listed.begin(), listed.end());
  }
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    std::error_code absent;
    const fs::path real = fs::canonical(path, absent);
    if (seen.insert(absent ? fs::path(path) : real).second) continue;
    throw UsageError(path + " is given twice, so its points would count double\nName it once.");
  }
}

OutputRules InputFiles::output_rules(const Settings& settings, const Options& options) const {
  OutputRules rules{settings.write.overwrite, lists};
  for (const std::string& path : paths) rules.protect_points(path);
  for (const FixedFile& fixed : settings.fixed) rules.protect_points(fixed.file);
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
