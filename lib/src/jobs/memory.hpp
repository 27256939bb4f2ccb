// Whether a job's points may go to disk, and what it says where they can't.
#pragma once

#include <memory>
#include <new>
#include <string>

#include "jobs/run.hpp"

namespace idwgrid {

/// The model as tiles see it, before the barriers' file is read.
[[nodiscard]] Model model_for_tiles(const Settings& settings);

/// Why the job needs all of its points at once; empty where it doesn't.
[[nodiscard]] Prose obstacle_to_tiles(Job job, const Settings& settings);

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
