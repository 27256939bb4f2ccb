#include "io/pictures/thumbnail.hpp"

#include <limits>

namespace idwgrid {
namespace {

constexpr std::size_t max_boxes_a_side = 1200;

}  // namespace

Thumbnail::Thumbnail(const Grid& grid, bool is_bearing)
    : is_bearing_(is_bearing),
      cells_{grid.columns(), grid.rows()},
      step_{1 + (cells_.columns - 1) / max_boxes_a_side, 1 + (cells_.rows - 1) / max_boxes_a_side},
      size_{1 + (cells_.columns - 1) / step_.columns, 1 + (cells_.rows - 1) / step_.rows},
      boxes_(size_.columns * size_.rows) {}

double Thumbnail::at(double right, double down) const {
  const double x = right * static_cast<double>(cells_.columns) / static_cast<double>(step_.columns);
  const double y = down * static_cast<double>(cells_.rows) / static_cast<double>(step_.rows);
  const auto box_at = [&](double column, double row) -> const Box& {
    const auto index = [](double place, std::size_t count) {
      return std::min(static_cast<std::size_t>(std::max(place, 0.0)), count - 1);
    };
    return boxes_[index(row, size_.rows) * size_.columns + index(column, size_.columns)];
  };
  if (box_at(x, y).count == 0) return std::numeric_limits<double>::quiet_NaN();
  if (is_bearing_) return box_at(x, y).sum;
  double sum = 0;
  double weights = 0;
  for (const double row : {std::floor(y - 0.5), std::floor(y - 0.5) + 1}) {
    for (const double column : {std::floor(x - 0.5), std::floor(x - 0.5) + 1}) {
      const Box& box = box_at(column, row);
      if (box.count == 0) continue;
      const double weight = (1 - std::abs(x - 0.5 - column)) * (1 - std::abs(y - 0.5 - row));
      sum += weight * box.sum / box.count;
      weights += weight;
    }
  }
  return sum / weights;
}

}  // namespace idwgrid
