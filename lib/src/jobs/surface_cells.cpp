#include "jobs/surface_cells.hpp"

#include <algorithm>

#include "io/mask/masked_cells.hpp"
#include "io/mask/read_mask.hpp"
#include "jobs/coverage.hpp"
#include "jobs/empty_raster.hpp"
#include "model/lines.hpp"

namespace idwgrid {
namespace {

CellSource cells_of(const Raster& raster) {
  return {raster.grid(), raster.band_names(),
          [raster](const Window& window, CellSpan cells, const Progress& progress) {
            std::visit([&](auto typed) { raster.read(window, typed, progress); }, cells);
          }};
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

SurfaceCells::SurfaceCells(const Interpolator& surface, const Raster& raster,
                           const WriteOptions& options, TimedReport& report)
    : surface_(surface),
      options_(options),
      report_(report),
      mask_(mask_for(surface, options, raster.grid(), report)),
      verifier_(surface, raster.grid(), cells_to_verify(raster.grid(), mask_, options.verify)),
      source_(cells_of(raster)) {
  report.plan = raster.plan();
  // Each step wraps those before it. Verification comes first, since the bounds hold for what is
  // interpolated, and the mask last, since it spares the others the tiles outside it.
  source_ =
      followed_by(source_, [this]<typename Cell>(const Window& window, std::span<Cell> cells) {
        verifier_.capture<Cell>(window, cells);
      });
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
    throw OutputError(why_empty(surface_, source_.grid, mask_.has_value()));
  }
  for (std::size_t band = 0; band < report_.areas.size() && !is_in_degrees(); ++band) {
    const BandStatistics& cells = written.statistics[band];
    report_.areas[band] =
        static_cast<double>(cells.count) * source_.grid.cell().width * source_.grid.cell().height;
    report_.volumes.push_back(cells.mean * report_.areas[band]);
  }
  report_.compute_seconds += written.compute_seconds;
  report_.write_seconds += written.write_seconds;
  report_.verified = verifier_.size();
  report_.worst_error = verifier_.worst_error(options_.progress);
}

}  // namespace idwgrid
