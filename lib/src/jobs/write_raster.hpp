// The steps of write_raster() that are of use alone.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "idwgrid/io.hpp"
#include "io/gdal/output_rules.hpp"
#include "io/pictures/preview.hpp"
#include "io/raster/write_blocks.hpp"
#include "jobs/cell_areas.hpp"
#include "pipeline/pipeline.hpp"

namespace idwgrid {

struct Cube;

struct TimedReport : WriteReport {
  /// Computing and writing overlap, so together they may exceed the time taken.
  double compute_seconds = 0;
  double write_seconds = 0;
  /// For each band. Their areas are those of the hooks.
  std::vector<BandStatistics> statistics;
  /// As in Report, where the hooks ask for them.
  std::vector<std::string> maps;
};

/// What a job adds to the writing of a raster. Each may be left out.
struct RasterHooks {
  /// Takes the warnings that are known before any cell is computed, instead of the report.
  std::function<void(const std::string&)> warn;
  /// Needed where the stages have one.
  CovariateAt covariate;
  /// Wraps the cells that the engine gives.
  std::function<CellSource(const CellSource&)> watch;
  const Cube* cube = nullptr;
  PreviewStyle style = {};
  bool wants_maps = false;
  const CellAreas* areas = nullptr;
  /// Called when the files are complete and still hidden. If it throws, none of them appears.
  std::function<void(const TimedReport&)> before_commit = {};
};

/// Throws whatever write_raster() would for this path and these options, whatever the points.
void check_output(const std::filesystem::path& path, const WriteOptions& options,
                  const OutputRules& rules);

/// Throws UsageError for a type of whole numbers, where there are errors or probabilities to store.
void check_cell_type(const std::string& type, const Model& model, const Stages& stages);

using StoreCells = std::function<WrittenCells(const CellSource&, const Plan&)>;

/// The steps between the engine and any writer. It divides the pipeline for the grid, and gives
/// `store` the finished and masked cells. Afterwards it throws OutputError where none has a value,
/// and DeviceError where verification fails.
void store_cells(Pipeline& pipeline, const Grid& grid, const WriteOptions& options,
                 const RasterHooks& hooks, TimedReport& report, const StoreCells& store);

/// The output has passed check_output() and check_raster_size(). The pipeline is divided for
/// `grid`.
TimedReport write_cells(const std::filesystem::path& path, Pipeline& pipeline, const Grid& grid,
                        const WriteOptions& options, const OutputRules& rules,
                        const RasterHooks& hooks = {});

/// Throws UsageError for a caller who writes longitudes and latitudes, and has said neither that
/// the points are `geographic` nor that distances are planar.
void refuse_flat_degrees(const Interpolator& surface, bool crs_is_geographic);

}  // namespace idwgrid
