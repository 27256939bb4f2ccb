#include "io/write_raster.hpp"

#include <array>
#include <future>
#include <memory>
#include <optional>

#include "io/mask/masked_read.hpp"
#include "io/mask/read_mask.hpp"
#include "io/model_settings.hpp"
#include "io/preview/preview.hpp"
#include "io/raster/block_writer.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/conversion.hpp"
#include "io/raster/empty_raster.hpp"
#include "io/raster/geotiff.hpp"
#include "io/raster/verifier.hpp"
#include "io/raster/windows.hpp"
#include "io/staged_file.hpp"
#include "io/stopwatch.hpp"
#include "model/checks.hpp"
#include "model/names.hpp"
#include "threads/big_vector.hpp"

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

template <typename Stored>
Stored checked_nodata(const WriteOptions& options, const RasterFormat& format) {
  const bool would_be_nan = !options.nodata && std::is_floating_point_v<Stored>;
  if (const auto nodata =
          stored_nodata<Stored>(would_be_nan ? format.nodata_for_nan() : options.nodata))
    return *nodata;
  throw UsageError(message(options.type, " can't hold the nodata value ",
                           options.nodata.value_or(0), "\nChoose another --nodata or --type."));
}

/// Computes each window on this thread, while another gives the one before to `consume`.
template <typename Cell, typename Consume>
void stream(const Raster& raster, const Mask* mask, GridSize size, const Progress& progress,
            TimedReport& report, Consume consume) {
  const std::size_t bands = raster.band_names().size();
  const auto total = static_cast<double>(raster.grid().whole().cells());
  std::array<std::unique_ptr<Cell[]>, 2> buffers;
  // Declared after the buffers, so that an exception waits for the writer before freeing them.
  std::future<double> writing;
  double done = 0;

  for_each_piece(raster.grid().whole(), size, [&](const Window& window) {
    std::swap(buffers[0], buffers[1]);
    if (!buffers[0]) {
      const std::size_t count = size.columns * size.rows * bands;
      buffers[0] = std::make_unique_for_overwrite<Cell[]>(count);
      prefer_huge_pages(buffers[0].get(), count * sizeof(Cell));
    }
    const std::span<Cell> cells(buffers[0].get(), window.cells() * bands);
    const auto area = static_cast<double>(window.cells());
    const Progress overall = [&](double share) {
      return !progress || progress((done + share * area) / total);
    };

    const Stopwatch computing;
    if (mask != nullptr) {
      read_masked(raster, *mask, window, cells, overall);
    } else {
      raster.read(window, cells, overall);
    }
    report.compute_seconds += computing.seconds();
    done += area;

    if (writing.valid()) report.write_seconds += writing.get();
    writing = std::async(std::launch::async, [&consume, window, cells] {
      const Stopwatch watch;
      consume(window, cells);
      return watch.seconds();
    });
  });
  report.write_seconds += writing.get();
}

/// What the pass over the cells leaves, besides the GeoTIFF.
struct Gathered {
  std::vector<BandStatistics> statistics;
  std::optional<Thumbnail> thumbnail;
};

/// `path` is the output itself under a temporary name, or a GeoTIFF to copy it from.
template <typename Stored>
Gathered write_geotiff(const std::filesystem::path& path, const std::string& name,
                       const RasterFormat& format, const Interpolator& surface,
                       const Raster& raster, const WriteOptions& options, TimedReport& report) {
  using Cell = Computed<Stored>;
  const Grid& grid = raster.grid();
  const Stopwatch opening;
  const std::optional<Mask> held_mask = read_mask(options, surface.points(), grid, report);
  const Mask* mask = held_mask ? &*held_mask : nullptr;
  const auto nodata = checked_nodata<Stored>(options, format);
  using Tagged = std::conditional_t<sizeof(Stored) == 8, Stored, double>;
  const RasterHeader header{grid,
                            surface.points().crs,
                            cell_type_named(options.type),
                            static_cast<Tagged>(nodata),
                            raster.band_names(),
                            metadata(surface, raster.plan())};

  // The engine has half of the memory. Ours holds two windows, and blocks that are no larger: one
  // being filled, and one that GDAL may copy to interleave or compress. A mask takes a third
  // window.
  const std::size_t most_cells = surface.engine().memory / 2 / (mask != nullptr ? 5 : 4) /
                                 (header.band_names.size() * sizeof(Cell));
  GeoTiff file(path, name, header,
               format.name() == "GTiff" ? format.creation_options(surface.engine().threads)
                                        : CPLStringList(),
               tile_side(most_cells));
  BlockWriter<Stored> writer(file, header, nodata);
  Verifier verifier(surface, grid, options.verify, mask);
  Gathered gathered;
  if (!options.preview.empty()) gathered.thumbnail.emplace(grid);
  const std::size_t shown = previewed_band(surface.points());
  report.write_seconds += opening.seconds();

  stream<Cell>(raster, mask, window_size(grid, file.block_size(), most_cells), options.progress,
               report, [&](const Window& window, std::span<const Cell> cells) {
                 verifier.capture(window, cells);
                 writer.write(window, cells);
                 if (gathered.thumbnail)
                   gathered.thumbnail->add(window, cells.subspan(shown * window.cells()));
               });
  if (std::ranges::none_of(writer.statistics().first(surface.points().bands.size()),
                           &BandStatistics::count)) {
    throw OutputError(why_empty(surface, grid, mask != nullptr));
  }
  report.verified = verifier.size();
  report.worst_error = verifier.worst_error(options.progress);

  const Stopwatch closing;
  gathered.statistics.assign(writer.statistics().begin(), writer.statistics().end());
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
  with_stored_type(cell_type_named(options.type),
                   [&](auto zero) { checked_nodata<decltype(zero)>(options, format); });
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
  Gathered gathered;
  with_stored_type(cell_type_named(options.type), [&](auto zero) {
    gathered = write_geotiff<decltype(zero)>(source ? source->path() : staged.path(), path.string(),
                                             format, surface, raster, options, report);
  });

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
