#include "pipeline/bilinear.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "geometry/plane.hpp"
#include "model/longitudes.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t sampled_side = 256;

struct PixelSample {
  std::size_t index;
  /// In pixels from the centre of the first, and no farther out than the outermost centres.
  Position at;
};

std::size_t whole_part(double number) {
  return static_cast<std::size_t>(number);
}

/// Holds the four pixels around each sample.
Window window_around(const std::vector<PixelSample>& samples) {
  Bounds box = no_box;
  for (const PixelSample& sample : samples) box = joined(box, box_at(sample.at));
  const std::size_t column = whole_part(box.west);
  const std::size_t row = whole_part(box.south);
  return {column, row, whole_part(std::ceil(box.east)) + 1 - column,
          whole_part(std::ceil(box.north)) + 1 - row};
}

double between_pixels(const std::vector<double>& pixels, const Window& window, Position at) {
  const auto pixel = [&](double column, double row) {
    return pixels[(whole_part(row) - window.row) * window.columns + whole_part(column) -
                  window.column];
  };
  // Offsets from this one keep a level raster exactly level.
  const double under = pixel(std::round(at.x), std::round(at.y));
  if (!std::isfinite(under)) return std::nan("");
  double sum = 0;
  double weights = 0;
  for (const double row : {std::floor(at.y), std::floor(at.y) + 1}) {
    for (const double column : {std::floor(at.x), std::floor(at.x) + 1}) {
      const double weight = (1 - std::abs(at.x - column)) * (1 - std::abs(at.y - row));
      if (weight == 0 || !std::isfinite(pixel(column, row))) continue;
      sum += weight * (pixel(column, row) - under);
      weights += weight;
    }
  }
  return under + sum / weights;
}

}  // namespace

void sample_bilinear(const Pixels& pixels, std::span<const double> x, std::span<const double> y,
                     std::span<double> values) {
  const auto [west, width, row_shift, north, column_shift, step] = pixels.transform;
  const double area = width * step - row_shift * column_shift;
  const auto columns = static_cast<double>(pixels.size.columns);
  const auto rows = static_cast<double>(pixels.size.rows);
  const double middle = west + (width * columns + row_shift * rows) / 2;
  // In pixels. A location on the outer edge may miss it by rounding.
  constexpr double slack = 1e-6;

  std::map<std::pair<std::size_t, std::size_t>, std::vector<PixelSample>> tiles;
  for (std::size_t i = 0; i < x.size(); ++i) {
    values[i] = std::nan("");
    const double east = (pixels.in_degrees ? turned_towards(x[i], middle) : x[i]) - west;
    const double up = y[i] - north;
    const double column = (step * east - row_shift * up) / area;
    const double row = (width * up - column_shift * east) / area;
    if (!(column >= -slack && column <= columns + slack && row >= -slack && row <= rows + slack))
      continue;
    const Position at = {std::clamp(column - 0.5, 0.0, columns - 1),
                         std::clamp(row - 0.5, 0.0, rows - 1)};
    tiles[{whole_part(at.y) / sampled_side, whole_part(at.x) / sampled_side}].push_back({i, at});
  }
  std::vector<double> read;
  for (const auto& [tile, samples] : tiles) {
    const Window window = window_around(samples);
    read.resize(window.cells());
    pixels.read(window, read);
    for (const PixelSample& sample : samples)
      values[sample.index] = between_pixels(read, window, sample.at);
  }
}

}  // namespace idwgrid
