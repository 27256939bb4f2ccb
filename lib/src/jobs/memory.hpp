// Whether a job's points stay in memory, and what it says where they can't.
#pragma once

#include <memory>
#include <new>
#include <string>

#include "jobs/run.hpp"
#include "jobs/tiled_surface.hpp"

namespace idwgrid {

/// How many points the job may hold at once.
[[nodiscard]] std::size_t room_for_points(const Engine& engine);

/// The model as tiles see it, before the barriers' file is read.
[[nodiscard]] Model model_for_tiles(const Settings& settings);

/// Why the job needs all of its points at once; empty where it doesn't.
[[nodiscard]] Prose obstacle_to_tiles(Job job, const Settings& settings);

/// Takes the survey's spilled points. Null where there are none, and where no tiling suits them:
/// they are then brought into memory.
[[nodiscard]] std::unique_ptr<TiledSurface> take_tiles(JobRun& run, const Grid& grid,
                                                       TileJob::Wanted wanted);

/// Adds a note where the points in memory are more than there is room for.
void note_excess_points(JobRun& run);

class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const JobRun& run);

  [[nodiscard]] const char* what() const noexcept override { return text_->c_str(); }

 private:
  /// Copying it can't throw.
  std::shared_ptr<const std::string> text_;
};

}  // namespace idwgrid
