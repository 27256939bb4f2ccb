#include "jobs/run.hpp"

#include <algorithm>
#include <iomanip>
#include <set>
#include <utility>

#include "io/read/formats.hpp"
#include "jobs/lines.hpp"
#include "jobs/memory.hpp"
#include "jobs/nearby.hpp"
#include "model/lines.hpp"
#include "model/names.hpp"
#include "model/options/table.hpp"
#include "pipeline/validation/trial.hpp"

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

std::string points_in_words(const InputFiles& inputs, const Survey& survey, const PointSet& points,
                            std::size_t count) {
  const ReadReport& read = survey.report;
  const std::vector<std::string>& paths = inputs.paths;
  std::string text = message(paths.size() == 1 ? paths[0] : counted(paths.size(), "input"), ": ",
                             counted(count, "point"));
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

/// Blocks wider than all the points would leave just one of them.
void check_thinning(const Stages& stages, const PointSet& points) {
  if (!points.geographic || stages.thin == 0 || stages.thin_in_metres) return;
  const double width = longer_side(points.bounds());
  if (width == 0 || stages.thin <= width) return;
  throw UsageError(
      prose("thin"_option, ' ', stages.thin, " is in degrees here, and the points span ", "only ",
            message(std::setprecision(3), width), "\nWrite ", stages.thin, "m for metres."));
}

}  // namespace

JobRun::JobRun(Job job, const Request& given)
    : request(given), inputs(given.inputs, given.options), job_(job) {
  kind_.has_cloud = std::ranges::count(inputs.paths, InputFormat::las, format_of_input) > 0;
  choose({});
  if (job != Job::validate && settings().output.empty()) {
    throw UsageError(prose("no output was given\nName one with ", "output"_option, ", such as ",
                           job == Job::grid      ? "surface.tif."
                           : job == Job::predict ? "values.csv."
                                                 : "heights.laz."));
  }
  beside_output = settings().output;
  rules = inputs.output_rules(settings(), request.options);
  if (!settings().extent_file.empty()) rules.protect_layer_or_raster(settings().extent_file);
  if (!settings().stages.has_covariate()) return;
  covariate.emplace(settings().stages.covariate, job, settings().engine.memory);
  if (!covariate->file().empty()) rules.protect_layer_or_raster(covariate->file());
  if (!covariate->column().empty()) wanted_extras.columns = {covariate->column()};
}

void JobRun::choose(const std::optional<MapUnits>& map) {
  Options options = request.options;
  if (job_ == Job::normalize && !options.contains("classes")) options.emplace("classes", "2");
  choices.clear();
  for (const Options& each : job_ == Job::validate ? combinations(options) : std::vector{options}) {
    choices.push_back(settings_from(with_input_defaults(each, kind_), job_, map));
    check_stages(choices.back());
    choices.back().engine.note = [this](const std::string& line) {
      if (request.note) std::call_once(noted_, request.note, line);
    };
  }
}

Purpose JobRun::purpose() const {
  const auto has_any = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names,
                               [&](const auto& name) { return request.options.contains(name); });
  };
  const bool cell_has_unit =
      words_of(request.options, "cell").value_or("").find_first_not_of("0123456789.eE+-, ") !=
      std::string::npos;
  return {.sets_extent = job_ == Job::grid && !has_any({"extent", "like"}) && !mask,
          .keeps_flat = settings().model.distance == Distance::planar,
          .measures_lengths =
              cell_has_unit || has_any({"radius", "ellipse", "max-gap", "smoothing", "thin"}),
          .measures_areas = job_ == Job::grid && has_any({"mask", "max-gap"}),
          .has_transform = has_any({"transform"}),
          .interpolates = true,
          .wants_metres =
              cell_has_unit && !settings().grid.extent && !has_any({"to-crs", "like", "distance"})};
}

void JobRun::read_files(const std::vector<std::string>& paths, const Crs& target,
                        const std::optional<Bounds>& within) {
  survey = {};
  spill_.emplace(room_for_points(settings().engine.memory),
                 obstacle.empty() ? beside_output : std::filesystem::path(), request.progress);
  // Validation leaves out whole contours, even where their vertices are used as points.
  const std::optional<std::string> spacing = words_of(request.options, "line-spacing");
  const bool finds_contours =
      settings().read.band_by.empty() && (!spacing || (spacing == "none" && job_ == Job::validate));
  ReadOptions options = settings().read;
  options.lines |= finds_contours;
  ReadLimits limits{&*spill_, within};
  limits.finds_contours = finds_contours;
  survey = read_survey(paths, options, target, wanted_extras, limits, purpose());
  if (finds_contours && survey.has_lines && survey.spilled) {
    obstacle = prose("they form lines, unless ", "line-spacing"_option, " is none");
    return read_files(paths, target, within);
  }
  kind_.is_ground = survey.is_ground;
  kind_.has_contours = are_contours(survey.points);
  const Crs& crs = survey.crs;
  choose(MapUnits{crs.name, crs.geographic, crs.unit.metres});
}

void JobRun::read(const Crs& target, const std::optional<Grid>& like) {
  obstacle = obstacle_to_tiles(job_, settings());
  if (reads_every_input) {
    read_files(inputs.paths, target, {});
  } else {
    read_nearby(*this, target, like);
  }
  for (const std::string& warning : survey.report.warnings) warn(warning);
  note_excess_points(*this);

  const Crs& crs = survey.crs;
  for (const Settings& choice : choices) check_thinning(choice.stages, survey.points);
  read_lines(*this);
  if (covariate) {
    for (Settings& choice : choices) choice.stages.covariate = covariate->label();
    covariate->follow_survey(*this);
    if (survey.spilled) {
      add_covariate(survey, *this);
    } else {
      heights_ = heights_of(survey, !covariate->column().empty(), "point", *this);
    }
  }
  if (is_on_sphere(settings().model.distance, crs.geographic)) {
    note("distances are great circles, in metres");
  }
  if (kind_.is_ground && settings().model.fit == Fit::plane && !request.options.contains("fit")) {
    note("the ground gets --fit plane by default, which keeps its slopes");
  } else if (settings().model.neighbors == 12 && !request.options.contains("neighbors")) {
    note("LAS input uses the 12 nearest points by default; --neighbors changes that");
  }
}

Readings JobRun::take_readings() {
  charge(seconds.read);
  return {Interpolator(std::move(survey.points), settings().model, settings().engine),
          std::move(heights_)};
}

std::optional<PowerFit> JobRun::power_fit(const Settings& chosen) const {
  if (!chosen.fits_power) return std::nullopt;
  return PowerFit{chosen.pools_power, folds().leave_out};
}

void JobRun::note_powers(const Interpolator& fitted, bool pooled) {
  for (const Prose& caveat : power_caveats(fitted)) warn(caveat.text());
  if (pooled) {
    return note(message("--power pooled chose ", fitted.model().power,
                        ", by the least cross-validated RMSE over all the bands"));
  }
  std::string line = "--power auto chose, by the least cross-validated RMSE: ";
  for (std::size_t i = 0; i < fitted.points().bands.size(); ++i) {
    line += message(i == 0 ? "" : ", ", fitted.model().band_powers[i], " for ",
                    fitted.points().bands[i].name);
  }
  if (job_ != Job::validate) note(line);
}

Model JobRun::fitted(const Readings& readings, const Settings& chosen) {
  if (!chosen.fits_power) return chosen.model;
  const Pipeline best({readings.surface.with(chosen.model, chosen.engine), readings.covariate},
                      chosen.stages, request.progress, power_fit(chosen));
  note_powers(best.readings(), chosen.pools_power);
  return best.readings().model();
}

Pipeline JobRun::take_pipeline() {
  const Settings& chosen = settings();
  const Readings readings = take_readings();
  Pipeline surface = survey.spilled
                         ? Pipeline(readings.surface, *std::exchange(survey.spilled, {}),
                                    chosen.stages, request.progress, power_fit(chosen))
                         : Pipeline(readings, chosen.stages, request.progress, power_fit(chosen));
  const PointSet& points = readings.surface.points();
  if (chosen.fits_power) note_powers(surface.readings(), chosen.pools_power);
  if (chosen.stages.thin > 0)
    note(message("thinned ", counted(surface.count(), "point"), " to ", surface.merged_count()));
  if (!chosen.stages.fits_gradients()) return surface;
  std::string line = "the gradient with the least leave-one-out RMSE: ";
  for (std::size_t i = 0; i < points.bands.size(); ++i) {
    line += message(i == 0 ? "" : ", ", std::setprecision(4), surface.stages().gradients[i],
                    " for ", points.bands[i].name);
  }
  note(line);
  return surface;
}

Folds JobRun::folds() const {
  Folds folds = settings().folds;
  if (survey.has_las && !request.options.contains("leave-out"))
    folds.leave_out = LeaveOut::locations;
  return folds;
}

void JobRun::warn(const std::string& warning) {
  if (std::ranges::count(report.warnings, warning) > 0) return;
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

Report JobRun::finish(const Pipeline& pipeline, const std::string& text, Json json) {
  for (const Prose& line : pipeline.notes()) note(line.text());
  return finish(pipeline.readings().points(), pipeline.count(), text, std::move(json));
}

Report JobRun::finish(const PointSet& points, std::size_t count, const std::string& text,
                      Json json) {
  report.summary = points_in_words(inputs, survey, points, count);
  for (const std::string& line : survey.report.notes) report.summary += '\n' + line;
  report.summary += text;

  json.set("points", count).set("skipped", survey.report.skipped);
  if (const Plan& plan = report.plan; !plan.device.empty()) {
    json.set("method", std::string(name_of(plan.method))).set("device", plan.device);
    json.set("precision", plan.double_precision ? "double" : "single");
    if (!plan.advice.empty()) json.set("advice", plan.advice);
  }
  json.set("warnings", report.warnings).set("notes", survey.report.notes);
  json.set("seconds", Json()
                          .set("read", seconds.read)
                          .set("compute", seconds.compute)
                          .set("write", seconds.write)
                          .set("total", total.seconds()));
  report.json = json.Format(CPLJSONObject::PrettyFormat::Plain);
  // JSON may hold the control characters U+0080 to U+009F as they are, and a terminal acts on them.
  for (std::size_t at = 0; (at = report.json.find('\xC2', at)) != std::string::npos; ++at) {
    const auto next = static_cast<unsigned char>(report.json[at + 1]);
    if (next >= 0x80 && next < 0xA0) report.json.replace(at, 2, message("\\u00", std::hex, +next));
  }
  return std::move(report);
}

Json model_as_json(const Model& model, const Stages& stages) {
  static const std::set<std::string> always = {"power", "smoothing", "min-points", "stats"};
  Json object;
  for (const OptionRow& row : option_table()) {
    if (!always.contains(row.name) && !row.is_set(model)) continue;
    std::string key = row.key.empty() ? row.name : row.key;
    std::ranges::replace(key, '-', '_');
    std::visit([&](const auto& value) { object.set(key, value); }, row.field.value_in(model));
  }
  if (model.band_powers.size() > 1) object.set("power", std::monostate());
  if (!model.band_powers.empty()) object.set("band_powers", model.band_powers);
  if (stages.thin > 0) object.set("thin", stages.thin);
  if (stages.transform != Transform::none)
    object.set("transform", std::string(name_of(stages.transform)));
  if (stages.has_covariate()) object.set("covariate", stages.covariate);
  for (const auto& [option, words] : settings_of(stages)) {
    if (option == "clamp") object.set(option, words);
  }
  return object;
}

void describe_steps(const Pipeline& surface, Json& json) {
  if (surface.stages().thin > 0) json.set("thinned", surface.merged_count());
  if (surface.stages().has_covariate()) json.set("gradients", surface.stages().gradients);
}

std::string plan_in_words(const Plan& plan) {
  return message("\nmethod: ", name_of(plan.method), " on ", plan.device, ", in ",
                 plan.double_precision ? "double" : "single", " precision");
}

Report run(Job job, const Request& request) {
  constexpr std::array jobs = {run_grid, run_predict, run_validate, run_normalize};
  std::vector<std::string> warned;
  for (bool reads_every_input = false;; reads_every_input = true) {
    JobRun state(job, request);
    state.reads_every_input = reads_every_input;
    state.report.warnings = warned;
    try {
      return jobs.at(static_cast<std::size_t>(job))(state);
    } catch (const NeedsEveryInput&) {
      warned = state.report.warnings;
    } catch (const std::bad_alloc&) {
      throw OutOfMemory(state);
    }
  }
}

}  // namespace idwgrid
