#include "io/write_raster.hpp"

#include <functional>
#include <optional>

#include "io/mask/read_mask.hpp"
#include "io/model_settings.hpp"
#include "io/preview/preview.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/conversion.hpp"
#include "io/raster/geotiff.hpp"
#include "io/raster/pass.hpp"
#include "io/raster/windows.hpp"
#include "io/staged_file.hpp"
#include "io/stopwatch.hpp"
#include "model/checks.hpp"
#include "model/names.hpp"

namespace idwgrid {
namespace {

std::vector<std::pair<std::string, std::string>> metadata(const Interpolator& surface,
                                                          const Plan& plan) {
  std::vector<std::pair<std::string, std::string>> items{
      {"TIFFTAG_SOFTWARE", "idwgrid " IDWGRID_VERSION},
      {"IDW_TOLERANCE", spelled(surface.engine().tolerance)},
      {"IDW_METHOD", std::string(method_name(plan.method))}};
  Model model = surface.model();
  if (model.distance == Distance::automatic) {
    model.distance = surface.points().geographic ? Distance::sphere : Distance::planar;
  }
  for (const auto& [option, value] : settings_of(model)) {
    std::string key = "IDW_";
    for (const char c : option) key += c == '-' ? '_' : static_cast<char>(c - 'a' + 'A');
    items.emplace_back(key, value);
  }
  return items;
}

Nodata checked_nodata(const WriteOptions& options, const RasterFormat& format) {
  const GDALDataType type = cell_type_named(options.type);
  const bool would_be_nan = !options.nodata && GDALDataTypeIsFloating(type) != 0;
  if (const auto nodata =
          nodata_in(type, would_be_nan ? format.nodata_for_nan() : options.nodata)) {
    return *nodata;
  }
  throw UsageError(message(options.type, " can't hold the nodata value ",
                           options.nodata.value_or(0), "\nChoose another --nodata or --type."));
}

/// `path` is the output itself under a temporary name, or a GeoTIFF to copy it from.
Gathered write_geotiff(const std::filesystem::path& path, const std::string& name,
                       const RasterFormat& format, const Interpolator& surface,
                       const Raster& raster, const WriteOptions& options, TimedReport& report) {
  const Stopwatch opening;
  const std::optional<Mask> mask = read_mask(options, surface.points(), raster.grid(), report);
  const Pass pass{surface, raster, mask, options};
  const RasterHeader header{raster.grid(),
                            surface.points().crs,
                            cell_type_named(options.type),
                            checked_nodata(options, format),
                            raster.band_names(),
                            metadata(surface, raster.plan())};
  GeoTiff file(path, name, header,
               format.name() == "GTiff" ? format.creation_options(surface.engine().threads)
                                        : CPLStringList(),
               tile_side(pass.most_cells(header.type)));
  report.write_seconds += opening.seconds();

  Gathered gathered = pass.run({header.type, std::vector(header.band_names.size(), header.nodata),
                                file.block_size(), std::bind_front(&GeoTiff::write, &file)},
                               report);

  const Stopwatch closing;
  if (format.is_exact_tiff()) file.tag(gathered.statistics);
  std::ranges::move(file.close(), std::back_inserter(report.warnings));
  report.write_seconds += closing.seconds();
  return gathered;
}

void check_distinct(const std::filesystem::path& output, const std::filesystem::path& other,
                    const char* role) {
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code unreachable;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
  };
  if (other.empty() || resolved(output) != resolved(other)) return;
  throw UsageError(message(output.string(), " is also the ", role, "\nChoose another name."));
}

}  // namespace

void check_output(const std::filesystem::path& path, const WriteOptions& options) {
  const RasterFormat format(path, options);
  checked_nodata(options, format);
  check_target(path, options.overwrite);
  check_distinct(path, options.mask, "mask");
  if (!options.preview.empty()) {
    if (!EQUAL(options.preview.extension().c_str(), ".png")) {
      throw UsageError(message("the preview \"", options.preview.string(),
                               "\" is not named as a PNG\nEnd its name in .png."));
    }
    check_distinct(options.preview, path, "raster");
    check_distinct(options.preview, options.mask, "mask");
    check_target(options.preview, options.overwrite);
  }
  check_mask(options);
}

TimedReport write_cells(const std::filesystem::path& path, const Interpolator& surface,
                        const Raster& raster, const WriteOptions& options) {
  const RasterFormat format(path, options);
  const StagedFile staged(path, options.overwrite);
  std::optional<StagedFile> source;
  if (format.name() != "GTiff") source.emplace(path.parent_path() / "cells.tif", false);

  TimedReport report{{.plan = raster.plan()}};
  const Gathered gathered = write_geotiff(source ? source->path() : staged.path(), path.string(),
                                          format, surface, raster, options, report);

  const Stopwatch finishing;
  if (source) {
    convert_raster(source->path(), staged.path(),
                   {format, path.string(), gathered.statistics, surface.engine(), options.progress},
                   report.warnings);
    report.notes.push_back(message("format: ", GDALGetDriverLongName(format.driver())));
  }
  std::optional<StagedFile> picture;
  if (gathered.thumbnail) {
    const std::size_t shown = previewed_band(surface.points());
    picture.emplace(options.preview, options.overwrite);
    draw_preview(surface, raster.grid(), *gathered.thumbnail, gathered.statistics[shown])
        .write_png(picture->path(), options.preview.string());
    picture->check();
    report.notes.push_back(
        message("preview: ", options.preview.string(), " shows ", raster.band_names()[shown]));
  }
  if (options.progress && !options.progress(1)) throw Cancelled();
  staged.commit(format.side_files(path));
  if (picture) picture->commit();
  report.write_seconds += finishing.seconds();
  return report;
}

TimedReport write_timed(const std::filesystem::path& path, const Interpolator& surface,
                        const Grid& grid, const WriteOptions& options) {
  check_output(path, options);
  const Stopwatch planning;
  const Raster raster = surface.on(grid);
  const double planning_seconds = planning.seconds();
  TimedReport report = write_cells(path, surface, raster, options);
  report.compute_seconds += planning_seconds;
  return report;
}

WriteReport write_raster(const std::filesystem::path& path, const Interpolator& surface,
                         const Grid& grid, const WriteOptions& options) {
  return write_timed(path, surface, grid, options);
}

}  // namespace idwgrid
