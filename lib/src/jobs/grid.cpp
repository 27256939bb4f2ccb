// Points to a raster.
#include <algorithm>
#include <iomanip>
#include <optional>
#include <utility>

#include "engine/computation.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/mask/read_mask.hpp"
#include "io/raster/size_check.hpp"
#include "jobs/coverage.hpp"
#include "jobs/extent.hpp"
#include "jobs/memory.hpp"
#include "jobs/nearby.hpp"
#include "jobs/series.hpp"
#include "jobs/write_raster.hpp"
#include "model/lines.hpp"
#include "model/options/table.hpp"
#include "pipeline/validation/advice.hpp"

namespace idwgrid {
namespace {

std::string in_seconds(double time) {
  return message(std::fixed, std::setprecision(2), time, " s");
}

std::string grid_in_words(const JobRun& run, const Model& model, const WriteReport& written,
                          const std::string& coverage) {
  const Grid& grid = *run.report.grid;
  const Bounds extent = grid.extent();
  const CellSize cell = grid.cell();
  std::string text =
      message("\ngrid: ", grid.columns(), " x ", grid.rows(), " cells of ", cell.width,
              cell.height == cell.width ? "" : message(" x ", cell.height), ", extent ",
              extent.west, ",", extent.south, ",", extent.east, ",", extent.north);
  text += coverage;
  const char* separator = "\nmodel: ";
  for (const auto& [option, value] : settings_of(model)) {
    text += message(std::exchange(separator, "; "), option, " ", value);
  }
  for (const auto& [option, value] : settings_of(run.settings().stages))
    text += message("; ", option, " ", value);
  text += plan_in_words(written.plan);
  if (written.verified > 0) {
    text += message("\nverified ", counted(written.verified, "cell"), ": the worst error is ",
                    std::setprecision(2), written.worst_error, " of the range, rounding included");
  }
  return text + message("\nwrote ", run.settings().output, " in ", in_seconds(run.total.seconds()),
                        " (read ", in_seconds(run.seconds.read), ", compute ",
                        in_seconds(run.seconds.compute), ", write ", in_seconds(run.seconds.write),
                        ")");
}

Json grid_as_json(const JobRun& run, const Pipeline& pipeline, const WriteReport& written) {
  const Interpolator& surface = pipeline.readings();
  const ReadReport& read = run.survey.report;
  const Crs& crs = run.survey.crs;
  const Grid& grid = *run.report.grid;
  const Bounds extent = grid.extent();
  std::vector<std::string> values;
  for (const Band& band : surface.points().bands) values.push_back(band.name);

  Json json;
  json.set("input", run.inputs.paths.front()).set("inputs", run.inputs.paths);
  json.set("output", run.settings().output);
  json.set("x", read.x).set("y", read.y).set("values", values).set("merged", read.merged);
  if (!read.weight.empty()) json.set("weight", read.weight);
  crs.known() ? json.set("crs", crs.name) : json.set("crs", std::monostate());
  json.set("width", grid.columns()).set("height", grid.rows());
  json.set("cell", std::vector{grid.cell().width, grid.cell().height});
  json.set("extent", std::vector{extent.west, extent.south, extent.east, extent.north});
  json.set("model", model_as_json(surface.model(), pipeline.stages()));
  describe_steps(pipeline, json);
  json.set("distance",
           is_on_sphere(surface.model().distance, crs.geographic) ? "sphere" : "planar");
  if (written.verified > 0) {
    json.set("verify",
             Json().set("cells", written.verified).set("worst_error", written.worst_error));
  }
  return json;
}

/// Only for a user who has left the model to the defaults.
void advise(JobRun& run, const Interpolator& surface) {
  const auto shapes_model = [&](const OptionRow& row) {
    const bool only_reports = row.name == "max-gap" || row.name == "stats";
    return row.group == OptionGroup::model && !only_reports &&
           run.request.options.contains(row.name);
  };
  if (std::ranges::any_of(option_table(), shapes_model)) return;
  // Contours and ground have defaults of their own.
  if (surface.model().fit != Fit::mean) return;
  if (const auto advice = advice_for(surface, run.survey.has_las))
    run.note("advice: " + advice->text());
}

/// So that the sample has the hull of all the points.
void add_hull_to_sample(Survey& survey) {
  PointSet& sample = survey.points;
  survey.spilled->for_each({}, [&](PointSet points) {
    points.geographic = sample.geographic;
    for (const Vertex corner : hull_of(points)) {
      append_point(sample, sample, 0);
      sample.x.back() = corner.x;
      sample.y.back() = corner.y;
    }
  });
}

}  // namespace

Report run_grid(JobRun& run) {
  WriteOptions writing = run.settings().write;
  if (run.settings().cube) check_cube_format(RasterFormat(run.settings().output, writing));
  check_output(run.settings().output, writing, run.rules);
  std::optional<RasterGrid> like;
  if (!run.settings().like.empty()) like = grid_of_raster(run.settings().like);
  if (!like && !run.request.options.contains("extent")) run.mask = read_mask_shells(writing);
  run.read(like ? like->crs : Crs{}, like ? std::optional(like->grid) : std::nullopt);

  const Settings& settings = run.settings();
  const PointSet& points = run.survey.points;
  const Grid& grid = run.report.grid.emplace(choose_grid(run, like));
  check_raster_size(settings.output, grid, band_count(points, settings.model), writing);
  std::optional<PlannedCube> planned;
  if (settings.cube) planned = plan_cube(run);

  if (run.survey.spilled && writing.mask == "hull") add_hull_to_sample(run.survey);
  const bool is_spilled = run.survey.spilled.has_value();
  Pipeline pipeline = run.take_pipeline();
  const Interpolator& surface = pipeline.readings();
  if (!is_spilled) advise(run, surface);
  run.charge(run.seconds.compute);
  writing.progress = run.writing_progress();
  const RasterHooks hooks{
      std::bind_front(&JobRun::warn, &run),
      std::bind_front(&Covariate::at, run.covariate ? &*run.covariate : nullptr),
      std::bind_front(watching_range, std::cref(run), std::cref(pipeline)),
      planned ? &planned->cube : nullptr};
  const TimedReport written =
      write_cells(settings.output, pipeline, grid, writing, run.rules, hooks);
  run.seconds.compute += written.compute_seconds;
  run.seconds.write = written.write_seconds;
  for (const std::string& warning : written.warnings) run.warn(warning);
  for (const std::string& line : written.notes) run.note(line);
  run.report.plan = written.plan;
  Json json = grid_as_json(run, pipeline, written);
  std::string coverage = describe_coverage(written, surface.points(), run.survey.crs, json);
  if (planned) {
    coverage += planned->summary;
    json.set("cube", planned->json);
  }
  return run.finish(pipeline, grid_in_words(run, surface.model(), written, coverage), json);
}

}  // namespace idwgrid
