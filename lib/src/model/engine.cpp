#include "idwgrid/engine.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "model/names.hpp"

namespace idwgrid {
namespace {

constexpr auto method_names = std::to_array<std::pair<Method, std::string_view>>({
    {Method::automatic, "auto"},
    {Method::reference, "reference"},
    {Method::weights, "weights"},
    {Method::direct, "direct"},
    {Method::tree, "tree"},
    {Method::neighbors, "neighbors"},
});

bool is_device_choice(const std::string& device) {
  const bool is_index = !device.empty() && device.size() < 6 &&
                        device.find_first_not_of("0123456789") == std::string::npos;
  return is_index || device == "auto" || device == "gpu" || device == "cpu" || device == "host";
}

}  // namespace

std::string_view method_name(Method method) {
  return name_in(method_names, "method", method);
}

Method method_named(std::string_view name) {
  return named_in(method_names, "method", name);
}

void check(const Engine& engine) {
  if (!(engine.tolerance >= 0 && engine.tolerance < 1)) {
    throw UsageError(
        message("the tolerance is a share of the values' range, from 0 to under 1, not ",
                engine.tolerance));
  }
  if (!is_device_choice(engine.device)) {
    throw UsageError(message("there is no device \"", engine.device,
                             "\"\nChoose from auto, gpu, cpu, host, or a device's number."));
  }
  if (engine.method == Method::reference && engine.device != "auto" && engine.device != "host") {
    throw UsageError(
        message("the reference method runs on the host, not on device \"", engine.device, "\""));
  }
  if (engine.memory < std::size_t{16} << 20U) {
    throw UsageError(
        message("the working memory must be at least 16 MiB, not ", engine.memory, " bytes"));
  }
}

}  // namespace idwgrid
