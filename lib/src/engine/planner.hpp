// Chooses the method and the processor that finish first, among those that the engine allows.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "task/method.hpp"

namespace idwgrid {

/// Starts the drivers and lists their devices. Tests put imitations here.
using DeviceFinder = std::function<std::vector<opencl::Device>(unsigned threads)>;

/// The devices that Engine::device allows: all for "auto", none for "host". Throws DeviceError
/// where it names one that isn't there.
[[nodiscard]] std::vector<opencl::Device> allowed_devices(const Engine& engine,
                                                          const DeviceFinder& find_devices);

/// Opens the GPUs on another thread while a job reads so many bytes of points, where the engine
/// names a device or the job is likely to be worth one. Destroying the result waits for that.
[[nodiscard]] std::future<void> start_devices(const Engine& engine, Fit fit,
                                              std::uintmax_t input_bytes);

/// As tasks_for, but a series is one task where the host finishes that sooner than a task for each
/// pattern of gaps.
[[nodiscard]] std::vector<Task> plan_tasks(const Interpolator& surface, const Targets& targets,
                                           const OtherPoints& others, bool wants_weight_sums);

struct Prepared {
  Plan plan;
  bool on_host = true;
  /// One for each task.
  std::vector<std::unique_ptr<Evaluator>> evaluators;
};

/// "auto" passes over OpenCL's CPUs, and compiles for a GPU only once that pays.
/// Where the best choice fails to start, the next is tried. Throws where none is left.
/// The devices with the `failed` names are passed over.
[[nodiscard]] Prepared plan_and_prepare(const std::vector<Task>& tasks,
                                        const DeviceFinder& find_devices,
                                        const std::vector<std::string>& failed = {});

/// The advice for a job that went on after this failure.
[[nodiscard]] std::string advice_after(const DeviceError& error);

}  // namespace idwgrid
