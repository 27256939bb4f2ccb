// Points to a raster.
#include <cmath>
#include <optional>
#include <utility>

#include "io/gdal/crs.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/mask/read_mask.hpp"
#include "io/raster/format.hpp"
#include "jobs/extent.hpp"
#include "jobs/series.hpp"
#include "jobs/write_raster.hpp"
#include "model/options/words.hpp"
#include "pipeline/validation/typical_error.hpp"

namespace idwgrid {
namespace {

std::string symbol_of(const LengthUnit& unit) {
  return unit.metres == 0        ? "units"
         : unit.is_about(1)      ? "m"
         : unit.is_about(0.3048) ? "ft"
                                 : unit.name;
}

CellAreas areas_of(const Grid& grid, const JobRun& run) {
  const Crs& crs = run.survey().crs;
  const Distance distance = run.settings().model.distance;
  const bool is_in_bare_degrees = !crs.known() && distance == Distance::sphere;
  return {is_in_bare_degrees ? crs_from("EPSG:4326") : crs,
          {grid.extent().west, grid.cell().width, 0, grid.extent().north, 0, -grid.cell().height},
          {grid.columns(), grid.rows()},
          distance == Distance::planar};
}

void describe_coverage(const TimedReport& written, const CellAreas& areas, JobRun& run,
                       Report& report) {
  const Crs& crs = run.survey().crs;
  const Stages& stages = run.settings().stages;
  report.length_unit = areas.unit().empty() ? "units" : areas.unit();
  if (crs.heights.known()) report.value_unit = symbol_of(crs.height_unit);
  if (areas.are_on_ellipsoid() && !crs.geographic && crs.known())
    run.note("areas are those on the ellipsoid, since " + crs.name + " isn't true to scale here");
  for (std::size_t i = 0; i < report.bands.size(); ++i) {
    const BandStatistics& sums = written.statistics[i];
    BandReport& band = report.bands[i];
    band.area = sums.area;
    if (stages.exceed)
      band.area_above = std::span(written.statistics).last(report.bands.size())[i].volume;
    // Directions have no sum, and a mean of logarithms lies below the mean that a sum needs.
    if (stages.transform == Transform::bearing || stages.transform == Transform::log) continue;
    band.volume = sums.volume;
    band.volume_below = sums.volume_below;
    if (sums.area > 0) band.mean = sums.volume / sums.area;
  }
}

PreviewStyle preview_style(const Options& options) {
  PreviewStyle style;
  if (const auto shading = words_of(options, "preview-shading")) style.is_shaded = *shading == "on";
  if (const auto range = words_of(options, "preview-range")) {
    const UnitConverter unused;
    const auto ends = *range == "full" ? std::vector{-HUGE_VAL, HUGE_VAL}
                                       : Words("preview-range", *range, unused).numbers(2, "");
    style.range = {ends[0], ends[1]};
  }
  if ((style.is_shaded || style.range) && !options.contains("preview") &&
      !options.contains("report")) {
    throw UsageError(prose(OptionName{style.range ? "preview-range" : "preview-shading"}, " needs ",
                           "preview"_option, " or ", "report"_option));
  }
  return style;
}

}  // namespace

Report run_grid(JobRun& run) {
  WriteOptions writing = run.settings().write;
  if (run.settings().cube) check_cube_format(RasterFormat(run.settings().output, writing));
  check_output(run.settings().output, writing, run.rules());
  check_cell_type(writing.type, run.settings().model, run.settings().stages);
  const PreviewStyle style = preview_style(run.request().options);
  const bool has_page = run.request().options.contains("report");
  if (has_page) check_drawing();
  run.check_page();
  std::optional<RasterGrid> like;
  if (!run.settings().like.empty()) like = grid_of_raster(run.settings().like);
  const bool has_extent = like || run.request().options.contains("extent");
  const std::optional<MaskShells> mask = has_extent ? std::nullopt : read_mask_shells(writing);
  run.read({.like = like, .sets_extent = !has_extent && !mask});

  Report report;
  const Settings& settings = run.settings();
  const PointSet& points = run.survey().points;
  const Grid& grid = report.grid.emplace(choose_grid(run, like, mask));
  check_raster_size(
      settings.output, grid,
      band_count(points, settings.model) + (settings.stages.exceed ? points.bands.size() : 0),
      writing);
  std::optional<PlannedCube> planned;
  if (settings.cube) planned = plan_cube(run);
  report.seconds.read = run.lap();

  const bool is_in_memory = !run.survey().spilled;
  Pipeline pipeline = run.take_pipeline(grid);
  // A cell's extreme is no estimate of the readings in it.
  if (is_in_memory && settings.stages.keep == Keep::all &&
      (has_page || run.request().finds_typical_error)) {
    report.typical_error =
        typical_error({pipeline.readings(), run.covariate_values()}, pipeline.stages(), run.folds(),
                      has_page ? &report.checked : nullptr);
  }
  report.seconds.compute = run.lap();
  writing.progress = run.writing_progress();
  const CellAreas areas = areas_of(grid, run);
  const auto describe = [&](const TimedReport& written) {
    for (const std::string& warning : written.warnings) run.warn(warning);
    for (const std::string& line : written.notes) run.note(line);
    run.describe(pipeline, report);
    describe_coverage(written, areas, run, report);
    report.plan = written.plan;
    report.maps = written.maps;
    report.outputs = {settings.output};
    report.seconds.compute += written.compute_seconds;
    report.seconds.write = written.write_seconds;
    report.verified = written.verified;
    report.worst_error = written.worst_error;
    if (planned) report.cube = planned->report;
    run.stage_page(report);
  };
  write_cells(
      settings.output, pipeline, grid, writing, run.rules(),
      {.warn = std::bind_front(&JobRun::warn, &run),
       .covariate = std::bind_front(&Covariate::at, run.covariate() ? &*run.covariate() : nullptr),
       .cube = planned ? &planned->cube : nullptr,
       .style = style,
       .wants_maps = has_page,
       .areas = &areas,
       .before_commit = describe});
  return report;
}

}  // namespace idwgrid
