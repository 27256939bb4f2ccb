#include "task/host_sums.hpp"

#include <cmath>
#include <numeric>

#include "base/parallel.hpp"

namespace idwgrid {

template <typename Real>
HostPoints<Real>::HostPoints(const PointList& points, const Arithmetic& chosen)
    : task(&points.task()),
      arithmetic(chosen),
      exponent(task->model.power / 2),
      positions(points.size()),
      channels(points.size() * task->channels()),
      parallels(task->metric().is_sphere() ? points.size() : 0) {
  const Packer<Real> packer(*task, arithmetic);
  frame = packer.frame();
  scale = packer.scaled({1, 1});
  points.pack_positions<Real>(packer, 0, positions);
  points.pack_channels<Real>(0, channels);
  parallel_for(parallels.size(), 1U << 14U, task->engine.threads,
               [&](std::size_t first, std::size_t last) {
                 for (std::size_t i = first; i < last; ++i) {
                   const auto [at, offset] = points.position(i);
                   parallels[i] = static_cast<Real>(task->metric().parallel(at.y + offset.y));
                 }
               });
}

HostSums::HostSums(const PointList& points, const Arithmetic& arithmetic)
    : points_(&points),
      unit_(arithmetic.unit),
      packed_(arithmetic.double_precision ? Points(HostPoints<double>(points, arithmetic))
                                          : Points(HostPoints<float>(points, arithmetic))),
      scale_(std::visit([](const auto& packed) { return packed.scale; }, packed_)) {}

void HostSums::place(HostPatch& patch, const Window& targets) const {
  const Task& task = points_->task();
  if (!task.targets.grid()) {
    std::vector<std::size_t> places(targets.columns);
    std::iota(places.begin(), places.end(), targets.column);
    return place(patch, places);
  }
  patch.is_crossed = true;
  patch.centre = {};
  patch.x.resize(targets.columns);
  patch.y.resize(targets.rows);
  for (std::size_t i = 0; i < targets.columns; ++i) {
    patch.x[i] = scaled(task.targets.position(targets.column + i, 0)).x;
  }
  for (std::size_t i = 0; i < targets.rows; ++i) {
    patch.y[i] = scaled(task.targets.position(0, targets.row + i)).y;
  }
  patch.clear_sums(task.channels());
}

void HostSums::place(HostPatch& patch, std::span<const std::size_t> places) const {
  const Task& task = points_->task();
  patch.is_crossed = false;
  patch.centre = {};
  patch.x.clear();
  patch.y.clear();
  patch.left_out.clear();
  for (const std::size_t column : places) {
    const Position position = scaled(task.targets.position(column, 0));
    patch.x.push_back(position.x);
    patch.y.push_back(position.y);
    if (task.targets.leave_out()) patch.left_out.push_back(points_->left_out(column));
  }
  patch.clear_sums(task.channels());
}

void HostSums::store(const HostPatch& patch, const Output& output, const Window& targets,
                     std::size_t column, std::size_t row) const {
  output.throw_if_cancelled();
  const Task& task = points_->task();
  const std::size_t corner = row * patch.pitch() + column;
  const double* weights = &patch.sums[corner];
  for (std::size_t band = 0; band < task.bands(); ++band) {
    output.store_ratios(band, targets, weights + (band + 1) * patch.plane(), weights,
                        patch.pitch());
  }
  if (!task.gives_weight_sums()) return;
  const double of_one = log_weight(task, unit_, 1, 1);
  for (std::size_t y = 0; y < targets.rows; ++y) {
    for (std::size_t x = 0; x < targets.columns; ++x) {
      const std::size_t at = corner + y * patch.pitch() + x;
      output.store_weight(targets.column + x, targets.row + y,
                          patch.nearest.empty()
                              ? of_one + std::log(patch.sums[at])
                              : log_weight(task, unit_, patch.sums[at], patch.nearest[at]));
    }
  }
}

void HostSums::store(const HostPatch& patch, const Output& output,
                     std::span<const std::size_t> places) const {
  for (std::size_t i = 0; i < places.size(); ++i) store(patch, output, {places[i], 0, 1, 1}, i);
}

}  // namespace idwgrid
