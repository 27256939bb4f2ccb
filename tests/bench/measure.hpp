// Times one case, as whole commands, and checks what they wrote.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bench/cases.hpp"

namespace idwgrid::bench {

struct Measured {
  /// The median, with warm caches.
  double seconds = 0;
  /// The worst of the sampled cells against the reference, as a share of the values' range.
  double error = 0;
};

struct Result {
  Measured own;
  /// Nothing where the case has no peer, or gdal_grid isn't installed.
  std::optional<Measured> peer;
  /// The nanoflann loop, without reading or writing, where the case has it and it was built.
  std::optional<Measured> loop;
  std::optional<double> release_seconds;
  /// Of the quickest device that was named, with warm caches and with empty ones.
  std::optional<std::array<double, 2>> best_way;
  /// With empty kernel caches.
  double cold_seconds = 0;
  double read_seconds = 0;
  std::size_t peak_memory = 0;
  /// The method and the device.
  std::string plan;
  /// The one that the command used.
  double power = 0;
};

struct Conditions {
  /// Each command runs at least this often, and short ones more.
  std::size_t runs = 3;
  /// For idwgrid.
  std::vector<std::string> options;
  /// The released command to time beside it; empty for none.
  std::string release;
  bool with_peers = true;
  /// Also time the host and each OpenCL device by name.
  bool with_ways = false;
};

[[nodiscard]] Result measure(const Case& job, const Conditions& conditions);

}  // namespace idwgrid::bench
