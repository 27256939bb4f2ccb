// The output's bands: an algorithm's measure of each layer's points.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "gdal_grid/steps.hpp"
#include "geometry/quadtree.hpp"
#include "model/names.hpp"
#include "pipeline/pipeline.hpp"

namespace idwgrid::app::gdal_grid {
namespace {

/// Puts the cells of a window at the start of `values`, and may use more of it.
using BandReader = std::function<void(const Window&, std::span<double> values, const Progress&)>;

/// For average_distance_pts: the mean distance between the points in each cell's ellipse. As in
/// gdal_grid, `min_points` counts a cell's pairs of points.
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

BandReader spacing_of(const PointSet& points, const Model& model, const Grid& grid,
                      unsigned threads) {
  return [=, spacing = std::make_shared<const Spacing>(points, model, threads)](
             const Window& window, std::span<double> values, const Progress& progress) {
    for (std::size_t row = 0; row < window.rows; ++row) {
      const double y =
          grid.extent().north - (static_cast<double>(window.row + row) + 0.5) * grid.cell().height;
      parallel_for(window.columns, 128, threads, [&](std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i) {
          const double x = grid.extent().west +
                           (static_cast<double>(window.column + i) + 0.5) * grid.cell().width;
          values[row * window.columns + i] = spacing->at({x, y});
        }
      });
      report_progress(progress, static_cast<double>(row + 1) / static_cast<double>(window.rows));
    }
  };
}

/// Gives the cells without a value those of `nearest`, which is computed only where there are some.
void fill_outside(const CellSource& nearest, const Window& window, std::span<double> values) {
  std::vector<double> found;
  for_each_piece(window, {256, 256}, [&](const Window& piece) {
    found.clear();
    for (std::size_t i = 0; i < piece.cells(); ++i) {
      const std::size_t row = piece.row - window.row + i / piece.columns;
      double& value =
          values[row * window.columns + piece.column - window.column + i % piece.columns];
      if (!std::isnan(value)) continue;
      if (found.empty()) {
        found.resize(2 * piece.cells());
        nearest.read(piece, std::span(found), {});
      }
      value = found[piece.cells() + i];
    }
  });
}

/// Of cell `i`, from the `count` values and then the statistics that the engine gives.
double measure(const Algorithm& algorithm, const double* bands, std::size_t i, std::size_t count,
               double slack) {
  const double value = bands[i];
  if (algorithm.measure == Measure::weighted_mean || algorithm.measure == Measure::linear)
    return value;
  if (algorithm.measure == Measure::mean) {
    // Means of whole numbers often end in exactly a half, which decides how they round.
    const double half = std::round(2 * value) / 2;
    return std::abs(value - half) <= slack ? half : value;
  }
  // The value is NaN where there are too few points, but the statistics are not.
  if (std::isnan(value) && !algorithm.counts_none) return value;
  return algorithm.measure == Measure::range ? bands[2 * count + i] - bands[count + i]
                                             : bands[count + i];
}

BandReader engine_on(PointSet points, const Algorithm& algorithm, const Grid& grid, Engine engine,
                     std::string& summary) {
  if (algorithm.measure == Measure::mean) engine.tolerance = finest_tolerance;
  summary += message(counted(points.size(), "point"), " from layer ", points.bands[0].name, ", ");
  const auto [lowest, highest] = std::ranges::minmax(points.bands[0].values);
  // How far a plain mean may be from the exact one.
  const double slack = finest_tolerance * (highest - lowest);
  const Interpolator surface(std::move(points), algorithm.model, engine);
  const ComputedCells cells = Pipeline({surface}).on(grid);
  std::optional<ComputedCells> outside;
  if (algorithm.outside) outside = Pipeline({surface.with(*algorithm.outside, engine)}).on(grid);
  summary += message("by ", name_of(cells.plan().method), " on ", cells.plan().device, '\n');
  return [=](const Window& window, std::span<double> values, const Progress& progress) {
    cells.source.read(window, values, progress);
    if (outside) fill_outside(outside->source, window, values);
    for (std::size_t i = 0; i < window.cells(); ++i)
      values[i] = measure(algorithm, values.data(), i, window.cells(), slack);
  };
}

}  // namespace

CellSource measured(std::vector<PointSet> layers, const Algorithm& algorithm, const Grid& grid,
                    const Engine& engine, std::string& summary) {
  std::vector<BandReader> bands;
  for (PointSet& points : layers) {
    bands.push_back(
        algorithm.measure == Measure::spacing
            ? spacing_of(std::exchange(points, {}), algorithm.model, grid, engine.threads)
            : engine_on(std::move(points), algorithm, grid, engine, summary));
  }
  const std::size_t parts = 1 + algorithm.model.statistics.size();
  auto read = [bands, parts, values = std::vector<double>()](const Window& window, CellSpan cells,
                                                             const Progress& progress) mutable {
    const std::size_t count = window.cells();
    values.resize(count * parts);
    for (std::size_t band = 0; band < bands.size(); ++band) {
      bands[band](window, values, part_of(progress, band, 1, bands.size()));
      std::visit([&](auto out) { std::copy_n(values.begin(), count, &out[band * count]); }, cells);
    }
  };
  // The computed parts are doubles, also where the cells are floats.
  return {grid, std::vector<std::string>(bands.size()), read, 2 * parts};
}

}  // namespace idwgrid::app::gdal_grid
