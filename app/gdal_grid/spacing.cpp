#include "gdal_grid/spacing.hpp"

#include <cmath>
#include <memory>
#include <utility>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "geometry/quadtree.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

class Spacing {
 public:
  Spacing(const PointSet& points, const Model& model, unsigned threads)
      : index_(Quadtree::of(
            points.size(),
            [&](std::size_t i) {
              return Position{points.x[i], points.y[i]};
            },
            8, threads)),
        fewest_(model.min_points),
        area_(model.radius ? Ellipse{*model.radius, *model.radius, 0} : model.ellipse) {
    if (area_) return;
    std::vector<Position> all;
    for (std::size_t i = 0; i < points.size(); ++i) all.push_back({points.x[i], points.y[i]});
    of_all_ = mean_distance(all);
  }

  [[nodiscard]] double at(Position centre) const {
    if (!area_) return of_all_;
    const Position axis = direction_at(area_->angle);
    const double reach = 1.000001 * std::max(area_->along, area_->across);
    std::vector<Position> inside;
    index_.descend([&](const Quadtree::Node& node) {
      if (squared_gap(box_at(centre), node.box) > reach * reach) return false;
      for (auto i = node.first; node.is_leaf() && i < node.last; ++i) {
        const Position point = index_.entries()[i].position;
        const auto [dx, dy] = offset_between(centre, point);
        const double along = (dx * axis.x + dy * axis.y) * area_->across;
        const double across = (dy * axis.x - dx * axis.y) * area_->along;
        if (along * along + across * across <= std::pow(area_->along * area_->across, 2))
          inside.push_back(point);
      }
      return true;
    });
    return mean_distance(inside);
  }

 private:
  [[nodiscard]] double mean_distance(const std::vector<Position>& points) const {
    const std::size_t pairs = points.size() * (points.size() - 1) / 2;
    if (pairs < fewest_) return std::nan("");
    double sum = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (std::size_t other = 0; other < i; ++other)
        sum += std::sqrt(squared_distance(points[i], points[other]));
    }
    return sum / static_cast<double>(pairs);
  }

  Quadtree index_;
  std::size_t fewest_;
  std::optional<Ellipse> area_;
  double of_all_ = 0;
};

}  // namespace

CellSource mean_spacing(std::vector<PointSet> layers, const Model& model, const Grid& grid,
                        unsigned threads) {
  const auto bands = std::make_shared<std::vector<Spacing>>();
  for (PointSet& points : layers) bands->emplace_back(std::exchange(points, {}), model, threads);
  const auto read = [=](const Window& window, CellSpan cells, const Progress& progress) {
    const std::size_t lines = bands->size() * window.rows;
    for (std::size_t line = 0; line < lines; ++line) {
      const double y =
          grid.extent().north -
          (static_cast<double>(window.row + line % window.rows) + 0.5) * grid.cell().height;
      parallel_for(window.columns, 128, threads, [&](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i) {
          const double x = grid.extent().west +
                           (static_cast<double>(window.column + i) + 0.5) * grid.cell().width;
          const double value = (*bands)[line / window.rows].at({x, y});
          std::visit(
              [&]<typename Cell>(std::span<Cell> out) {
                out[line * window.columns + i] = static_cast<Cell>(value);
              },
              cells);
        }
      });
      report_progress(progress, static_cast<double>(line + 1) / static_cast<double>(lines));
    }
  };
  return {grid, std::vector<std::string>(layers.size()), read};
}

}  // namespace idwgrid::app::gdal_grid
