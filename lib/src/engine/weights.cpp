#include "idwgrid/weights.hpp"

#include <algorithm>

#include "engine/planner.hpp"
#include "sums/weigher.hpp"

namespace idwgrid::detail {
namespace {

/// On "auto", a matrix goes to a GPU only where it is large enough to pay for the start and the
/// trip there and back. An OpenCL CPU would only add copies to what the host does.
Processor processor_for(const Engine& engine, std::size_t elements, bool double_precision) {
  const bool is_auto = engine.device == "auto";
  if (engine.device == "host" || (is_auto && elements < std::size_t{1} << 28U)) return {};
  for (const opencl::Device& device : allowed_devices(engine, opencl::Device::all)) {
    if (is_auto && device.traits().is_cpu()) continue;
    if (!double_precision || device.traits().info.double_precision) return device;
  }
  if (is_auto) return {};
  throw DeviceError(message("device \"", engine.device,
                            "\" has no double precision\nPass floats, or choose another device."));
}

}  // namespace

template <typename Real>
void weigh_in_place(std::span<Real> distances, std::span<Real> sums, std::span<Real> scales,
                    double power, const Engine& engine) {
  check(Model{.power = power});
  check(engine);
  if (distances.empty()) return;
  const std::size_t length = distances.size() / sums.size();
  if (length > max_points) {
    throw InputError(message(length, " columns are past the limit of ", max_points));
  }
  const auto bad = std::ranges::find_if(distances, [](Real distance) { return !(distance >= 0); });
  if (bad != distances.end()) {
    const auto index = static_cast<std::size_t>(bad - distances.begin());
    throw InputError(message("the distance at (", index / length, ", ", index % length, ") is ",
                             *bad, "\nUse infinity for a point that can't be reached."));
  }
  for (;;) {
    try {
      return weigh_matrix(processor_for(engine, distances.size(), sizeof(Real) == sizeof(double)),
                          distances, power, sums, scales, engine);
    } catch (const opencl::GroupTooLarge&) {
      // It comes with the first batch, before any distance is replaced.
    }
  }
}

template void weigh_in_place(std::span<float>, std::span<float>, std::span<float>, double,
                             const Engine&);
template void weigh_in_place(std::span<double>, std::span<double>, std::span<double>, double,
                             const Engine&);

}  // namespace idwgrid::detail
