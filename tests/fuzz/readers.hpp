// What the targets for the readers share.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <string_view>

#include "idwgrid/points.hpp"

namespace idwgrid::fuzz {

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

/// The path of a file in memory, which holds `bytes` until the next call.
inline std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  require(
      ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
      "the input is stored");
  return "/proc/self/fd/" + std::to_string(file);
}

inline void require_whole(const PointSet& points) {
  const auto is_finite = [](double number) { return std::isfinite(number); };
  require(points.y.size() == points.size(), "each point has a y");
  require(std::ranges::all_of(points.x, is_finite) && std::ranges::all_of(points.y, is_finite),
          "coordinates are finite");
  require(points.weights.empty() || points.weights.size() == points.size(), "each has a weight");
  require(std::ranges::all_of(points.weights, is_finite), "weights are finite");
  for (const Band& band : points.bands) {
    require(band.values.size() == points.size(), "each has a value in every band");
  }
}

}  // namespace idwgrid::fuzz
