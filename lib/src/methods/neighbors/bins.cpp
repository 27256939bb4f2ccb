#include "methods/neighbors/bins.hpp"

#include "methods/shared/costs.hpp"

namespace idwgrid::neighbors {

Bins bin_points(const PointList& points, const DeviceTask& on_device,
                const opencl::Program& program, opencl::Scanner& scanner) {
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

  // Ranks from a device's atomics would change from run to run, and with them the order of sums.
  std::vector<std::uint32_t> counts(std::size_t{columns} * rows + 1);
  const auto bin_along = [per_length = 1 / side](double offset, std::uint32_t count) {
    return static_cast<std::uint32_t>(std::clamp(offset * per_length, 1.0, count - 1.0));
  };
  opencl::Buffer slots;
  device.refill<std::array<std::uint32_t, 2>>(
      slots, points.size(), 1, [&](std::size_t point, auto part) {
        for (auto& slot : part) {
          const Position offset = offset_between(corner, points.position(point++)[0]);
          const std::uint32_t bin =
              bin_along(offset.y, bins.size[1]) * bins.size[0] + bin_along(offset.x, bins.size[0]);
          slot = {bin, counts[bin]++};
        }
      });

  device.upload(bins.starts, counts);
  device.upload(bins.table, counts);
  scanner.exclusive(bins.starts, counts.size());
  scanner.rows(bins.table, columns, rows);
  scanner.columns(bins.table, columns, rows);
  bins.points = device.allocate(points.size() * sizeof(std::uint32_t));
  device.launch(program, "fill_bins", {points.size(), device.traits().group_size},
                {slots, static_cast<std::uint32_t>(points.size()), bins.starts, bins.points});
  return bins;
}

}  // namespace idwgrid::neighbors
