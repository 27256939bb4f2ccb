#include "inputs.hpp"

#include <filesystem>
#include <set>

#include "io/read/text/line_blocks.hpp"
#include "io/read/text/records.hpp"
#include "io/read/vector/shapes.hpp"
#include "messages.hpp"
#include "model/checks.hpp"
#include "options/groups.hpp"

namespace idwgrid::app {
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

std::string value_names(const PointSet& points) {
  constexpr std::size_t max_listed = 6;
  if (points.bands.size() > max_listed) {
    return message(points.bands.front().name, " to ", points.bands.back().name, " (",
                   points.bands.size(), " bands)");
  }
  std::string names;
  for (const Band& band : points.bands) names += (names.empty() ? "" : ", ") + band.name;
  return names;
}

std::vector<Line> barriers_in(const std::string& file, Survey& survey) {
  const ogr::Shapes shapes = ogr::read_shapes(file, survey.crs);
  std::vector<Line> lines = ogr::lines_in(shapes);
  if (const std::size_t points = shapes.ends.size() - lines.size(); points > 0) {
    survey.report.notes.push_back(
        message(file, ": ", counted(points, "point"), " left out, since barriers are lines"));
  }
  return lines;
}

}  // namespace

InputFiles::InputFiles(const Arguments& arguments) : options_(read_options(arguments)) {
  for (const std::string& word : arguments.inputs()) {
    if (std::error_code absent; !word.starts_with('@') || fs::exists(word, absent)) {
      paths_.push_back(word);
      continue;
    }
    const std::vector<std::string> listed = listed_in(lists_.emplace_back(word.substr(1)));
    paths_.insert(paths_.end(), listed.begin(), listed.end());
  }
  std::set<fs::path> seen;
  for (const std::string& path : paths_) {
    std::error_code absent;
    const fs::path real = fs::canonical(path, absent);
    if (seen.insert(absent ? fs::path(path) : real).second) continue;
    throw UsageError(path + " is given twice, so its points would count double\nName it once.");
  }
}

OutputRules InputFiles::output_rules(const Arguments& arguments) const {
  OutputRules rules{arguments.has("overwrite"), lists_};
  for (const std::string& path : paths_) rules.protect_points(path);
  for (const char* option : {"at", "against", "barriers"}) {
    if (const auto file = arguments.text(option)) rules.protect_points(*file);
  }
  for (const char* option : {"crs", "to-crs", "at-crs"}) {
    if (const auto file = arguments.text(option)) rules.inputs.push_back(*file);
  }
  if (const auto raster = arguments.text("like")) rules.protect_layer_or_raster(*raster);
  return rules;
}

Survey InputFiles::read(unsigned threads, const Crs& target) const {
  ReadOptions options = options_;
  options.threads = threads;
  Survey survey = read_survey(paths_, options, target);
  warn(survey.report.warnings);
  return survey;
}

std::string InputFiles::describe(const Survey& survey, const PointSet& points) const {
  const ReadReport& read = survey.report;
  std::string text = message(paths_.size() == 1 ? paths_[0] : counted(paths_.size(), "input"), ": ",
                             counted(points.size(), "point"));
  if (read.merged > 0) {
    text += message(", after merging ", read.merged, " more at repeated locations");
  }
  if (read.skipped > 0) {
    text += message(", ", counted(read.skipped, "row"), " skipped for a missing number");
  }
  if (read.other_lines > 0) {
    text += message(", ", counted(read.other_lines, "line"), " of titles, units or comments");
  }
  text += message("\nx: ", read.x, "; y: ", read.y, "; value: ", value_names(points),
                  read.weight.empty() ? "" : "; weight: " + read.weight,
                  "; CRS: ", survey.crs.known() ? survey.crs.name : "none (--crs sets one)");
  for (const std::string& note : read.notes) text += '\n' + note;
  return text;
}

bool is_on_sphere(Distance distance, const Crs& crs) {
  return distance == Distance::sphere || (distance == Distance::automatic && crs.geographic);
}

Model model_for(const Arguments& arguments, Survey& survey) {
  const bool on_sphere = is_on_sphere(model_options(arguments).distance, survey.crs);
  if (on_sphere && !survey.crs.geographic) {
    throw UsageError(
        survey.crs.known()
            ? "--distance sphere needs longitude and latitude, and the output is in " +
                  survey.crs.name + "\nLeave it out, or add --to-crs EPSG:4326."
            : "--distance sphere needs longitude and latitude, and the points have no CRS\n"
              "Say what they are in, such as with --crs EPSG:4326.");
  }
  Model model =
      model_options(arguments, on_sphere ? Ruler::on_sphere() : Ruler::on_plane(survey.crs));
  if (const auto file = arguments.text("barriers")) model.barriers = barriers_in(*file, survey);
  if (on_sphere) survey.report.notes.emplace_back("distances are great circles, in metres");

  // A cloud is so dense that its far points together would outweigh the near ones.
  const bool selects =
      arguments.has("neighbors") || model.radius || model.ellipse || model.per_sector > 0;
  if (survey.has_las && !selects) {
    model.neighbors = 12;
    survey.report.notes.emplace_back(
        "LAS input uses the 12 nearest points by default; --neighbors changes that");
  }
  return model;
}

}  // namespace idwgrid::app
