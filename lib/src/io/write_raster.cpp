#include "io/write_raster.hpp"

#include <array>
#include <future>
#include <memory>

#include "io/model_settings.hpp"
#include "io/raster/block_writer.hpp"
#include "io/raster/cell_type.hpp"
#include "io/raster/empty_raster.hpp"
#include "io/raster/geotiff.hpp"
#include "io/raster/verifier.hpp"
#include "io/raster/windows.hpp"
#include "io/staged_file.hpp"
#include "io/stopwatch.hpp"
#include "model/checks.hpp"
#include "threads/big_vector.hpp"

namespace idwgrid {
namespace {

std::vector<std::pair<std::string, std::string>> metadata(const Interpolator& surface,
                                                          const Plan& plan) {
  std::vector<std::pair<std::string, std::string>> items{
      {"TIFFTAG_SOFTWARE", "idwgrid " IDWGRID_VERSION},
      {"IDW_TOLERANCE", spelled(surface.engine().tolerance)},
      {"IDW_METHOD", std::string(method_name(plan.method))}};
  for (const auto& [option, value] : settings_of(surface.model())) {
    std::string key = "IDW_";
    for (const char c : option) key += c == '-' ? '_' : static_cast<char>(c - 'a' + 'A');
    items.emplace_back(key, value);
  }
  return items;
}

template <typename Stored>
Stored checked_nodata(const WriteOptions& options) {
  if (const auto nodata = stored_nodata<Stored>(options.nodata)) return *nodata;
  throw UsageError(message(options.type, " can't hold the nodata value ",
                           options.nodata.value_or(0), "\nChoose another --nodata or --type."));
}

/// Computes each window on this thread while another thread writes the one before.
template <typename Stored>
void stream(const Raster& raster, GridSize size, BlockWriter<Stored>& writer, Verifier& verifier,
            const Progress& progress, WriteReport& report) {
  using Cell = Computed<Stored>;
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
    const Progress overall = [&](double share) { return progress((done + share * area) / total); };

    const Stopwatch computing;
    raster.read(window, cells, progress ? overall : Progress{});
    report.compute_seconds += computing.seconds();
    done += area;
    verifier.capture<Cell>(window, cells);

    if (writing.valid()) report.write_seconds += writing.get();
    writing = std::async(std::launch::async, [&writer, window, cells] {
      const Stopwatch watch;
      writer.write(window, cells);
      return watch.seconds();
    });
  });
  report.write_seconds += writing.get();
}

template <typename Stored>
WriteReport write_as(const std::filesystem::path& path, const Interpolator& surface,
                     const Raster& raster, const WriteOptions& options) {
  const Grid& grid = raster.grid();
  const auto nodata = checked_nodata<Stored>(options);
  using Tagged = std::conditional_t<sizeof(Stored) == 8, Stored, double>;
  const RasterHeader header{grid,
                            surface.points().crs,
                            cell_type_named(options.type),
                            static_cast<Tagged>(nodata),
                            raster.band_names(),
                            metadata(surface, raster.plan())};

  // The engine has half of the memory. Ours holds two windows, and blocks that are no larger: one
  // being filled, and one that GDAL may copy to interleave or compress.
  const std::size_t most_cells =
      surface.engine().memory / 2 / 4 / (header.band_names.size() * sizeof(Computed<Stored>));

  const Stopwatch opening;
  const StagedFile staged(path, options.overwrite);
  GeoTiff file(staged.path(), path.string(), header, options.creation_options,
               tile_side(most_cells));
  const GridSize size = window_size(grid, file.block_size(), most_cells);
  BlockWriter<Stored> writer(file, header, nodata, surface.points().bands.size());
  WriteReport report{.plan = raster.plan(), .write_seconds = opening.seconds()};

  Verifier verifier(surface, grid, options.verify);
  stream(raster, size, writer, verifier, options.progress, report);
  if (!writer.any_value()) throw OutputError(why_empty(surface, grid));
  report.verified = verifier.size();
  report.worst_error = verifier.worst_error(options.progress);

  const Stopwatch closing;
  report.warnings = file.close();
  if (options.progress && !options.progress(1)) throw Cancelled();
  staged.commit();
  report.write_seconds += closing.seconds();
  return report;
}

}  // namespace

void check_output(const std::filesystem::path& path, const WriteOptions& options) {
  const std::string extension = path.extension().string();
  if (!EQUAL(extension.c_str(), ".tif") && !EQUAL(extension.c_str(), ".tiff")) {
    throw UsageError(message("the output \"", path.string(),
                             "\" is not named as a GeoTIFF\nEnd its name in .tif or .tiff."));
  }
  with_stored_type(cell_type_named(options.type),
                   [&](auto zero) { checked_nodata<decltype(zero)>(options); });
  check_creation_options(options.creation_options);
  check_target(path, options.overwrite);
}

WriteReport write_cells(const std::filesystem::path& path, const Interpolator& surface,
                        const Raster& raster, const WriteOptions& options) {
  WriteReport report;
  with_stored_type(cell_type_named(options.type), [&](auto zero) {
    report = write_as<decltype(zero)>(path, surface, raster, options);
  });
  return report;
}

WriteReport write_raster(const std::filesystem::path& path, const Interpolator& surface,
                         const Grid& grid, const WriteOptions& options) {
  check_output(path, options);
  const Stopwatch planning;
  const Raster raster = surface.on(grid);
  const double planning_seconds = planning.seconds();
  WriteReport report = write_cells(path, surface, raster, options);
  report.compute_seconds += planning_seconds;
  return report;
}

}  // namespace idwgrid
