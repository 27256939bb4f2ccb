// The steps between the engine and the writer.
#pragma once

#include <optional>

#include "analysis/verifier.hpp"
#include "io/mask/mask.hpp"
#include "io/raster/write_blocks.hpp"
#include "jobs/write_raster.hpp"

namespace idwgrid {

/// The cells of `raster`, verified against `surface` and masked.
class SurfaceCells {
 public:
  /// Reads the mask. Of the options, also `verify` and `progress` count. `surface`, `options` and
  /// `report` must outlive this. `steps` are as write_cells takes them.
  SurfaceCells(const Interpolator& surface, const ComputedCells& raster,
               const WriteOptions& options, TimedReport& report, const CellSteps* steps = nullptr);
  SurfaceCells(const SurfaceCells&) = delete;
  SurfaceCells& operator=(const SurfaceCells&) = delete;

  [[nodiscard]] const CellSource& source() const { return source_; }

  /// Once they are written. Throws OutputError where none has a value, and as Verifier does.
  void check(const WrittenCells& written) const;

 private:
  [[nodiscard]] bool is_in_degrees() const;

  const Interpolator& surface_;
  const WriteOptions& options_;
  TimedReport& report_;
  Steps steps_;
  std::optional<Mask> mask_;
  Verifier verifier_;
  CellSource source_;
  std::function<Plan()> plan_;
};

}  // namespace idwgrid
