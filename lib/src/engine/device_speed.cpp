#include "engine/device_speed.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "base/message.hpp"
#include "base/stopwatch.hpp"
#include "opencl/cache.hpp"

namespace idwgrid {
namespace {

/// The pairs a second of kernels/speed.cl, in single and double precision, on the devices that
/// costs.cpp was calibrated on: for a compute unit of the H100, and for one lane of a core.
constexpr std::array gpu_unit_rates = {3.09e10, 1.66e10};
constexpr std::array cpu_lane_rates = {5e8, 2e8};

std::filesystem::path speed_file(const opencl::Traits& traits) {
  const std::string key =
      message(traits.info.name, traits.info.driver, traits.platform_version, traits.lanes);
  return opencl::cache_file(message(std::hash<std::string>{}(key), ".speed"));
}

double pairs_a_second(const opencl::Device& device, bool double_precision) {
  const opencl::Traits& traits = device.traits();
  const unsigned lanes = double_precision ? std::max(traits.lanes / 2, 1U) : traits.lanes;
  const opencl::Program program = device.build(
      {{"power", "speed"},
       {{"DOUBLE", double_precision}, {"LANES", lanes}, {"HALVES", 2}, {"SCALED", 0}}});
  const std::size_t group = std::min<std::size_t>(
      {64, traits.group_size, device.group_limits(program, "time_pairs").largest});
  const opencl::Buffer sink = device.allocate(lanes * sizeof(double));
  device.clear(sink);
  const auto seconds_for = [&](std::size_t items) {
    const Stopwatch watch;
    double_precision ? device.launch(program, "time_pairs", {items, group}, {sink, 1.0})
                     : device.launch(program, "time_pairs", {items, group}, {sink, 1.0F});
    device.finish();
    return watch.seconds();
  };
  // A driver may go on compiling at a first launch, so a long one is always tried again.
  std::size_t items = group;
  double seconds = 0;
  for (;; items *= 4) {
    seconds = seconds_for(items);
    if (seconds > 0.01) seconds = std::min({seconds, seconds_for(items), seconds_for(items)});
    if (seconds > 0.01 || items >= std::size_t{1} << 28U) break;
  }
  return 4096 * static_cast<double>(items * lanes) / seconds;
}

}  // namespace

opencl::Device with_known_speed(const opencl::Device& device) {
  opencl::Traits traits = device.traits();
  if (traits.is_timed) return device;
  std::array<std::uint32_t, 2> millionths{};
  std::ifstream(speed_file(traits)) >> millionths[0] >> millionths[1];
  if (std::ranges::min(millionths) == 0) return device;
  traits.unit_speed = {millionths[0] / 1e6, millionths[1] / 1e6};
  traits.is_timed = true;
  return device.imitating(traits);
}

opencl::Device with_timed_speed(const opencl::Device& device) {
  opencl::Traits traits = device.traits();
  std::string text;
  for (std::size_t i = 0; i < traits.unit_speed.size(); ++i) {
    const double model = traits.is_cpu() ? cpu_lane_rates[i] * traits.lanes : gpu_unit_rates[i];
    const bool is_offered = i == 0 || traits.info.double_precision;
    const double speed =
        is_offered ? pairs_a_second(device, i == 1) / traits.info.compute_units / model : 1;
    const long millionths = std::lround(std::clamp(speed, 1e-6, 1e3) * 1e6);
    traits.unit_speed[i] = static_cast<double>(millionths) / 1e6;
    text += message(millionths, '\n');
  }
  traits.is_timed = true;
  opencl::replace_file(speed_file(traits), text);
  return device.imitating(traits);
}

}  // namespace idwgrid
