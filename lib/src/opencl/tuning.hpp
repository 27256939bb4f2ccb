// The shapes that kernels were found quickest in, stored for each device and driver.
// docs/contributing/methods.md gives the file's format.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "idwgrid/engine.hpp"

namespace idwgrid::opencl {

/// 0 stands for the built-in default.
struct Shape {
  /// Work-items in a group.
  unsigned group = 0;
  /// A work-item's patch: vectors across, and rows.
  unsigned columns = 0;
  unsigned rows = 0;

  bool operator==(const Shape&) const = default;
};

/// By a name without spaces.
using Tuning = std::map<std::string, Shape>;

[[nodiscard]] std::filesystem::path tuning_file(const DeviceInfo& device);

/// Empty where the file is missing or damaged, or is for another driver or format.
[[nodiscard]] Tuning load_tuning(const DeviceInfo& device);

/// Throws OutputError.
void store_tuning(const DeviceInfo& device, const Tuning& tuning);

}  // namespace idwgrid::opencl
