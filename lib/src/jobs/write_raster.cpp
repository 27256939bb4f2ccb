#include "jobs/write_raster.hpp"

#include <ogr_spatialref.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "base/progress.hpp"
#include "base/stopwatch.hpp"
#include "io/gdal/crs.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/raster_grid.hpp"
#include "io/mask/read_mask.hpp"
#include "io/pictures/preview.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/format.hpp"
#include "io/raster/staged_raster.hpp"
#include "model/checks.hpp"
#include "model/lines.hpp"
#include "model/names.hpp"
#include "model/options/settings.hpp"
#include "model/variogram.hpp"
#include "pipeline/mask/mask.hpp"

namespace idwgrid {
namespace {

std::vector<std::pair<std::string, std::string>> metadata(const Interpolator& surface,
                                                          const Stages& stages, const Plan& plan) {
  std::vector<std::pair<std::string, std::string>> items{
      {"IDW_TOLERANCE", spelled(surface.engine().tolerance)},
      {"IDW_METHOD", std::string(name_of(plan.method))}};
  Model model = surface.model();
  if (model.distance == Distance::automatic) {
    model.distance = surface.points().geographic ? Distance::sphere : Distance::planar;
  }
  auto settings = settings_of(model);
  for (auto& each : settings_of(stages)) settings.push_back(std::move(each));
  for (const auto& [option, value] : settings) {
    std::string key = "IDW_";
    for (const char c : option) key += c == '-' ? '_' : static_cast<char>(c - 'a' + 'A');
    items.emplace_back(key, value);
  }
  return items;
}

/// A band without a unit of its own reads as being in that of a vertical CRS, as the values and
/// their errors are.
std::vector<std::string> band_units(const Pipeline& pipeline) {
  if (!pipeline.stages().exceed) return {};
  const std::size_t bands = pipeline.band_names().size();
  std::vector<std::string> units(bands - pipeline.readings().points().bands.size());
  units.resize(bands, "probability");
  return units;
}

Nodata checked_nodata(const WriteOptions& options, const RasterFormat& format) {
  const GDALDataType type = cell_type_named(options.type);
  const bool would_be_nan = !options.nodata && GDALDataTypeIsFloating(type) != 0;
  if (const auto nodata =
          nodata_in(type, would_be_nan ? format.nodata_for_nan() : options.nodata)) {
    return *nodata;
  }
  throw UsageError(prose(options.type, " can't hold the nodata value ", options.nodata.value_or(0),
                         "\nChoose another ", "nodata"_option, " or ", "type"_option, "."));
}

void check_preview(const std::filesystem::path& preview, const std::filesystem::path& raster) {
  if (!EQUAL(preview.extension().string().c_str(), ".png")) {
    throw UsageError(message("the preview \"", preview.string(),
                             "\" is not named as a PNG\nEnd its name in .png."));
  }
  refuse_overlap(preview, raster);
}

/// A hull takes in the fixed shapes and the breaklines.
std::optional<Mask> mask_for(const Interpolator& surface, const WriteOptions& options,
                             const Grid& grid, WriteReport& report) {
  const PointSet& points = surface.points();
  const PointSet vertices = vertices_of(surface.model());
  if (options.mask.empty() || vertices.size() == 0) return read_mask(options, points, grid, report);
  PointSet all = points;
  all.x.insert(all.x.end(), vertices.x.begin(), vertices.x.end());
  all.y.insert(all.y.end(), vertices.y.begin(), vertices.y.end());
  for (Band& band : all.bands) band.values.resize(all.size());
  if (!all.weights.empty()) all.weights.resize(all.size(), 1);
  return read_mask(options, all, grid, report);
}

/// The changes to the options in force that would let more cells have a value.
Prose looser(const Model& model) {
  Prose changes;
  const auto add = [&](const char* change, const OptionName& option) {
    changes.add(prose(changes.empty() ? "" : " or ", change, option));
  };
  if (model.radius) add("a larger ", "radius"_option);
  if (model.ellipse) add("a larger ", "ellipse"_option);
  if (model.min_points > 1) add("a smaller ", "min-points"_option);
  if (model.max_gap) add("a larger ", "max-gap"_option);
  return changes;
}

/// The error for a raster in which no cell has a value: both extents, and the likely cause.
Prose why_empty(const Interpolator& surface, std::size_t count, const Grid& grid, bool masked) {
  const Model& model = surface.model();
  const Bounds bounds = surface.points().bounds();
  const std::string fact =
      message("no cell ", masked ? "within the mask " : "", "has a value: the grid covers ",
              edges_of(grid.extent()), " and the points ", edges_of(bounds));
  if (model.min_points > count) {
    return prose(fact, "\nLower ", "min-points"_option, ": it is ", model.min_points,
                 ", and the number of points is ", count, ".");
  }
  const Prose changes = looser(model);
  if (changes.empty()) return prose(fact);
  if (squared_gap(grid.extent(), bounds) > 0) {
    return prose(fact, "\nThey don't overlap. Check the extent and the order of x and y, or try ",
                 changes, ".");
  }
  return prose(fact, "\nTry ", changes, ". Lengths are in the units of the coordinates.");
}

}  // namespace

void check_output(const std::filesystem::path& path, const WriteOptions& options,
                  const OutputRules& rules) {
  rules.refuse_input(path);
  rules.refuse_input(options.preview);
  const RasterFormat format(path, options);
  checked_nodata(options, format);
  if (!options.preview.empty()) check_preview(options.preview, path);
  rules.check(path, format.content(path));
  if (!options.preview.empty()) {
    rules.check(options.preview);
    check_drawing();
  }
  check_mask(options);
}

void check_cell_type(const std::string& type, const Model& model, const Stages& stages) {
  const bool has_errors = std::ranges::count(model.statistics, Statistic::error) > 0;
  if (!(has_errors || stages.exceed) || GDALDataTypeIsInteger(cell_type_named(type)) == 0) return;
  throw UsageError(
      prose("cells of ", type, " would round ",
            stages.exceed ? prose("the probabilities of ", "exceed"_option, " to 0 or 1")
                          : prose("the standard errors of ", "stats"_option, " to whole numbers"),
            "\nWrite them as Float32, which is the default ", "type"_option, "."));
}

void store_cells(Pipeline& pipeline, const Grid& grid, const WriteOptions& options,
                 const RasterHooks& hooks, TimedReport& report, const StoreCells& store) {
  const Interpolator& surface = pipeline.readings();
  const std::size_t bands = surface.points().bands.size();
  const bool is_bearing = pipeline.stages().transform == Transform::bearing;
  const std::optional<Mask> mask = mask_for(surface, options, grid, report);
  auto picks = spread_sample(mask ? mask->cells() : grid.whole().cells(), options.verify);
  if (mask) mask->locate(picks);
  Verifier verifier = pipeline.verifier(grid, std::move(picks));
  const Stopwatch preparing;
  pipeline.divide(grid, options.progress);
  const ComputedCells computed = pipeline.on(grid);
  report.compute_seconds += preparing.seconds();

  // Each step wraps those before it. Verification comes first, since the bounds hold for what is
  // interpolated, and the mask last, since it spares the others the tiles outside it.
  CellSource source = hooks.watch ? hooks.watch(computed.source) : computed.source;
  source = followed_by(source, [&]<typename Cell>(const Window& window, std::span<Cell> cells) {
    verifier.capture<Cell>(window, cells);
  });
  // A wild value outside the mask is no reason to refuse a fitted gradient.
  if (mask && pipeline.stages().has_covariate()) source = masked(source, *mask);
  source = pipeline.restored(source, hooks.covariate);
  if (is_bearing && GDALDataTypeIsInteger(cell_type_named(options.type)) != 0) {
    // A whole number would round the bearings just west of north up to 360.
    source = followed_by(source, [bands](const Window& window, auto cells) {
      for (auto& bearing : cells.first(bands * window.cells())) {
        if (bearing >= 359.5F) bearing = 0;
      }
    });
  }
  if (mask) source = masked(source, *mask);

  const WrittenCells written = store(source, computed.plan());
  if (std::ranges::none_of(std::span(written.statistics).first(bands), &BandStatistics::count)) {
    Prose why = why_empty(surface, pipeline.count(), grid, mask.has_value());
    if (pipeline.stages().has_covariate())
      why.add(prose("\nThe raster of ", "covariate"_option, " must have values there too."));
    if (is_bearing) why.add("\nDirections that cancel give no value.");
    throw OutputError(why);
  }
  report.statistics = written.statistics;
  report.plan = computed.plan();
  report.compute_seconds += written.compute_seconds;
  report.write_seconds += written.write_seconds;
  report.verified = verifier.size();
  report.worst_error = verifier.worst_error(options.progress);
}

TimedReport write_cells(const std::filesystem::path& path, Pipeline& pipeline, const Grid& grid,
                        const WriteOptions& options, const OutputRules& rules,
                        const RasterHooks& hooks) {
  const Interpolator& surface = pipeline.readings();
  const bool is_bearing = pipeline.stages().transform == Transform::bearing;
  TimedReport report;
  Streaming how{surface.engine(), options.progress};
  if (hooks.areas != nullptr) how.cell_area = hooks.areas->on_map();
  if (hooks.areas != nullptr && hooks.areas->are_on_ellipsoid())
    how.cell_areas = std::bind_front(&CellAreas::along, hooks.areas);
  // Of points that were on disk, only the outline is at hand.
  std::optional<std::size_t> undrawn;
  if (pipeline.count() != surface.points().size()) undrawn = pipeline.count();
  std::vector<Preview> previews;
  if (hooks.wants_maps || !options.preview.empty())
    previews.emplace_back(surface.points(), grid, is_bearing, undrawn);
  if (const std::size_t part = error_part_of(surface.model()); hooks.wants_maps && part > 0)
    previews.emplace_back(surface.points(), grid, false, undrawn)
        .show_errors(part, surface.model());
  how.watch = [&](const Window& window, CellSpan computed) {
    for (Preview& preview : previews) preview.add(window, computed);
  };
  RasterFormat format(path, options);
  if (is_bearing) format.average_nothing();
  const Nodata nodata = checked_nodata(options, format);
  std::optional<StagedRaster> staged;
  std::ptrdiff_t told = 0;
  const auto tell = [&] {
    if (!hooks.warn) return;
    std::ranges::for_each(report.warnings, hooks.warn);
    told = std::ssize(report.warnings);
  };
  store_cells(pipeline, grid, options, hooks, report, [&](const auto& source, const Plan& plan) {
    // The tiles' points take most of the memory, and this much holds the largest tile's cells.
    if (pipeline.is_in_tiles()) how.engine.memory = std::min(how.engine.memory, 14 * least_memory);
    report_progress(options.progress, 0);
    staged.emplace(path, format, rules, report.warnings, hooks.cube);
    return staged->write(source,
                         {surface.points().crs, cell_type_named(options.type), nodata, nodata,
                          metadata(surface, pipeline.stages(), plan),
                          surface.points().coordinate_epoch, band_units(pipeline)},
                         how, tell);
  });

  const Stopwatch finishing;
  if (staged->convert(report.statistics, how)) {
    report.notes.push_back(message("format: ", GDALGetDriverLongName(format.driver())));
  }
  std::optional<StagedFile> picture;
  for (std::size_t i = 0; hooks.wants_maps && i < previews.size(); ++i) {
    const PreviewStyle style = i == 0 ? hooks.style : PreviewStyle{.is_shaded = false};
    report.maps.push_back(previews[i].draw(report.statistics, style).png("the report's map"));
  }
  if (!options.preview.empty()) {
    picture.emplace(options.preview, rules);
    previews[0]
        .draw(report.statistics, hooks.style)
        .write_png(picture->path(), options.preview.string());
    picture->check();
    report.notes.push_back(
        message("preview: ", options.preview.string(), " shows ", previews[0].band().name));
  }
  report.write_seconds += finishing.seconds();
  report.warnings.erase(report.warnings.begin(), report.warnings.begin() + told);
  if (rules.check(path, format.content(path)) != Placement::whole_file) {
    report.notes.push_back(message("layer: ", format.content(path).layer, "; the rest of ",
                                   path.string(), " is kept"));
  }
  if (hooks.before_commit) hooks.before_commit(report);
  report_progress(options.progress, 1);
  staged->commit();
  if (picture) picture->commit();
  return report;
}

void refuse_flat_degrees(const Interpolator& surface, bool crs_is_geographic) {
  if (!crs_is_geographic || surface.points().geographic ||
      surface.model().distance != Distance::automatic) {
    return;
  }
  throw UsageError(
      "the CRS is in longitude and latitude, and distances would be planar, in degrees\n"
      "Set PointSet::geographic for great circles, or Distance::planar to keep them so.");
}

WriteReport write_raster(const std::filesystem::path& path, const Interpolator& surface,
                         const Grid& grid, const WriteOptions& options) {
  OutputRules rules{options.overwrite};
  protect_mask(options, rules);
  check_output(path, options, rules);
  check_cell_type(options.type, surface.model(), {});
  check_raster_size(path, grid, band_count(surface.points(), surface.model()), options);
  {
    const GdalMessages unheard;
    refuse_flat_degrees(surface, spatial_reference({surface.points().crs}).IsGeographic() != 0);
  }
  Pipeline pipeline({surface});
  return write_cells(path, pipeline, grid, options, rules);
}

}  // namespace idwgrid
