// The shapes that kernels run in: the built-in ones, and those that tuning puts in their place.
#pragma once

#include <string>
#include <vector>

#include "task/arithmetic.hpp"

namespace idwgrid {

/// The targets that one work-item of kernels/patch.cl owns.
struct PatchShape {
  unsigned lanes = 1;
  /// In vectors of `lanes`.
  unsigned columns = 1;
  unsigned rows = 1;

  [[nodiscard]] std::size_t width() const { return std::size_t{lanes} * columns; }
  [[nodiscard]] std::size_t size() const { return width() * rows; }
};

/// For one method's kernels in one task.
struct Shapes {
  /// For targets in rows and columns.
  PatchShape of_cells;
  /// For the task's own targets.
  PatchShape of_targets;
  /// Work-items in a group.
  unsigned group = 1;
  bool is_group_tuned = false;
};

/// The bands that kernels are compiled for. In a job of many groups they come in a few sizes, so
/// that it needs few programs, and those past the task's own hold 0.
[[nodiscard]] std::size_t kernel_bands(const Task& task);

/// Tuning counts for one band onto a grid, which is what it timed.
[[nodiscard]] Shapes shapes_for(const Task& task, const opencl::Traits& traits, Method method,
                                bool double_precision);

/// The entry's name in a Tuning.
[[nodiscard]] std::string tuning_name(Method method, bool double_precision);

/// The largest work-group that tuning may choose.
[[nodiscard]] std::size_t largest_tuned_group(const opencl::Traits& traits, Method method);

/// The patches that tuning may choose from, with the default group; none for a method without.
[[nodiscard]] std::vector<opencl::Shape> patch_choices(const opencl::Traits& traits, Method method);

}  // namespace idwgrid
