#include <iomanip>
#include <iostream>
#include <thread>

#include "arguments.hpp"
#include "commands.hpp"
#include "idwgrid/engine.hpp"

namespace idwgrid::app {

void run_devices(const std::vector<std::string>& words) {
  const Syntax syntax{"devices", "", "Lists the devices. The first column is what --device takes."};
  if (!parse(syntax, words)) return;

  const std::vector<DeviceInfo> found = devices();
  for (std::size_t i = 0; i < found.size(); ++i) {
    const DeviceInfo& device = found[i];
    std::cout << std::left << std::setw(6) << i << device.name << " (" << device.kind << ")\n      "
              << device.compute_units << " compute units, " << (device.memory >> 20U) << " MiB, "
              << (device.double_precision ? "single and double" : "single") << " precision\n      "
              << device.driver << '\n';
  }
  std::cout << "host  C++ without OpenCL\n      " << std::thread::hardware_concurrency()
            << " threads, double precision\n";
  if (found.empty()) {
    std::cout << "\nThere is no OpenCL device. The host needs none; a GPU needs its driver.\n";
  }
}

}  // namespace idwgrid::app
