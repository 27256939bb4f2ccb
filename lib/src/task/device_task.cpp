#include "task/device_task.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/big_vector.hpp"
#include "base/parallel.hpp"
#include "task/formulas.hpp"

namespace idwgrid {

namespace {

/// The widest angle between a point and a target, in radians; 0 off the sphere.
double widest_arc(const Task& task) {
  if (!task.metric().is_sphere()) return 0;
  const Bounds all = joined(task.sources.bounds(), task.targets.bounds());
  return std::sqrt(task.metric().squared_span(all, all)) / Metric::earth_radius;
}

/// The kernels' ARC_TERMS. It is rounded up, so that more jobs share their programs.
long kernel_arc_terms(const Task& task) {
  if (!task.metric().is_sphere()) return 0;
  const double haversine = std::pow(std::sin(widest_arc(task) / 2), 2);
  return static_cast<long>(round_up(arc_terms<double>(haversine), 6));
}

}  // namespace

Prose refusal_of_long_loops(const Processor& processor, double points) {
  if (!processor || !processor->traits().cuts_long_loops || points <= short_loop_points) return {};
  return prose("its driver cuts long loops short, and this job has too many points for each cell");
}

Offer offer_on(const Task& task, const Processor& processor, const Arithmetic& arithmetic,
               double seconds) {
  if (!processor) return {.double_precision = arithmetic.double_precision, .seconds = seconds};
  const opencl::Traits& traits = processor->traits();
  if (arithmetic.double_precision && !traits.info.double_precision) {
    return {.refusal = prose("it has no double precision, which ",
                             task.metric().is_sphere() ? "the sphere needs"
                             : task.targets.grid()     ? "this tolerance and power need"
                                                       : "places need")};
  }
  // The kernels' haversine is good to 2e-8 at the antipode, and to the last places elsewhere.
  if (widest_arc(task) > 3 && 2e-8 * task.model.power > 0.1 * task.tolerance()) {
    return {.refusal = prose("this ", "tolerance"_option,
                             " is too fine for distances half way round the sphere")};
  }
  const std::size_t bytes = task.sources.size() * std::max<std::size_t>(4, kernel_bands(task) + 1) *
                            arithmetic.real_bytes();
  if (bytes > traits.largest_buffer) return {.refusal = prose("the points don't fit its memory")};
  return {.double_precision = arithmetic.double_precision, .seconds = seconds};
}

KernelPlan::KernelPlan(const Task& task, opencl::Device device, Method method,
                       const Arithmetic& arithmetic)
    : task_(&task),
      device_(std::move(device)),
      arithmetic_(arithmetic),
      shapes_(shapes_for(task, device_.traits(), method, arithmetic.double_precision)) {}

opencl::Defines KernelPlan::defines(const PatchShape& shape) const {
  // With many bands, two products for each cost more than the second reciprocal. A GPU's float
  // reciprocals are quick enough that a pair leaves them idle.
  const bool in_pairs = !device_.traits().is_cpu() && !arithmetic_.double_precision;
  const bool gains = kernel_bands(*task_) <= 2 && task_->metric().is_planar();
  const int sharing = gains ? std::min(arithmetic_.sharing, in_pairs ? 2 : 4) : 1;
  return {{"DOUBLE", arithmetic_.double_precision},
          {"LANES", shape.lanes},
          {"HALVES", whole_halves(task_->model.power / 2)},
          {"METRIC", static_cast<long>(task_->metric().kind())},
          {"ARC_TERMS", kernel_arc_terms(*task_)},
          {"BANDS", kernel_bands(*task_)},
          {"PLACES", !task_->targets.grid()},
          {"LEAVE_OUT", task_->targets.leave_out()},
          {"SCALED", arithmetic_.scaled},
          {"WEIGHT_SUMS", task_->gives_weight_sums()},
          {"PATCH_COLUMNS", shape.columns},
          {"PATCH_ROWS", shape.rows},
          {"SHARING", sharing},
          {"UNIT_WEIGHTS", !task_->sources.has_weights()},
          {"TUNED_GROUP", shapes_.is_group_tuned ? shapes_.group : 0},
          {"NODES", 0}};
}

opencl::Recipe KernelPlan::for_patches(const std::string& file,
                                       const opencl::Defines& defines) const {
  const char* stream = device_.traits().is_cpu() ? "stream_cpu" : "stream_gpu";
  return {{"power", "metric", "accumulator", "patch", "sharing", stream, file}, defines};
}

DeviceTask::DeviceTask(const opencl::Device& device, Method method, const PointList& points,
                       const Arithmetic& arithmetic)
    : KernelPlan(points.task(), device, method, arithmetic), points_(&points) {
  with_real(arithmetic, [&]<typename Real>(Real) {
    const Packer<Real> packer(task(), arithmetic);
    device.upload(frame_, std::array{packer.frame()});
    device.refill<PackedPosition<Real>>(
        positions_, points.size(), 1,
        [&](std::size_t first, auto part) { points.pack_positions(packer, first, part); });
    device.refill<Real>(channels_, points.size(), channel_count(),
                        [&](std::size_t first, auto part) {
                          points.pack_channels(first, part, channel_count() - task().channels());
                        });
  });
}

std::size_t DeviceTask::buffer_budget(std::size_t buffers) const {
  const opencl::Traits& traits = device().traits();
  return std::min(std::min(task().memory, traits.info.memory / 2) / buffers,
                  traits.largest_buffer / 2);
}

KernelWindow DeviceTask::send_window(const Window& window, const PatchShape& shape) {
  const std::size_t columns = round_up(window.columns, shape.width());
  if (!task().targets.grid()) {
    std::vector<std::size_t> places(columns, no_point);
    std::iota(places.data(), places.data() + window.columns, window.column);
    std::ignore = send_places(places);
  }
  return {static_cast<std::uint32_t>(window.column), static_cast<std::uint32_t>(window.row),
          static_cast<std::uint32_t>(columns),
          static_cast<std::uint32_t>(round_up(window.rows, shape.rows))};
}

KernelWindow DeviceTask::send_places(std::span<const std::size_t> places) {
  const Packer<double> packer(task(), arithmetic());
  BigVector<double> packed(3 * places.size());
  parallel_for(
      places.size(), 1U << 15U, task().engine.threads, [&](std::size_t first, std::size_t last) {
        // Padding repeats the place before it.
        std::size_t filled = first;
        while (places[filled] == no_point) --filled;
        for (std::size_t i = first; i < last; ++i) {
          if (places[i] != no_point) filled = i;
          const Position position = packer.scaled(task().targets.position(places[filled], 0));
          const std::size_t left_out = points_->left_out(places[filled]);
          packed[i] = position.x;
          packed[places.size() + i] = position.y;
          packed[2 * places.size() + i] = left_out == no_point ? -1 : static_cast<double>(left_out);
        }
      });
  device().upload(places_, packed);
  return {0, 0, static_cast<std::uint32_t>(places.size()), 1};
}

const opencl::Buffer& DeviceTask::values(const KernelWindow& padded) {
  const std::size_t planes = kernel_bands(task()) + (task().gives_weight_sums() ? 2 : 0);
  device().reserve(values_, planes * padded[2] * padded[3] * arithmetic().real_bytes());
  return values_;
}

std::vector<double> DeviceTask::fetch_log_weights(std::size_t plane) const {
  std::vector<double> logs(task().gives_weight_sums() ? plane : 0);
  if (logs.empty()) return logs;
  with_real(arithmetic(), [&]<typename Real>(Real) {
    std::vector<Real> both(2 * plane);
    device().read(values_, kernel_bands(task()) * plane * sizeof(Real),
                  std::as_writable_bytes(std::span(both)));
    for (std::size_t i = 0; i < plane; ++i)
      logs[i] = log_weight(task(), arithmetic().unit, both[i], both[plane + i]);
  });
  return logs;
}

void DeviceTask::fetch_values(const KernelWindow& padded, const Window& window,
                              const Output& output,
                              const std::function<void(std::size_t)>& compute) const {
  const std::size_t pitch = padded[2];
  const std::size_t plane = pitch * padded[3];
  const std::size_t corner = (window.row - padded[1]) * pitch + window.column - padded[0];
  with_real(arithmetic(), [&]<typename Real>(Real) {
    const auto store = [&](const void* memory, const opencl::Device::WaitFor& wait_for) {
      const std::span values(static_cast<const Real*>(memory), task().bands() * plane);
      parallel_for(task().bands() * window.rows, divide_up(1U << 17U, pitch), task().engine.threads,
                   [&](std::size_t first, std::size_t last) {
                     for (std::size_t line = first; line < last; ++line) {
                       const std::size_t band = line / window.rows;
                       const std::size_t row = line % window.rows;
                       const std::size_t start = band * plane + corner + row * pitch;
                       wait_for((start + window.columns) * sizeof(Real));
                       output.store(band, window.column, window.row + row,
                                    values.subspan(start, window.columns));
                     }
                   });
    };
    device().view(values_, task().bands() * plane * sizeof(Real), store, [&](std::size_t bytes) {
      if (compute) compute(divide_up(std::min(bytes / sizeof(Real), plane), pitch));
    });
  });
  const std::vector<double> logs = fetch_log_weights(plane);
  for (std::size_t row = 0; !logs.empty() && row < window.rows; ++row) {
    for (std::size_t i = 0; i < window.columns; ++i)
      output.store_weight(window.column + i, window.row + row, logs[corner + row * pitch + i]);
  }
}

void DeviceTask::fetch_values(std::span<const std::size_t> places, const Output& output) const {
  const auto values = device().download<double>(values_, task().bands() * places.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t place = places[i % places.size()];
    if (place != no_point) output.store(i / places.size(), place, 0, values[i]);
  }
  const std::vector<double> logs = fetch_log_weights(places.size());
  for (std::size_t i = 0; i < logs.size(); ++i) {
    if (places[i] != no_point) output.store_weight(places[i], 0, logs[i]);
  }
}

}  // namespace idwgrid
