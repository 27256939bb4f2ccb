// What every method keeps on a device: the frame, the packed points, a window's targets and values.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "task/packing.hpp"
#include "task/shapes.hpp"

namespace idwgrid {

/// The kernels' `uint4 window`: first column, first row, columns, rows.
using KernelWindow = std::array<std::uint32_t, 4>;

/// Calls `use` with a value of the arithmetic's type.
template <typename Use>
decltype(auto) with_real(const Arithmetic& arithmetic, const Use& use) {
  return arithmetic.double_precision ? use(0.0) : use(0.0F);
}

/// As many points as one work-item may take on a device that cuts long loops short. Its
/// compiler unrolls little, so a point on a patch may take hundreds of rounds.
inline constexpr std::size_t short_loop_points = 64;

/// The refusal of such a device, where a work-item may have to take more points. Otherwise empty.
[[nodiscard]] Prose refusal_of_long_loops(const Processor& processor, double points);

/// An offer, or the refusal that a device without doubles or room for the points gives.
[[nodiscard]] Offer offer_on(const Task& task, const Processor& processor,
                             const Arithmetic& arithmetic, double seconds);

/// What a method's programs depend on. It is known before the device is opened.
class KernelPlan {
 public:
  KernelPlan(const Task& task, opencl::Device device, Method method, const Arithmetic& arithmetic);

  [[nodiscard]] const Task& task() const { return *task_; }
  [[nodiscard]] const opencl::Device& device() const { return device_; }
  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }
  [[nodiscard]] const Shapes& shapes() const { return shapes_; }
  /// The kernels' CHANNELS.
  [[nodiscard]] std::size_t channel_count() const { return kernel_bands(*task_) + 1; }

  /// The defines of kernels/power.cl, metric.cl, accumulator.cl and patch.cl.
  [[nodiscard]] opencl::Defines defines(const PatchShape& shape = {}) const;
  /// The kernels of `file`, after kernels/patch.cl and what it needs.
  [[nodiscard]] opencl::Recipe for_patches(const std::string& file,
                                           const opencl::Defines& defines) const;

 private:
  const Task* task_;
  opencl::Device device_;
  Arithmetic arithmetic_;
  Shapes shapes_;
};

class DeviceTask : public KernelPlan {
 public:
  /// `points` outlives this object.
  DeviceTask(const opencl::Device& device, Method method, const PointList& points,
             const Arithmetic& arithmetic);

  [[nodiscard]] const opencl::Buffer& frame() const { return frame_; }
  [[nodiscard]] const opencl::Buffer& positions() const { return positions_; }
  [[nodiscard]] const opencl::Buffer& channels() const { return channels_; }
  [[nodiscard]] const opencl::Buffer& places() const { return places_; }

  /// The bytes that one buffer of a batch may take, out of `buffers` such.
  [[nodiscard]] std::size_t buffer_budget(std::size_t buffers) const;

  /// The window, grown to whole patches. For places, sends those of the window to the device.
  [[nodiscard]] KernelWindow send_window(const Window& window, const PatchShape& shape = {});
  /// Sends these places, in this order.
  [[nodiscard]] KernelWindow send_places(std::span<const std::size_t> places);

  /// Room for each band of each target of `padded`.
  [[nodiscard]] const opencl::Buffer& values(const KernelWindow& padded);
  /// Brings those values back. `padded` holds the window. `compute`, if any, is called with rising
  /// counts up to all of `padded`'s rows, and queues the kernels for that many.
  void fetch_values(const KernelWindow& padded, const Window& window, const Output& output,
                    const std::function<void(std::size_t rows)>& compute = {}) const;
  /// The same for places that went through send_places; no_point marks padding.
  void fetch_values(std::span<const std::size_t> places, const Output& output) const;

 private:
  /// For each of `plane` targets, what Output::store_weight takes; empty where the task gives none.
  [[nodiscard]] std::vector<double> fetch_log_weights(std::size_t plane) const;

  const PointList* points_;
  opencl::Buffer frame_;
  opencl::Buffer positions_;
  opencl::Buffer channels_;
  opencl::Buffer places_;
  opencl::Buffer values_;
};

}  // namespace idwgrid
