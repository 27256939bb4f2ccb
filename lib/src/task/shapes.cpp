#include "task/shapes.hpp"

#include <algorithm>
#include <array>

#include "model/names.hpp"

namespace idwgrid {
namespace {

PatchShape usual_patch(const Task& task, const opencl::Traits& traits, bool double_precision) {
  if (traits.is_cpu()) {
    return {double_precision ? traits.lanes / 2 : traits.lanes, kernel_bands(task) <= 2 ? 4U : 2U,
            16};
  }
  // Each cell of a patch takes two registers for each channel, and a GPU's work-item has 255.
  const std::size_t words = (kernel_bands(task) + 1) * (double_precision ? 2 : 1);
  if (words <= 4) return {1, 4, 4};
  return words <= 8 ? PatchShape{1, 2, 4} : words <= 16 ? PatchShape{1, 2, 2} : PatchShape{1, 1, 2};
}

unsigned usual_group(const opencl::Traits& traits, Method method) {
  // A CPU runs a group's work-items one after another, and small groups share out evenly.
  const unsigned on_cpu = method == Method::direct || method == Method::tree ? 1 : 8;
  const unsigned on_gpu = method == Method::weights ? 256 : 128;
  return std::min(traits.is_cpu() ? on_cpu : on_gpu, traits.group_size);
}

/// The default in place of whatever the kernels or the device can't take.
opencl::Shape tuned_shape(const opencl::Traits& traits, Method method, bool double_precision) {
  const auto entry = traits.tuning.find(tuning_name(method, double_precision));
  if (entry == traits.tuning.end()) return {};
  const auto [group, columns, rows] = entry->second;
  const bool is_choice =
      std::ranges::count(patch_choices(traits, method), opencl::Shape{0, columns, rows}) > 0;
  return {std::has_single_bit(group) && group <= largest_tuned_group(traits, method) ? group : 0,
          is_choice ? columns : 0, is_choice ? rows : 0};
}

}  // namespace

std::size_t kernel_bands(const Task& task) {
  constexpr std::array<std::size_t, 4> sizes = {1, 3, 7, Sources::max_bands};
  return task.groups > sizes.size() ? *std::ranges::lower_bound(sizes, task.bands()) : task.bands();
}

Shapes shapes_for(const Task& task, const opencl::Traits& traits, Method method,
                  bool double_precision) {
  const bool is_grid = task.targets.grid().has_value();
  const opencl::Shape tuned = is_grid && task.bands() == 1
                                  ? tuned_shape(traits, method, double_precision)
                                  : opencl::Shape();
  PatchShape patch = usual_patch(task, traits, double_precision);
  if (tuned.columns > 0) patch = {patch.lanes, tuned.columns, tuned.rows};
  return {.of_cells = patch,
          .of_targets = is_grid ? patch : PatchShape{patch.lanes, 1, 1},
          .group = tuned.group > 0 ? tuned.group : usual_group(traits, method),
          .is_group_tuned = tuned.group > 0};
}

std::string tuning_name(Method method, bool double_precision) {
  return message(name_of(method), double_precision ? "-double" : "-single");
}

std::size_t largest_tuned_group(const opencl::Traits& traits, Method method) {
  // A CPU's driver keeps a whole group's private arrays on one thread's stack, which may be 2 MiB,
  // and crashes beyond it. A patch takes up to 65 KiB. No GPU has been quicker above 512.
  return std::min<std::size_t>(
      {traits.largest_group, std::size_t{8} * usual_group(traits, method), 512});
}

std::vector<opencl::Shape> patch_choices(const opencl::Traits& traits, Method method) {
  if (method != Method::direct && method != Method::tree) return {};
  // A CPU's strips take up to four rows.
  if (traits.is_cpu()) return {{0, 1, 16}, {0, 2, 8}, {0, 2, 16}, {0, 4, 4}, {0, 4, 8}, {0, 4, 16}};
  return {{0, 2, 2}, {0, 2, 4}, {0, 4, 2}, {0, 4, 4}, {0, 4, 8}, {0, 8, 4}};
}

}  // namespace idwgrid
