#include "jobs/run.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <memory>
#include <new>
#include <utility>

#include "base/progress.hpp"
#include "engine/planner.hpp"
#include "idwgrid/measure.hpp"
#include "io/mask/read_mask.hpp"
#include "io/read/formats.hpp"
#include "jobs/fill.hpp"
#include "jobs/report.hpp"
#include "model/checks.hpp"
#include "model/flats.hpp"
#include "model/lines.hpp"
#include "pipeline/validation/trial.hpp"

namespace idwgrid {
namespace {

class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& text)
      : text_(std::make_shared<const std::string>(text)) {}

  [[nodiscard]] const char* what() const noexcept override { return text_->c_str(); }

 private:
  /// Copying it can't throw.
  std::shared_ptr<const std::string> text_;
};

/// Why the job needs all of its points at once; empty where it doesn't.
Prose obstacle_to_tiles(Job job, const Settings& settings) {
  if (job == Job::validate) return prose("validate predicts each of them from the others");
  // Thinning may leave few enough for any model.
  return settings.stages.thin > 0 ? Prose{}
                                  : why_all_points(model_for_tiles(settings), settings.engine);
}

std::size_t room_for(const Settings& settings) {
  // Triangulating takes as much again as the points and their index do.
  return room_for_points(settings.engine.memory / (settings.model.fit == Fit::tin ? 2 : 1));
}

Purpose purpose_of(const Options& options, const Settings& settings, bool sets_extent) {
  const auto has_any = [&](const std::vector<std::string>& names) {
    return std::ranges::any_of(names, [&](const auto& name) { return options.contains(name); });
  };
  const bool cell_has_unit =
      words_of(options, "cell").value_or("").find_first_not_of("0123456789.eE+-, ") !=
      std::string::npos;
  return {.sets_extent = sets_extent,
          .keeps_flat = settings.model.distance == Distance::planar,
          .measures_lengths =
              cell_has_unit || has_any({"radius", "ellipse", "max-gap", "smoothing", "thin"}),
          .has_transform = has_any({"transform"}),
          .interpolates = true,
          .wants_metres =
              cell_has_unit && !settings.grid.extent && !has_any({"to-crs", "like", "distance"})};
}

/// Of those that are plain files.
std::uintmax_t bytes_in(const std::vector<std::string>& paths) {
  std::uintmax_t all = 0;
  for (const std::string& path : paths) {
    std::error_code is_no_file;
    const std::uintmax_t bytes = std::filesystem::file_size(path, is_no_file);
    all += is_no_file ? 0 : bytes;
  }
  return all;
}

/// Such as "2.5 for zinc, 3 for lead".
std::string for_each_band(const std::vector<double>& numbers, const PointSet& points) {
  std::string list;
  for (std::size_t i = 0; i < points.bands.size(); ++i)
    list += message(i == 0 ? "" : ", ", std::setprecision(4), numbers[i], " for ",
                    points.bands[i].name);
  return list;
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

Model model_for_tiles(const Settings& settings) {
  Model model = settings.model;
  if (!settings.barriers.empty() && model.barriers.empty()) model.barriers.emplace_back();
  return model;
}

Interpolator outlined_surface(const Survey& survey, const Settings& settings) {
  PointSet outline = survey.outline;
  const auto add_hull = [&](PointSet points) {
    points.geographic = outline.geographic;
    for (const Position corner : hull_of(points)) {
      outline.x.push_back(corner.x);
      outline.y.push_back(corner.y);
    }
  };
  if (settings.write.mask == "hull") survey.spilled->for_each({}, add_hull);
  for (const Band& band : survey.points.bands) {
    const PointSummary& summary = survey.spilled->summaries[outline.bands.size()];
    outline.bands.push_back(
        {band.name,
         std::vector(outline.size(), summary.count > 0 ? summary.lowest : std::nan(""))});
  }
  return Interpolator(std::move(outline), settings.model, settings.engine);
}

JobRun::JobRun(Job job, const Request& request)
    : job_(job), request_(request), inputs_(request.inputs, request.options) {
  choose({.has_cloud = std::ranges::count(inputs_.paths, InputFormat::las, format_of_input) > 0},
         {});
  if (job != Job::validate && settings().output.empty()) {
    throw UsageError(prose("no output was given\nName one with ", "output"_option, ", such as ",
                           job == Job::grid      ? "surface.tif."
                           : job == Job::predict ? "values.csv."
                                                 : "heights.laz."));
  }
  rules_ = inputs_.output_rules(settings(), request.options);
  if (!settings().extent_file.empty()) rules_.protect_layer_or_raster(settings().extent_file);
  if (!settings().stages.has_covariate()) return;
  covariate_.emplace(settings().stages.covariate, job, settings().engine.memory);
  if (!covariate_->file().empty()) rules_.protect_layer_or_raster(covariate_->file());
}

void JobRun::check_page() const {
  const std::optional<std::string> page = words_of(request_.options, "report");
  if (!page) return;
  rules_.check(*page);
  if (!settings().output.empty()) refuse_overlap(*page, settings().output);
}

void JobRun::choose(const InputKind& kind, const std::optional<MapUnits>& map) {
  Options options = request_.options;
  if (job_ == Job::normalize && !options.contains("classes")) options.emplace("classes", "2");
  // Until the points are read, they may turn out to be such as get kriging by default.
  if (!map && !options.contains("fit")) options.erase("variogram");
  choices_.clear();
  for (const Options& each : job_ == Job::validate ? combinations(options) : std::vector{options}) {
    choices_.push_back(settings_from(with_input_defaults(each, kind), job_, map));
    check_stages(choices_.back());
    choices_.back().engine.note = [this](const std::string& line) {
      if (request_.note) std::call_once(noted_, request_.note, line);
    };
  }
}

void JobRun::read_files(const std::vector<std::string>& paths, const JobReading& reading,
                        const std::optional<Bounds>& within) {
  survey_ = {};
  spill_.emplace(room_for(settings()), obstacle_.empty() ? reading.beside : std::filesystem::path(),
                 request_.progress);
  // Validation leaves out whole contours, even where their vertices are used as points.
  const std::optional<std::string> spacing = words_of(request_.options, "line-spacing");
  const bool finds_contours =
      settings().read.band_by.empty() && (!spacing || (spacing == "none" && job_ == Job::validate));
  ReadOptions options = settings().read;
  options.lines |= finds_contours;
  survey_ = read_survey(paths, options, reading.like ? reading.like->crs : Crs{}, reading.extras,
                        {.spill = &*spill_, .within = within, .finds_contours = finds_contours},
                        purpose_of(request_.options, settings(), reading.sets_extent));
  if (finds_contours && survey_.has_lines && survey_.spilled) {
    obstacle_ = prose("they form lines, unless ", "line-spacing"_option, " is none");
    return read_files(paths, reading, within);
  }
  const Crs& crs = survey_.crs;
  choose({survey_.has_las, survey_.is_ground, are_contours(survey_.points)},
         MapUnits{crs.name, crs.geographic, crs.unit.metres});
}

void JobRun::read(JobReading reading) {
  if (reading.beside.empty()) reading.beside = settings().output;
  if (covariate_ && !covariate_->column().empty())
    reading.extras.columns.insert(reading.extras.columns.begin(), covariate_->column());
  if (job_ == Job::grid)
    starting_devices_ =
        start_devices(settings().engine, settings().model.fit, bytes_in(inputs_.paths));
  obstacle_ = obstacle_to_tiles(job_, settings());
  if (obstacle_.empty()) {
    read_nearby(*this, reading.like ? std::optional(reading.like->grid) : std::nullopt,
                [&](const auto& paths, const auto& within) { read_files(paths, reading, within); });
  } else {
    read_files(inputs_.paths, reading, {});
  }
  for (const std::string& warning : survey_.report.warnings) warn(warning);
  if (survey_.outline.size() == 0) throw InputError("there is no point with a weight above 0");
  for (const Settings& choice : choices_) check_thinning(choice.stages, survey_.outline);
  read_lines(choices_, inputs_.paths, survey_, request_.options, survey_.report.notes);
  if (settings().model.line_spacing) spill_contours(reading.beside);
  const std::size_t bytes = bytes_for_points(survey_.points.size(), survey_.points.bands.size());
  if (!obstacle_.empty() && bytes > settings().engine.memory)
    note(prose(excess_of(bytes), ", and are all held at once: ", obstacle_).text());
  // The points in flat polygons are ignored, so no validation may score them either.
  if (const Model& model = settings().model; has_flats(model) && survey_.points.lines.empty()) {
    Flats(model, is_on_sphere(model.distance, survey_.crs.geographic)).clear(survey_.points);
    if (!survey_.spilled && !has_any_value(survey_.points)) {
      throw InputError(prose("every point lies in a polygon of ", "flatten"_option,
                             ", which ignores them\nFor a shore around soundings, use ",
                             "fixed"_option, "."));
    }
  }
  if (covariate_) {
    for (Settings& choice : choices_) choice.stages.covariate = covariate_->label();
    covariate_->follow_survey(*this);
    if (survey_.spilled) {
      add_covariate(survey_, *this);
    } else {
      covariate_values_ = heights_of(survey_, !covariate_->column().empty(), "point", *this);
    }
  }
  note_defaults();
}

void JobRun::spill_contours(const std::filesystem::path& beside) {
  const Model& model = settings().model;
  Settings of_points = settings();
  of_points.model.line_spacing.reset();
  obstacle_ = obstacle_to_tiles(job_, of_points);
  if (obstacle_.empty() && (of_points.fits_power || of_points.stages.transform != Transform::none))
    obstacle_ = prose("a transform or a fitted power needs their lines whole");
  if (!obstacle_.empty()) return;

  PointSet& drawn = survey_.points;
  const Metric metric(model, drawn);
  auto count = static_cast<double>(drawn.size());
  for (const auto& [from, to] : joined_points(drawn)) {
    count += std::sqrt(metric.squared({drawn.x[from], drawn.y[from]}, {drawn.x[to], drawn.y[to]})) /
             *model.line_spacing;
  }
  const std::size_t room = room_for(of_points);
  if (count <= static_cast<double>(room_for_points(bytes_for_points(room, 1), drawn.bands.size())))
    return;
  vertices_ = drawn.size();
  survey_.spilled = {beside, room};
  survey_.spilled->store(
      [&](const PointSource::Visit& take) {
        contours_in_batches(std::exchange(drawn, rows_of(drawn, {})), model, take);
      },
      request_.progress);
}

void JobRun::read_checks(const ReadOptions& options, const Crs& crs, const WantedExtras& extras) {
  survey_ = read_survey({settings().against}, options, crs, extras, {.heights = crs.heights},
                        {.keeps_flat = true});
  for (const std::string& warning : survey_.report.warnings) warn(warning);
}

void JobRun::note_defaults() {
  const Model& model = settings().model;
  if (is_on_sphere(model.distance, survey_.crs.geographic))
    note("distances are great circles, in metres");
  const bool is_default = !request_.options.contains("fit");
  if (is_default && model.fit == Fit::kriging) {
    note(message(survey_.is_ground ? "the ground gets" : "contours get",
                 " --fit kriging by default; --fit chooses another"));
  } else if (is_default && survey_.is_ground && model.fit == Fit::plane) {
    note("the ground gets --fit plane with these options, which keeps its slopes");
  } else if (model.neighbors == 12 && !request_.options.contains("neighbors")) {
    note("LAS input uses the 12 nearest points by default; --neighbors changes that");
  }
}

Readings JobRun::take_readings() {
  PointSet points = std::exchange(survey_.points, rows_of(survey_.points, {}));
  return {Interpolator(std::move(points), settings().model, settings().engine), covariate_values_};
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
  if (job_ == Job::validate) return;
  note("--power auto chose, by the least cross-validated RMSE: " +
       for_each_band(fitted.model().band_powers, fitted.points()));
}

Model JobRun::fitted(const Readings& readings, const Settings& chosen) {
  if (!chosen.fits_power) return chosen.model;
  const Pipeline best({readings.surface.with(chosen.model, chosen.engine), readings.covariate},
                      chosen.stages, request_.progress, power_fit(chosen));
  note_powers(best.readings(), chosen.pools_power);
  return best.readings().model();
}

Pipeline JobRun::take_pipeline(const std::optional<Grid>& grid) {
  if (settings().stages.keep != Keep::all) choices_.front().stages.cells = grid;
  const Settings& chosen = settings();
  Pipeline surface = [&] {
    if (!survey_.spilled)
      return Pipeline(take_readings(), chosen.stages, request_.progress, power_fit(chosen));
    const Interpolator outline = outlined_surface(survey_, chosen);
    return Pipeline(outline, *std::exchange(survey_.spilled, {}), chosen.stages, request_.progress,
                    power_fit(chosen));
  }();
  if (chosen.fits_power) note_powers(surface.readings(), chosen.pools_power);
  if (chosen.stages.thin > 0)
    note(message("thinned ", counted(surface.count(), "point"), " to ", surface.merged_count()));
  if (chosen.stages.keep != Keep::all) {
    note(message("kept the ", chosen.stages.keep == Keep::highest ? "highest" : "lowest", " of ",
                 counted(surface.count(), "point"), " in each of ",
                 counted(surface.merged_count(), "cell")));
  }
  if (chosen.stages.fits_gradients()) {
    note("the gradient with the least leave-one-out RMSE: " +
         for_each_band(surface.stages().gradients, survey_.points));
  }
  return surface;
}

Folds JobRun::folds() const {
  Folds folds = settings().folds;
  if (survey_.has_las && !request_.options.contains("leave-out"))
    folds.leave_out = LeaveOut::locations;
  return folds;
}

void JobRun::warn(const std::string& warning) {
  if (std::ranges::count(warnings_, warning) > 0) return;
  warnings_.push_back(warning);
  if (request_.warn) request_.warn(warning);
}

Progress JobRun::writing_progress() const {
  return [this](double done) {
    if (done == 0 && request_.before_writing) request_.before_writing();
    return !request_.progress || request_.progress(done);
  };
}

double JobRun::lap() {
  const double now = total_.seconds();
  return now - std::exchange(last_lap_, now);
}

void JobRun::describe(const Pipeline& pipeline, Report& report) {
  for (const Prose& line : pipeline.notes()) note(line.text());
  report.points = vertices_.value_or(pipeline.count());
  if (pipeline.stages().thin > 0) report.thinned = pipeline.merged_count();
  report.model = pipeline.readings().model();
  for (const Band& band : survey_.points.bands) {
    BandReport own{band.name};
    if (covariate_) own.gradient = pipeline.stages().gradients[report.bands.size()];
    report.bands.push_back(std::move(own));
  }
}

Report JobRun::in_words(Report report) const {
  report.inputs = inputs_.paths;
  report.read = survey_.report;
  if (survey_.crs.known()) report.crs = survey_.crs.name;
  report.stages = settings().stages;
  report.on_sphere = is_on_sphere(settings().model.distance, survey_.crs.geographic);
  report.output = settings().output;
  report.warnings = warnings_;
  report.seconds.total = total_.seconds();
  put_into_words(job_, report);
  return report;
}

std::filesystem::path JobRun::stage(const std::string& name) {
  if (request_.before_writing) request_.before_writing();
  rules_.check(name);
  return staged_.emplace_back(name, rules_).path();
}

void JobRun::stage_page(const Report& report) {
  const std::optional<std::string> page = words_of(request_.options, "report");
  if (!page) return;
  const std::string text = page_of(job_, request_, in_words(report));
  std::ofstream file(stage(*page), std::ios::binary);
  file << text;
  file.close();
  if (!file) refuse_unwritable(*page, {errno, std::generic_category()});
  note("report: " + *page);
}

Report JobRun::finish(Report report) {
  if (covariate_ && !covariate_->warning().empty()) warn(covariate_->warning().text());
  for (const StagedFile& file : staged_) file.commit();
  return in_words(std::move(report));
}

std::string JobRun::lack_of_memory() const {
  const std::size_t points = spill_ ? spill_->likely_points() : 0;
  if (obstacle_.empty() || points == 0)
    return "out of memory\nLower --memory, or use fewer points or bands.";
  return message("out of memory: about ", points, " points need ",
                 in_mebibytes(bytes_for_points(points, settings().read.values.size())),
                 " besides --memory, and are all held at once: ", obstacle_.text(),
                 "\nChange that, keep fewer points, or use a machine with more memory.");
}

Report run(Job job, const Request& request) {
  if (job == Job::fill) return run_fill(request);
  if (job == Job::measure) return measure(request);
  if (job == Job::contour) return contour(request);
  constexpr std::array jobs = {run_grid, run_predict, run_validate, run_normalize};
  JobRun state(job, request);
  try {
    return state.finish(jobs.at(static_cast<std::size_t>(job))(state));
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(state.lack_of_memory());
  }
}

}  // namespace idwgrid
