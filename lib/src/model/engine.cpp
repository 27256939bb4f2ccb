#include "idwgrid/engine.hpp"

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
