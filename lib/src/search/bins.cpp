// Sorts the points into the bins that a device searches.
#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/big_vector.hpp"
#include "base/parallel.hpp"
#include "search/on_device.hpp"
#include "task/costs.hpp"

namespace idwgrid::neighbors {
namespace {

struct BinnedPoints {
  BigVector<std::uint32_t> counts;
  BigVector<std::uint32_t> points;
};

/// A counting sort by row and then by column. It is stable, since ranks from a device's atomics
/// would change from run to run, and with them the order of sums.
BinnedPoints sort_into_bins(const PointList& points, Position corner, double side,
                            std::array<std::uint32_t, 2> size) {
  const std::size_t columns = size[0];
  const std::size_t rows = size[1];
  const unsigned threads = points.task().engine.threads;
  const auto bin_along = [per_length = 1 / side](double offset, std::uint32_t count) {
    return static_cast<std::uint32_t>(std::clamp(offset * per_length, 1.0, count - 1.0));
  };
  const auto bin_of = [&](std::size_t point) {
    const Position offset = offset_between(corner, points.position(point)[0]);
    return std::array{bin_along(offset.x, size[0]), bin_along(offset.y, size[1])};
  };

  const std::size_t share = std::max<std::size_t>(divide_up(points.size(), 32), 1U << 15U);
  const std::size_t shares = divide_up(points.size(), share);
  std::vector<std::uint32_t> places(shares * rows);
  parallel_for(points.size(), share, threads, [&](std::size_t first, std::size_t last) {
    std::uint32_t* own = &places[first / share * rows];
    for (std::size_t point = first; point < last; ++point) ++own[bin_of(point)[1]];
  });
  std::vector<std::uint32_t> row_starts = {0};
  for (std::size_t row = 0; row < rows; ++row) {
    std::uint32_t next = row_starts.back();
    for (std::size_t i = 0; i < shares; ++i) next += std::exchange(places[i * rows + row], next);
    row_starts.push_back(next);
  }
  BinnedPoints binned = {BigVector<std::uint32_t>(columns * rows + 1),
                         BigVector<std::uint32_t>(points.size())};
  binned.counts.back() = 0;
  parallel_for(points.size(), share, threads, [&](std::size_t first, std::size_t last) {
    std::uint32_t* own = &places[first / share * rows];
    for (std::size_t point = first; point < last; ++point)
      binned.points[own[bin_of(point)[1]]++] = static_cast<std::uint32_t>(point);
  });

  parallel_for(rows, divide_up(rows, 4 * shares), threads,
               [&](std::size_t first, std::size_t last) {
                 std::vector<std::uint32_t> next(columns);
                 // Each point's column and index.
                 std::vector<std::array<std::uint32_t, 2>> own;
                 for (std::size_t row = first; row < last; ++row) {
                   own.clear();
                   for (std::size_t i = row_starts[row]; i < row_starts[row + 1]; ++i)
                     own.push_back({bin_of(binned.points[i])[0], binned.points[i]});
                   const auto counts = std::span(binned.counts).subspan(row * columns, columns);
                   std::ranges::fill(counts, 0);
                   for (const auto& entry : own) ++counts[entry[0]];
                   std::exclusive_scan(counts.begin(), counts.end(), next.begin(), row_starts[row]);
                   for (const auto& entry : own) binned.points[next[entry[0]]++] = entry[1];
                 }
               });
  return binned;
}

}  // namespace

Bins bin_points(const PointList& points, const DeviceTask& on_device, opencl::Scanner& scanner) {
  constexpr double points_per_bin = 3;
  // Enough for the neighbours of a target at the edge, before the crowded outer bins.
  constexpr double margin = 8;
  const Task& task = points.task();
  const Bounds& area = task.targets.bounds();
  const double width = area.east - area.west;
  const double height = area.north - area.south;
  const double wanted =
      costs::density(task) * static_cast<double>(task.targets.size()) / points_per_bin;
  const double least = task.targets.grid() ? task.targets.grid()->cell().width / 16 : 1e-30;
  const double side =
      std::max({std::sqrt(width * height / wanted), 16 * (width + height) / wanted, least});
  const Position corner = {area.west - margin * side, area.south - margin * side};
  const auto count_for = [&](double length) {
    return static_cast<std::uint32_t>(length / side + 2 * margin + 1);
  };
  Bins bins = {.size = {count_for(width), count_for(height)}};
  const auto [columns, rows] = bins.size;

  const opencl::Device& device = on_device.device();
  with_real(on_device.arithmetic(), [&]<typename Real>(Real) {
    const Packer<Real> packer(task, on_device.arithmetic());
    const Position origin = packer.scaled(corner);
    const Position step = packer.scaled({side, side});
    device.upload(bins.layout,
                  std::array{static_cast<Real>(origin.x), static_cast<Real>(origin.y),
                             static_cast<Real>(1 / step.x), static_cast<Real>(1 / step.y)});
  });

  const BinnedPoints binned = sort_into_bins(points, corner, side, bins.size);
  device.upload(bins.points, binned.points);
  device.upload(bins.starts, binned.counts);
  device.upload(bins.table, binned.counts);
  scanner.exclusive(bins.starts, binned.counts.size());
  scanner.rows(bins.table, columns, rows);
  scanner.columns(bins.table, columns, rows);
  return bins;
}

}  // namespace idwgrid::neighbors
