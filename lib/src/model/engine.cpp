#include "idwgrid/engine.hpp"

#include "base/system.hpp"
#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

bool is_device_choice(const std::string& device) {
  const bool is_index = !device.empty() && device.size() < 6 &&
                        device.find_first_not_of("0123456789") == std::string::npos;
  return is_index || device == "auto" || device == "gpu" || device == "cpu" || device == "host";
}

}  // namespace

std::string default_device() {
  const std::string chosen = environment_variable("IDWGRID_DEVICE");
  if (chosen.empty() || is_device_choice(chosen)) return chosen.empty() ? "auto" : chosen;
  throw UsageError(message("IDWGRID_DEVICE is ", shown(chosen),
                           "\nSet it to auto, gpu, cpu, host, or a device's number."));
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
  if (engine.memory < least_memory) {
    throw UsageError(
        message("the working memory must be at least 16 MiB, not ", engine.memory, " bytes"));
  }
}

}  // namespace idwgrid
