#include "jobs/run.hpp"

#include <algorithm>
#include <utility>

#include "analysis/trial.hpp"
#include "io/read/formats.hpp"
#include "io/read/vector/shapes.hpp"

namespace idwgrid {
namespace {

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

std::string points_in_words(const InputFiles& inputs, const Survey& survey,
                            const PointSet& points) {
  const ReadReport& read = survey.report;
  const std::vector<std::string>& paths = inputs.paths;
  std::string text = message(paths.size() == 1 ? paths[0] : counted(paths.size(), "input"), ": ",
                             counted(points.size(), "point"));
  if (read.merged > 0)
    text += message(", after merging ", read.merged, " more at repeated locations");
  if (read.skipped > 0)
    text += ", " + counted(read.skipped, "row") + " skipped for a missing number";
  if (read.other_lines > 0) {
    text += ", " + counted(read.other_lines, "line") + " of titles, units or comments";
  }
  return text + message("\nx: ", read.x, "; y: ", read.y, "; value: ", value_names(points),
                        read.weight.empty() ? "" : "; weight: " + read.weight,
                        "; CRS: ", survey.crs.known() ? survey.crs.name : "none (--crs sets one)");
}

}  // namespace

JobRun::JobRun(Job job, const Request& given) : request(given), inputs(given.inputs), job_(job) {
  // A cloud is so dense that its far points together would outweigh the near ones.
  const auto is_given = [&](const char* name) { return request.options.contains(name); };
  has_las_default_ =
      std::ranges::none_of(std::array{"neighbors", "radius", "ellipse", "per-sector"}, is_given) &&
      std::ranges::count(inputs.paths, InputFormat::las, format_of_input) > 0;
  choose({});
  if (job != Job::validate && settings().output.empty()) {
    throw UsageError(prose("no output was given\nName one with ", "output"_option, ", such as ",
                           job == Job::grid ? "surface.tif." : "values.csv."));
  }
  rules = inputs.output_rules(settings(), request.options);
}

void JobRun::choose(const std::optional<MapUnits>& map) {
  Options options = request.options;
  if (has_las_default_) options.emplace("neighbors", "12");
  choices.clear();
  for (const Options& each : job_ == Job::validate ? combinations(options) : std::vector{options}) {
    choices.push_back(settings_from(each, job_, map));
  }
}

void JobRun::read(const Crs& target) {
  survey = read_survey(inputs.paths, settings().read, target);
  for (const std::string& warning : survey.report.warnings) warn(warning);
  const Crs& crs = survey.crs;
  choose(MapUnits{crs.name, crs.geographic, crs.unit.metres});

  if (const std::string& file = settings().barriers; !file.empty()) {
    const ogr::Shapes shapes = ogr::read_shapes(file, crs);
    const std::vector<Line> lines = ogr::lines_in(shapes);
    if (const std::size_t points = shapes.ends.size() - lines.size(); points > 0) {
      note(message(file, ": ", counted(points, "point"), " left out, since barriers are lines"));
    }
    for (Settings& choice : choices) choice.model.barriers = lines;
  }
  if (is_on_sphere(settings().model.distance, crs.geographic)) {
    note("distances are great circles, in metres");
  }
  if (has_las_default_) {
    note("LAS input uses the 12 nearest points by default; --neighbors changes that");
  }
}

Interpolator JobRun::take_surface() {
  charge(seconds.read);
  return Interpolator(std::move(survey.points), settings().model, settings().engine);
}

Interpolator JobRun::fitted(const Interpolator& surface, const Settings& chosen) {
  const Interpolator given = surface.with(chosen.model, chosen.engine);
  return chosen.fits_power ? with_best_powers(given, request.progress) : given;
}

void JobRun::warn(const std::string& warning) {
  report.warnings.push_back(warning);
  if (request.warn) request.warn(warning);
}

Progress JobRun::writing_progress() const {
  return [this](double done) {
    if (done == 0 && request.before_writing) request.before_writing();
    return !request.progress || request.progress(done);
  };
}

void JobRun::charge(double& stage) {
  const double now = total.seconds();
  stage += now - std::exchange(charged_, now);
}

Report JobRun::finish(const PointSet& points, const std::string& text, Json json) {
  report.summary = points_in_words(inputs, survey, points);
  for (const std::string& line : survey.report.notes) report.summary += '\n' + line;
  report.summary += text;

  json.set("points", points.size()).set("skipped", survey.report.skipped);
  json.set("warnings", report.warnings).set("notes", survey.report.notes);
  json.set("seconds", Json()
                          .set("read", seconds.read)
                          .set("compute", seconds.compute)
                          .set("write", seconds.write)
                          .set("total", total.seconds()));
  report.json = json.Format(CPLJSONObject::PrettyFormat::Plain);
  return std::move(report);
}

Report run(Job job, const Request& request) {
  JobRun state(job, request);
  return job == Job::grid      ? run_grid(state)
         : job == Job::predict ? run_predict(state)
                               : run_validate(state);
}

}  // namespace idwgrid
