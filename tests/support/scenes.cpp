#include "support/scenes.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace idwgrid::test {

PointSet points_of(const std::vector<Point>& points) {
  PointSet set;
  set.bands.push_back({"z", {}});
  for (const Point& point : points) add(set, point);
  return set;
}

void add(PointSet& points, const Point& point) {
  points.x.push_back(point.x);
  points.y.push_back(point.y);
  points.bands.front().values.push_back(point.z);
}

void scatter(PointSet& points, Random& random, std::size_t count, const Bounds& area, double low,
             double high) {
  for (std::size_t i = 0; i < count; ++i) {
    add(points, {random.between(area.west, area.east), random.between(area.south, area.north),
                 random.between(low, high)});
  }
}

PointSet scattered(Random& random, std::size_t count, const Bounds& area) {
  PointSet points = points_of({});
  scatter(points, random, count, area);
  return points;
}

PointSet survey(Random& random, std::size_t count, const Grid& grid) {
  const Bounds area = grid.extent();
  const double width = area.east - area.west;
  const auto anywhere = [&] {
    return Point{random.between(area.west, area.east), random.between(area.south, area.north),
                 random.pick({0.0, 1.0, random.between(0, 1)})};
  };
  PointSet points = points_of({anywhere()});
  while (points.size() < count) {
    const std::size_t some = std::min(count - points.size(), 1 + random.below(count / 3 + 1));
    const Point from = anywhere();
    const Point to = anywhere();
    const double spread = width * std::pow(10, random.between(-7, -1));
    const std::size_t kind = random.below(6);
    for (std::size_t i = 0; i < some; ++i) {
      const double along = random.between(0, 1);
      Point point = anywhere();
      if (kind == 1) {
        point = {std::lerp(from.x, to.x, along), std::lerp(from.y, to.y, along), point.z};
      } else if (kind == 2) {
        point = {from.x + spread * along, from.y + spread * random.between(0, 1), from.z};
      } else if (kind == 3) {
        point = {from.x, from.y, point.z};
      } else if (kind == 4) {
        const Point centre =
            cell_centre(grid, random.below(grid.columns()), random.below(grid.rows()));
        point = {centre.x + random.pick({0.0, 1e-3, -1e-5}) * grid.cell().width, centre.y, point.z};
      } else if (kind == 5 && i < 3) {
        point.x += width * std::pow(10, 3 * along);
      }
      add(points, point);
    }
  }
  return points;
}

void add_band(PointSet& points, Random& random, double missing_share) {
  Band band = {"band " + std::to_string(points.bands.size() + 1), {}};
  for (std::size_t i = 0; i < points.size(); ++i) {
    band.values.push_back(random.between(0, 1) < missing_share
                              ? std::numeric_limits<double>::quiet_NaN()
                              : random.between(-500, 8000));
  }
  points.bands.push_back(std::move(band));
}

Grid utm_grid(std::size_t columns, std::size_t rows, CellSize cell) {
  return {500000.3, 5400000.7, cell, {columns, rows}};
}

Point cell_centre(const Grid& grid, std::size_t column, std::size_t row) {
  return {grid.extent().west + (static_cast<double>(column) + 0.5) * grid.cell().width,
          grid.extent().north - (static_cast<double>(row) + 0.5) * grid.cell().height, 0};
}

std::vector<std::size_t> each_index(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace idwgrid::test
