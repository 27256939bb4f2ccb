// A LAS or LAZ file written again with other heights.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "idwgrid/engine.hpp"
#include "io/las/header.hpp"

namespace idwgrid::las {

/// Changes z, for a run of points with these x and y.
using NewHeights =
    std::function<void(std::span<const double> x, std::span<const double> y, std::span<double> z)>;

struct Rewriting {
  /// What messages call the file. It is LAZ where that ends in .laz.
  std::string name;
  NewHeights change;
  /// Replaces the file's WKT, unless it is empty.
  std::string wkt;
  /// How many points `change` is given at a time.
  std::size_t batch_points = 0;
  unsigned threads = 0;
  Progress progress;
};

/// Keeps the points' order, their other fields, and every record, but for COPC's index and the keys
/// of a vertical datum, which would no longer be true. z keeps its scale, and has an offset of 0.
/// Returns the least and greatest z.
std::array<double, 2> rewrite_cloud(const Header& header, const std::filesystem::path& path,
                                    const Rewriting& how);

}  // namespace idwgrid::las
