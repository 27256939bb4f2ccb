#include "jobs/pass.hpp"

#include <array>
#include <future>
#include <memory>

#include "analysis/verifier.hpp"
#include "base/big_vector.hpp"
#include "base/stopwatch.hpp"
#include "io/mask/masked_read.hpp"
#include "io/pictures/preview.hpp"
#include "io/write/raster/block_writer.hpp"
#include "io/write/raster/empty_raster.hpp"
#include "io/write/raster/windows.hpp"

namespace idwgrid {
namespace {

template <typename Cell>
using Consume = std::function<void(const Window&, std::span<const Cell>)>;

/// Computes each window on this thread, while another gives the one before to `consume`.
template <typename Cell>
void stream(const Raster& raster, const Mask* mask, GridSize size, const Progress& progress,
            TimedReport& report, const Consume<Cell>& consume) {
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

}  // namespace

std::size_t Pass::max_cells(GDALDataType type) const {
  std::size_t cell_bytes = 0;
  with_stored_type(type, [&]<typename Stored>(Stored) { cell_bytes = sizeof(Computed<Stored>); });
  // The engine has half of the memory. Ours holds two windows, and blocks that are no larger: one
  // being filled, and one that GDAL may copy to interleave or compress. A mask takes a third
  // window.
  return surface.engine().memory / 2 / (mask ? 5 : 4) / (raster.band_names().size() * cell_bytes);
}

Gathered Pass::run(const BlockSink& sink, TimedReport& report) const {
  const Grid& grid = raster.grid();
  const Mask* kept = mask ? &*mask : nullptr;
  const GridSize size = window_size(grid, sink.block_size, max_cells(sink.type));
  auto picks = spread_sample(mask ? mask->cells() : grid.whole().cells(), options.verify);
  if (mask) mask->locate(picks);
  Verifier verifier(surface, grid, picks);
  Gathered gathered;
  if (!options.preview.empty()) gathered.thumbnail.emplace(grid);
  const std::size_t shown = previewed_band(surface.points());

  with_stored_type(sink.type, [&]<typename Stored>(Stored) {
    using Cell = Computed<Stored>;
    BlockWriter<Stored> writer(sink, raster.band_names());
    const auto consume = [&](const Window& window, std::span<const Cell> cells) {
      verifier.capture(window, cells);
      writer.write(window, cells);
      if (gathered.thumbnail)
        gathered.thumbnail->add(window, cells.subspan(shown * window.cells()));
    };
    stream<Cell>(raster, kept, size, options.progress, report, consume);
    gathered.statistics.assign(writer.statistics().begin(), writer.statistics().end());
  });
  if (std::ranges::none_of(std::span(gathered.statistics).first(surface.points().bands.size()),
                           &BandStatistics::count)) {
    throw OutputError(why_empty(surface, grid, mask.has_value()));
  }
  report.verified = verifier.size();
  report.worst_error = verifier.worst_error(options.progress);
  return gathered;
}

}  // namespace idwgrid
