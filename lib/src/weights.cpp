#include "idwgrid/weights.hpp"

#include <algorithm>

#include "methods/planner.hpp"
#include "methods/weigher.hpp"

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

template <typename Real>
void weigh(Weights<Real>& result, double power, const Engine& engine) {
  check(Model{.power = power});
  check(engine);
  const auto rows = static_cast<std::size_t>(result.weights.rows());
  const auto length = static_cast<std::size_t>(result.weights.cols());
  if (length > most_points) {
    throw InputError(message(length, " columns are past the limit of ", most_points));
  }
  const std::span matrix(result.weights.data(), rows * length);
  const auto bad = std::ranges::find_if(matrix, [](Real distance) { return !(distance >= 0); });
  if (bad != matrix.end()) {
    const auto index = static_cast<std::size_t>(bad - matrix.begin());
    throw InputError(message("the distance at (", index / length, ", ", index % length, ") is ",
                             *bad, "\nUse infinity for a point that can't be reached."));
  }
  result.sums.setZero(result.weights.rows());
  result.scales.setOnes(result.weights.rows());
  if (matrix.empty()) return;
  weigh_matrix<Real>(processor_for(engine, matrix.size(), sizeof(Real) == sizeof(double)), matrix,
                     power, {result.sums.data(), rows}, {result.scales.data(), rows}, engine);
}

}  // namespace

void weigh_in_place(Weights<float>& distances, double power, const Engine& engine) {
  weigh(distances, power, engine);
}

void weigh_in_place(Weights<double>& distances, double power, const Engine& engine) {
  weigh(distances, power, engine);
}

}  // namespace idwgrid::detail
