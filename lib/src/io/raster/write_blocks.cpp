#include "io/raster/write_blocks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <numeric>

#include "base/big_vector.hpp"
#include "base/compiler.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "idwgrid/errors.hpp"
#include "io/raster/cell_type.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// Large enough to fill a device, and small enough that most writing overlaps computing.
std::size_t ideal_cells(const Grid& grid) {
  return std::clamp(grid.whole().cells() / 24, std::size_t{4} << 20U, std::size_t{16} << 20U);
}

/// Of a short run of values, none of them nodata, whose cells have this area each.
template <typename Stored>
BandStatistics statistics_of_run(std::span<const Stored> values, double area) {
  // Separate lanes let the loop vectorise, and differences from a value keep the squares' digits.
  constexpr std::size_t lanes = 8;
  const auto pivot = static_cast<double>(values[0]);
  std::array<Stored, lanes> low;
  low.fill(values[0]);
  std::array<Stored, lanes> high = low;
  std::array<double, lanes> sums{};
  std::array<double, lanes> square_sums{};
  const auto take = [&](const Stored* from, std::size_t size) {
    IDWGRID_UNROLL(1)
    for (std::size_t lane = 0; lane < size; ++lane) {
      const Stored value = from[lane];
      low[lane] = low[lane] < value ? low[lane] : value;
      high[lane] = high[lane] > value ? high[lane] : value;
      const double difference = static_cast<double>(value) - pivot;
      sums[lane] += difference;
      square_sums[lane] += difference * difference;
    }
  };
  const std::size_t rest = values.size() % lanes;
  for (std::size_t i = rest; i < values.size(); i += lanes) take(&values[i], lanes);
  take(values.data(), rest);

  const auto count = static_cast<double>(values.size());
  const double sum = std::reduce(sums.begin(), sums.end());
  const double square_sum = std::reduce(square_sums.begin(), square_sums.end());
  BandStatistics run = {.count = values.size(),
                        .min = static_cast<double>(std::ranges::min(low)),
                        .max = static_cast<double>(std::ranges::max(high)),
                        .mean = pivot + sum / count,
                        .squares = std::max(square_sum - sum * sum / count, 0.0),
                        .area = area * count};
  run.volume = run.mean * run.area;
  if (run.max <= 0) {
    run.volume_below = -run.volume;
  } else if (run.min < 0) {
    run.volume_below = area * std::transform_reduce(
                                  values.begin(), values.end(), 0.0, std::plus(), [](Stored value) {
                                    return std::max(-static_cast<double>(value), 0.0);
                                  });
  }
  return run;
}

/// Replaces the sums by area of such a run, whose cells each have an area of their own.
template <typename Stored>
void weigh_by(const double* areas, std::span<const Stored> values, BandStatistics& run) {
  const auto sum_of = [&](const auto& term) {
    return std::transform_reduce(
        values.begin(), values.end(), areas, 0.0, std::plus(),
        [&](Stored value, double area) { return area * term(static_cast<double>(value)); });
  };
  run.area = std::reduce(areas, areas + values.size());
  run.volume = sum_of(std::identity());
  run.volume_below = run.min < 0 ? sum_of([](double value) { return std::max(-value, 0.0); }) : 0;
}

template <typename Stored>
class BlockWriter {
 public:
  using Cell = Computed<Stored>;

  BlockWriter(const CellSource& source, const BlockSink& sink, const Streaming& how)
      : source_(source),
        sink_(sink),
        how_(how),
        padded_(sink.block_size.columns * sink.block_size.rows),
        written_{std::vector<BandStatistics>(source.band_names.size())} {}

  WrittenCells run() {
    const Window whole = source_.grid.whole();
    const std::size_t bands = source_.band_names.size();
    const GridSize size = window_size(source_.grid, sink_.block_size,
                                      max_window_cells(source_, sink_.type, how_.engine.memory));
    BigVector<Cell> computed(size.columns * size.rows * bands);
    std::array<BigVector<Stored>, 2> blocks;
    // Declared after the blocks, so that an exception waits for the writer before freeing them.
    std::future<void> writing;
    std::size_t done = 0;
    for_each_piece(whole, size, [&](const Window& window) {
      const std::span<Cell> cells(computed.data(), window.cells() * bands);
      const Stopwatch computing;
      source_.read(window, cells, part_of(how_.progress, done, window.cells(), whole.cells()));
      std::swap(blocks[0], blocks[1]);
      blocks[0].resize(computed.size());
      convert(window, cells, blocks[0].data());
      written_.compute_seconds += computing.seconds();
      done += window.cells();

      if (writing.valid()) writing.get();
      // Where memory is too short for another thread, get() does the writing.
      writing = std::async(std::launch::async | std::launch::deferred,
                           [this, window, first = blocks[0].data()] { write(window, first); });
    });
    writing.get();
    return written_;
  }

 private:
  /// What some rows of one band add to the WrittenCells.
  struct Converted {
    BandStatistics statistics;
    std::size_t saturated = 0;
    std::size_t equal_to_nodata = 0;
    std::optional<Cell> first_fault;
  };

  /// The most cells of a row that are converted at once. They stay in the processor's first cache.
  static constexpr std::size_t run_size = 1024;

  [[nodiscard]] Stored nodata_of(std::size_t band) const {
    return std::visit([](auto value) { return static_cast<Stored>(value); }, sink_.nodata[band]);
  }

  /// Where a block of a window starts, among the converted cells. They lie band after band, and
  /// block after block, and a block at the grid's edge takes only the room of its cells.
  static std::size_t start_of(const Window& block, std::size_t band, const Window& window) {
    return band * window.cells() + (block.row - window.row) * window.columns +
           (block.column - window.column) * block.rows;
  }

  /// `window` holds whole blocks. Each thread takes a strip of their rows at a time.
  void convert(const Window& window, std::span<Cell> cells, Stored* blocks) {
    const std::size_t rows = std::max<std::size_t>((1U << 16U) / window.columns, 1);
    const std::size_t strips = (window.rows + rows - 1) / rows;
    std::vector<Converted> found(strips * source_.band_names.size());
    const auto convert_strip = [&](std::size_t band, std::size_t top) {
      const std::size_t bottom = std::min(top + rows, window.rows);
      const auto start = [&](std::size_t row) {
        return (band * window.rows + row) * window.columns;
      };
      Converted own;
      if (window.columns > sink_.block_size.columns || how_.cell_areas) {
        for (std::size_t row = top; row < bottom; ++row)
          convert_row(window, band, row, &cells[start(row)], blocks, own);
        return own;
      }
      // The blocks of a narrow window lie as its cells do, so a run may go on from row to row.
      for (std::size_t i = start(top); i < start(bottom); i += run_size) {
        convert_run({}, &cells[i], nodata_of(band),
                    {blocks + i, std::min(run_size, start(bottom) - i)}, own);
      }
      return own;
    };
    const std::size_t grain = std::max<std::size_t>((1U << 16U) / window.cells(), 1);
    parallel_for(found.size() + 1, grain, how_.engine.threads,
                 [&](std::size_t first, std::size_t last) {
                   if (first == 0 && how_.watch) how_.watch(window, cells);
                   for (std::size_t i = std::max<std::size_t>(first, 1) - 1; i + 1 < last; ++i)
                     found[i] = convert_strip(i / strips, i % strips * rows);
                 });
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (const auto fault = found[i].first_fault; fault && !how_.saturates)
        refuse(*fault, i / strips, narrowed<Stored>(*fault));
      written_.statistics[i / strips].merge(found[i].statistics);
      written_.saturated += found[i].saturated;
      written_.equal_to_nodata += found[i].equal_to_nodata;
    }
  }

  /// `row` counts from the window's first.
  void convert_row(const Window& window, std::size_t band, std::size_t row, const Cell* cells,
                   Stored* blocks, Converted& found) const {
    const Stored nodata = nodata_of(band);
    const std::size_t within = row % sink_.block_size.rows;
    const Window across = {window.column, window.row + row - within, window.columns,
                           std::min(sink_.block_size.rows, window.rows - (row - within))};
    for_each_piece(across, sink_.block_size, [&](const Window& block) {
      Stored* line = blocks + start_of(block, band, window) + within * block.columns;
      for_each_piece({block.column, window.row + row, block.columns, 1}, {run_size, 1},
                     [&](const Window& run) {
                       convert_run(run, cells + (run.column - window.column), nodata,
                                   {line + (run.column - block.column), run.columns}, found);
                     });
    });
  }

  void convert_run(const Window& run, const Cell* cells, Stored nodata, std::span<Stored> out,
                   Converted& found) const {
    const StoredCells stored = store<Stored>({cells, out.size()}, nodata, out.data());
    for (std::size_t i = 0; stored.faults > 0 && i < out.size(); ++i) {
      const std::optional<Stored> fitted = narrowed<Stored>(cells[i]);
      if (std::isnan(cells[i]) || (fitted && *fitted != nodata)) continue;
      if (!found.first_fault) found.first_fault = cells[i];
      out[i] = saturated<Stored>(cells[i]);
      found.saturated += fitted ? 0 : 1;
      found.equal_to_nodata += out[i] == nodata ? 1 : 0;
    }
    if (how_.saturates || stored.faults > 0 || stored.values == 0) {
      found.statistics.count += stored.values;
      return;
    }
    // The areas and the values of the cells that have one.
    std::array<double, run_size> areas;
    std::array<Stored, run_size> some;
    if (how_.cell_areas) how_.cell_areas(run.column, run.row, {areas.data(), out.size()});
    const bool has_gaps = stored.values < out.size();
    for (std::size_t i = 0, count = 0; has_gaps && i < out.size(); ++i) {
      some[count] = out[i];
      if (how_.cell_areas) areas[count] = areas[i];
      count += std::isnan(cells[i]) ? 0 : 1;
    }
    const std::span<const Stored> values(has_gaps ? some.data() : out.data(), stored.values);
    BandStatistics own = statistics_of_run(values, how_.cell_area);
    if (how_.cell_areas) weigh_by(areas.data(), values, own);
    found.statistics.merge(own);
  }

  void write(const Window& window, Stored* blocks) {
    const Stopwatch storing;
    const std::size_t columns = sink_.block_size.columns;
    for_each_piece(window, sink_.block_size, [&](const Window& block) {
      for (std::size_t band = 0; band < source_.band_names.size(); ++band) {
        Stored* cells = blocks + start_of(block, band, window);
        if (block.cells() < padded_.size()) {
          std::ranges::fill(padded_, nodata_of(band));
          for (std::size_t row = 0; row < block.rows; ++row)
            std::copy_n(cells + row * block.columns, block.columns, &padded_[row * columns]);
          cells = padded_.data();
        }
        sink_.write(band, block, cells);
      }
    });
    if (sink_.flush) sink_.flush();
    written_.write_seconds += storing.seconds();
  }

  [[noreturn]] void refuse(Cell cell, std::size_t band, std::optional<Stored> fitted) const {
    const std::string value = message("band \"", source_.band_names[band], "\" has ",
                                      std::isinf(cell) ? "a value" : message("the value ", cell));
    throw OutputError(fitted ? prose(value, ", which would be stored as nodata, ", +*fitted, '\n',
                                     sink_.other_nodata)
                             : prose(value, ", which doesn't fit ", GDALGetDataTypeName(sink_.type),
                                     '\n', sink_.wider_type));
  }

  const CellSource& source_;
  const BlockSink& sink_;
  const Streaming& how_;
  /// A block at the grid's edge, filled up with nodata.
  std::vector<Stored> padded_;
  WrittenCells written_;
};

}  // namespace

void BandStatistics::merge(const BandStatistics& more) {
  if (more.count == 0) return;
  // Chan's rule.
  const auto before = static_cast<double>(count);
  count += more.count;
  const double step = more.mean - mean;
  const double share = static_cast<double>(more.count) / static_cast<double>(count);
  squares += more.squares + before * share * step * step;
  mean += step * share;
  min = std::min(min, more.min);
  max = std::max(max, more.max);
  area += more.area;
  volume += more.volume;
  volume_below += more.volume_below;
}

std::size_t tile_side(std::size_t max_cells) {
  std::size_t side = quick_side;
  while (side > smallest_tile && side * side > max_cells) side /= 2;
  return side;
}

GridSize window_size(const Grid& grid, GridSize block, std::size_t max_cells) {
  if (block.columns * block.rows > max_cells) {
    throw UsageError(prose("the working memory doesn't hold every band of a block of ",
                           block.columns, " x ", block.rows, " cells\nRaise ", "memory"_option,
                           "."));
  }
  GridSize step{std::min(std::lcm(block.columns, quick_side), grid.columns()),
                std::min(std::lcm(block.rows, quick_side), grid.rows())};
  if (step.columns * step.rows > max_cells) step = block;
  const std::size_t cells = std::min(ideal_cells(grid), max_cells);

  // The most whole steps within `room`, at least one; or the whole side where that fits.
  const auto fit = [](std::size_t side, std::size_t unit, std::size_t room) {
    return side <= room ? side : std::min(side, std::max(unit, room / unit * unit));
  };
  // Squarish windows have the fewest points around them for their cells.
  const auto square = static_cast<std::size_t>(std::sqrt(static_cast<double>(cells)));
  const std::size_t rows = fit(grid.rows(), step.rows, std::min(square, cells / step.columns));
  const std::size_t columns = fit(grid.columns(), step.columns, cells / rows);
  return {columns, fit(grid.rows(), step.rows, cells / columns)};
}

std::size_t max_window_cells(const CellSource& source, GDALDataType type, std::size_t memory) {
  // A window as it is computed, two as they are stored, and a block that GDAL may copy to
  // interleave or compress.
  const std::size_t bands = 4 * source.band_names.size() + source.scratch_bands;
  return memory / 2 / (bands * (type == GDT_Float32 ? sizeof(float) : sizeof(double)));
}

WrittenCells write_blocks(const CellSource& source, const BlockSink& sink, const Streaming& how) {
  WrittenCells written;
  with_stored_type(sink.type, [&]<typename Stored>(Stored) {
    written = BlockWriter<Stored>(source, sink, how).run();
  });
  return written;
}

}  // namespace idwgrid
