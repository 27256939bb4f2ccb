// The steps of write_raster() that are of use alone.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "analysis/stepped_surface.hpp"
#include "idwgrid/io.hpp"
#include "io/gdal/output_rules.hpp"

namespace idwgrid {

struct Cube;

struct TimedReport : WriteReport {
  /// Computing and writing overlap, so together they may exceed the time taken.
  double compute_seconds = 0;
  double write_seconds = 0;
  /// For each value, over the cells that have one: their area, and the sum of value times area.
  /// Longitude and latitude give square metres, and no volumes. Nor has a transformed value one.
  std::vector<double> areas;
  std::vector<double> volumes;
  /// The user has asked for measures on the map, whatever its scale.
  bool is_measured_flat = false;
};

/// What turns the cells that are interpolated into those that are written.
struct CellSteps {
  const SteppedSurface& surface;
  CellHeights heights;
};

/// The cells of a raster, or of tiles.
struct ComputedCells {
  ComputedCells(const Raster& raster)  // NOLINT(google-explicit-constructor)
      : source(cells_of(raster)), plan([raster] { return raster.plan(); }) {}
  ComputedCells(CellSource cells, std::function<Plan()> latest, std::size_t all_points)
      : source(std::move(cells)), plan(std::move(latest)), points(all_points) {}

  CellSource source;
  /// It may change while the cells are computed.
  std::function<Plan()> plan;
  /// How many there are, where the surface has only a sample of them.
  std::optional<std::size_t> points;
};

/// Throws whatever write_raster() would for this path and these options, whatever the points.
void check_output(const std::filesystem::path& path, const WriteOptions& options,
                  const OutputRules& rules);

/// Writes the cells of `raster`, described as `surface` and verified against it. The output has
/// passed check_output() and check_raster_size(). The warnings that are known before any cell is
/// computed go to `warn`, where that is set, instead of into the report. With `steps`, `surface` is
/// their readings, and `raster` is of what they interpolate.
TimedReport write_cells(const std::filesystem::path& path, const Interpolator& surface,
                        const ComputedCells& raster, const WriteOptions& options,
                        const OutputRules& rules,
                        const std::function<void(const std::string&)>& warn = {},
                        const CellSteps* steps = nullptr, const Cube* cube = nullptr);

/// Throws UsageError for a caller who writes longitudes and latitudes, and has said neither that
/// the points are `geographic` nor that distances are planar.
void refuse_flat_degrees(const Interpolator& surface, bool crs_is_geographic);

}  // namespace idwgrid
