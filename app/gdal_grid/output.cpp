#include "gdal_grid/output.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "base/progress.hpp"
#include "io/write/raster/cell_type.hpp"
#include "io/write/raster/staged_raster.hpp"
#include "io/write/raster/windows.hpp"
#include "messages.hpp"
#include "model/checks.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

/// Its errors name gdal_grid's options.
RasterFormat format_for(const Request& request) {
  try {
    return {request.output, request.writing};
  } catch (const UsageError& error) {
    std::string text = error.what();
    for (const auto& [ours, theirs] : {std::pair{"with --format", "with -of"},
                                       {"a --type", "-ot"},
                                       {" For a picture, use --preview.", ""}}) {
      const std::size_t place = text.rfind(ours);
      if (place != std::string::npos) text.replace(place, std::string_view(ours).size(), theirs);
    }
    throw UsageError(text);
  }
}

/// For a value that doesn't fit: the nearest end of an integer type, or an infinity.
template <typename Stored>
Stored saturated(double value) {
  using Limits = std::numeric_limits<Stored>;
  if constexpr (Limits::is_integer) {
    return value < 0 ? Limits::min() : value > 0 ? Limits::max() : 0;
  } else {
    return static_cast<Stored>(value);
  }
}

/// Stores windows in the file's blocks, and counts the cells that deserve a warning.
template <typename Stored>
class SaturatingWriter {
 public:
  SaturatingWriter(GeoTiff& file, std::optional<double> nodata)
      : file_(file),
        nodata_(nodata),
        blank_(
            narrowed<Stored>(nodata.value_or(0)).value_or(saturated<Stored>(nodata.value_or(0)))),
        block_(file.block_size().columns * file.block_size().rows) {}

  void write(const Window& window, const std::vector<std::span<double>>& bands) {
    const GridSize size = file_.block_size();
    for_each_piece(window, size, [&](const Window& block) {
      for (std::size_t band = 0; band < bands.size(); ++band) {
        for (std::size_t row = 0; row < block.rows; ++row) {
          const auto line = bands[band].subspan(
              (block.row + row - window.row) * window.columns + block.column - window.column,
              block.columns);
          std::ranges::transform(line, &block_[row * size.columns],
                                 [&](double cell) { return stored(cell); });
        }
        file_.write(band, block, block_.data());
      }
    });
  }

  void add_warnings(const std::string& type, std::vector<std::string>& warnings) const {
    if (values_ == 0)
      warnings.emplace_back("no cell has a value\nCheck the extent and the radius.");
    if (unfit_ > 0) {
      warnings.push_back(message(type, " can't hold the value of ", counted(unfit_, "cell"),
                                 "\nChoose a wider -ot."));
    }
    if (!nodata_) return;
    if (!stored_nodata<Stored>(nodata_)) {
      warnings.push_back(message(type, " can't hold nodata=", *nodata_, ", so empty cells are ",
                                 +blank_, " and pass for values\nChoose another nodata or -ot."));
    } else if (as_nodata_ > 0) {
      warnings.push_back(message("the value of ", counted(as_nodata_, "cell"),
                                 " equals nodata=", *nodata_, "\nChoose another nodata."));
    }
  }

 private:
  Stored stored(double cell) {
    if (std::isnan(cell)) return blank_;
    const std::optional<Stored> fitted = narrowed<Stored>(cell);
    const Stored value = fitted ? *fitted : saturated<Stored>(cell);
    ++values_;
    unfit_ += fitted ? 0 : 1;
    as_nodata_ += value == blank_ ? 1 : 0;
    return value;
  }

  GeoTiff& file_;
  std::optional<double> nodata_;
  Stored blank_;
  std::vector<Stored> block_;
  std::size_t values_ = 0;
  std::size_t unfit_ = 0;
  std::size_t as_nodata_ = 0;
};

template <typename Stored>
std::optional<Nodata> tag_for(std::optional<double> nodata) {
  if (!nodata) return std::nullopt;
  if constexpr (std::is_integral_v<Stored> && sizeof(Stored) == 8) {
    return stored_nodata<Stored>(nodata);
  } else {
    return *nodata;
  }
}

/// Gives `consume` each window, with its cells in every band.
template <typename Consume>
void for_each_window(std::span<MeasuredBand> bands, GridSize size, const Progress& progress,
                     Consume consume) {
  const Window whole = bands[0].raster().grid().whole();
  const auto total = static_cast<double>(whole.cells() * bands.size());
  double done = 0;
  for_each_piece(whole, size, [&](const Window& window) {
    const auto area = static_cast<double>(window.cells());
    std::vector<std::span<double>> cells;
    for (MeasuredBand& band : bands) {
      cells.push_back(
          band.read(window, [&](double share) { return progress((done + share * area) / total); }));
      done += area;
    }
    consume(window, cells);
  });
}

}  // namespace

RasterOutput::RasterOutput(const Request& request)
    : request_(request), format_(format_for(request)) {
  rules_.protect_points(request.source);
  rules_.protect_points(request.clip.source);
  rules_.inputs.push_back(request.crs);
  rules_.check(request.output);
}

std::vector<std::string> RasterOutput::write(std::span<MeasuredBand> bands, const std::string& crs,
                                             const Engine& engine, const Progress& progress) const {
  report_progress(progress, 0);
  const StagedRaster staged(request_.output, format_, rules_);

  RasterHeader header{bands[0].raster().grid(), crs, cell_type_named(request_.writing.type)};
  header.band_names.resize(bands.size());
  // A band reads its value and at most two statistics.
  const std::size_t max_cells = engine.memory / 2 / (bands.size() * 3 * sizeof(double));
  std::vector<std::string> warnings;
  with_stored_type(header.type, [&]<typename Stored>(Stored) {
    const std::optional<Nodata> tag = tag_for<Stored>(request_.algorithm.nodata);
    header.tags_nodata = tag.has_value();
    if (tag) header.nodata = *tag;
    GeoTiff file = staged.create(header, tile_side(max_cells), engine.threads);
    SaturatingWriter<Stored> writer(file, request_.algorithm.nodata);
    for_each_window(bands, window_size(header.grid, file.block_size(), max_cells), progress,
                    [&](const Window& window, const auto& cells) { writer.write(window, cells); });
    warnings = file.close();
    writer.add_warnings(GDALGetDataTypeName(header.type), warnings);
  });
  staged.convert({}, engine, progress, warnings);
  report_progress(progress, 1);
  staged.commit();
  return warnings;
}

}  // namespace idwgrid::app::gdal_grid
