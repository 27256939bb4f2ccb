#include "jobs/surface_cells.hpp"

#include <algorithm>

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

}  // namespace

SurfaceCells::SurfaceCells(const Interpolator& surface, const ComputedCells& raster,
                           const WriteOptions& options, TimedReport& report, const CellSteps* steps)
    : surface_(surface),
      options_(options),
      report_(report),
      steps_(steps != nullptr ? steps->surface.steps() : Steps{}),
      mask_(mask_for(surface, options, raster.source.grid, report)),
      verifier_(steps != nullptr ? steps->surface.interpolated() : surface, raster.source.grid,
                cells_to_verify(raster.source.grid, mask_, options.verify)),
      source_(raster.source),
      plan_(raster.plan) {
  // Each step wraps those before it. Verification comes first, since the bounds hold for what is
  // interpolated, and the mask last, since it spares the others the tiles outside it.
  source_ =
      followed_by(source_, [this]<typename Cell>(const Window& window, std::span<Cell> cells) {
        verifier_.capture<Cell>(window, cells);
      });
  if (steps != nullptr) source_ = steps->surface.restored_cells(source_, steps->heights);
  if (steps_.transform == Transform::bearing &&
      GDALDataTypeIsInteger(cell_type_named(options.type)) != 0)
    source_ = rounding_to_north(source_, surface.points().bands.size());
  if (mask_) source_ = masked(source_, *mask_);
  report.areas.assign(surface.points().bands.size(), 0);
  if (is_in_degrees()) source_ = summing_areas(source_, report.areas);
}

bool SurfaceCells::is_in_degrees() const {
  return surface_.points().geographic || surface_.model().distance == Distance::sphere;
}

void SurfaceCells::check(const WrittenCells& written) const {
  if (std::ranges::none_of(std::span(written.statistics).first(surface_.points().bands.size()),
                           &BandStatistics::count)) {
    Prose why = why_empty(surface_, source_.grid, mask_.has_value());
    if (steps_.has_covariate())
      why.add(prose("\nThe raster of ", "covariate"_option, " must have values there too."));
    if (steps_.transform == Transform::bearing) why.add("\nDirections that cancel give no value.");
    throw OutputError(why);
  }
  for (std::size_t band = 0; band < report_.areas.size() && !is_in_degrees(); ++band) {
    const BandStatistics& cells = written.statistics[band];
    report_.areas[band] =
        static_cast<double>(cells.count) * source_.grid.cell().width * source_.grid.cell().height;
    // Directions have no sum, and a mean of logarithms lies below the mean that a sum needs.
    if (steps_.transform == Transform::none)
      report_.volumes.push_back(cells.mean * report_.areas[band]);
  }
  report_.is_measured_flat = surface_.model().distance == Distance::planar;
  report_.plan = plan_();
  report_.compute_seconds += written.compute_seconds;
  report_.write_seconds += written.write_seconds;
  report_.verified = verifier_.size();
  report_.worst_error = verifier_.worst_error(options_.progress);
}

}  // namespace idwgrid
