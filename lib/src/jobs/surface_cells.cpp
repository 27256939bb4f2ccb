#include "jobs/surface_cells.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "io/mask/masked_cells.hpp"
#include "io/mask/read_mask.hpp"
#include "io/raster/cell_type.hpp"
#include "jobs/coverage.hpp"
#include "jobs/empty_raster.hpp"
#include "model/lines.hpp"

namespace idwgrid {
namespace {

/// A whole number would round them up to 360.
CellSource rounding_to_north(const CellSource& source, std::size_t bands) {
  return followed_by(source, [bands](const Window& window, auto cells) {
    std::ranges::replace_if(
        cells.first(bands * window.cells()), [](auto bearing) { return bearing >= 359.5F; }, 0.0F);
  });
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

std::vector<std::size_t> cells_to_verify(const Grid& grid, const std::optional<Mask>& mask,
                                         std::size_t count) {
  auto picks = spread_sample(mask ? mask->cells() : grid.whole().cells(), count);
  if (mask) mask->locate(picks);
  return picks;
}

ComputedCells prepared_cells(Pipeline& pipeline, const Grid& grid, const Progress& progress,
                             TimedReport& report) {
  const Stopwatch preparing;
  pipeline.divide(grid, progress);
  ComputedCells cells = pipeline.on(grid);
  report.compute_seconds += preparing.seconds();
  return cells;
}

}  // namespace

SurfaceCells::SurfaceCells(Pipeline& pipeline, const Grid& grid, const WriteOptions& options,
                           TimedReport& report, const RasterHooks& hooks)
    : surface_(pipeline.readings()),
      options_(options),
      report_(report),
      stages_(pipeline.stages()),
      mask_(mask_for(surface_, options, grid, report)),
      verifier_(pipeline.verifier(grid, cells_to_verify(grid, mask_, options.verify))),
      cells_(prepared_cells(pipeline, grid, options.progress, report)) {
  if (hooks.watch) cells_.source = hooks.watch(cells_.source);
  // Each step wraps those before it. Verification comes first, since the bounds hold for what is
  // interpolated, and the mask last, since it spares the others the tiles outside it.
  cells_.source = followed_by(cells_.source,
                              [this]<typename Cell>(const Window& window, std::span<Cell> cells) {
                                verifier_.capture<Cell>(window, cells);
                              });
  cells_.source = pipeline.restored(cells_.source, hooks.covariate);
  if (stages_.transform == Transform::bearing &&
      GDALDataTypeIsInteger(cell_type_named(options.type)) != 0)
    cells_.source = rounding_to_north(cells_.source, surface_.points().bands.size());
  if (mask_) cells_.source = masked(cells_.source, *mask_);
  report.areas.assign(surface_.points().bands.size(), 0);
  if (is_in_degrees()) cells_.source = summing_areas(cells_.source, report.areas);
}

bool SurfaceCells::is_in_degrees() const {
  return surface_.points().geographic || surface_.model().distance == Distance::sphere;
}

void SurfaceCells::check(const WrittenCells& written) const {
  if (std::ranges::none_of(std::span(written.statistics).first(surface_.points().bands.size()),
                           &BandStatistics::count)) {
    Prose why = why_empty(surface_, cells_.source.grid, mask_.has_value());
    if (stages_.has_covariate())
      why.add(prose("\nThe raster of ", "covariate"_option, " must have values there too."));
    if (stages_.transform == Transform::bearing) why.add("\nDirections that cancel give no value.");
    throw OutputError(why);
  }
  for (std::size_t band = 0; band < report_.areas.size() && !is_in_degrees(); ++band) {
    const BandStatistics& cells = written.statistics[band];
    report_.areas[band] = static_cast<double>(cells.count) * cells_.source.grid.cell().width *
                          cells_.source.grid.cell().height;
    // Directions have no sum, and a mean of logarithms lies below the mean that a sum needs.
    if (stages_.transform != Transform::bearing && stages_.transform != Transform::log)
      report_.volumes.push_back(cells.mean * report_.areas[band]);
  }
  report_.is_measured_flat = surface_.model().distance == Distance::planar;
  report_.plan = plan();
  report_.compute_seconds += written.compute_seconds;
  report_.write_seconds += written.write_seconds;
  report_.verified = verifier_.size();
  report_.worst_error = verifier_.worst_error(options_.progress);
}

}  // namespace idwgrid
