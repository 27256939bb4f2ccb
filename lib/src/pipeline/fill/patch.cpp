// Patches points into a raster, over their convex hull.
//
// A weighted mean of the old and the new surface along the edge would shave the foot off a mound.
// Instead, the step between the two is measured on the hull itself, and added to the new surface in
// a strip inside the hull, where it fades to nothing. Points that meet the raster at their edge are
// thus left as they are. All lengths here are in cells.
#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "pipeline/bilinear.hpp"
#include "pipeline/fill/filling.hpp"
#include "pipeline/mask/outline.hpp"

namespace idwgrid {
namespace {

/// Allows for rounding, so that a cell whose centre is on the hull belongs to the patch.
constexpr double hull_slack = 1e-6;

struct HullSide {
  Position from;
  /// A unit vector. The inside is on its left.
  Position along;
  double length;

  [[nodiscard]] double depth_of(Position at) const {
    return along.x * (at.y - from.y) - along.y * (at.x - from.x);
  }
};

struct PatchHull {
  explicit PatchHull(Ring ring) {
    for (std::size_t i = 1; i + 1 < ring.size(); ++i) {
      const Position a = offset_between(ring[0], ring[i]);
      const Position b = offset_between(ring[0], ring[i + 1]);
      area += (a.x * b.y - a.y * b.x) / 2;
    }
    if (area < 0) std::ranges::reverse(ring);
    area = std::abs(area);
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Position step = offset_between(ring[i], ring[(i + 1) % ring.size()]);
      const double length = std::hypot(step.x, step.y);
      if (length > hull_slack)
        sides.push_back({ring[i], {step.x / length, step.y / length}, length});
      perimeter += length;
    }
  }

  /// How far each cell of the tile lies inside the hull, up to `limit`. Empty where none does.
  [[nodiscard]] std::vector<double> depths_in(const Window& tile, double limit) const {
    const std::array<std::size_t, 4> corners{0, tile.columns - 1, tile.cells() - tile.columns,
                                             tile.cells() - 1};
    std::vector<const HullSide*> close;
    for (const HullSide& side : sides) {
      std::array<double, 4> depths{};
      std::ranges::transform(corners, depths.begin(),
                             [&](std::size_t cell) { return side.depth_of(cell_in(tile, cell)); });
      if (std::ranges::max(depths) < -hull_slack) return {};
      if (std::ranges::min(depths) < limit) close.push_back(&side);
    }
    std::vector<double> depths(tile.cells(), limit);
    for (std::size_t cell = 0; cell < depths.size() && !close.empty(); ++cell) {
      const Position at = cell_in(tile, cell);
      for (const HullSide* side : close) depths[cell] = std::min(depths[cell], side->depth_of(at));
    }
    return depths;
  }

  std::vector<HullSide> sides;
  double area = 0;
  double perimeter = 0;
};

/// The raster less the points' surface, at each half cell of the hull that lies on the raster. It
/// is NaN where either has no value.
PointSet steps_along(const PatchHull& hull, const Pipeline& surface, const RasterToFill& raster,
                     const Progress& progress) {
  PointSet steps;
  std::vector<double> x;
  std::vector<double> y;
  for (const HullSide& side : hull.sides) {
    const auto count = static_cast<std::size_t>(std::min(2 * side.length + 1, 1e7));
    for (std::size_t i = 0; i < count; ++i) {
      const double way = side.length * (static_cast<double>(i) + 0.5) / static_cast<double>(count);
      // A TIN has a value only just inside the hull.
      const Position at{side.from.x + way * side.along.x - hull_slack * side.along.y,
                        side.from.y + way * side.along.y + hull_slack * side.along.x};
      if (at.x < 0 || at.y < 0 || at.x + 1 > static_cast<double>(raster.size.columns) ||
          at.y + 1 > static_cast<double>(raster.size.rows))
        continue;
      steps.x.push_back(at.x);
      steps.y.push_back(at.y);
      x.push_back(raster.on_map(at).x);
      y.push_back(raster.on_map(at).y);
    }
  }
  Plan plan;
  const std::vector<double> values = surface.at({x, y}, {}, plan, progress);
  for (std::size_t band = 0; band < raster.band_names.size(); ++band) {
    const auto read = [&](const Window& window, std::span<double> cells) {
      std::ranges::copy(raster.read(band, window), cells.begin());
    };
    std::vector<double>& own = steps.bands.emplace_back().values;
    own.resize(x.size());
    sample_bilinear({raster.size, {-0.5, 1, 0, -0.5, 0, 1}, false, read}, steps.x, steps.y, own);
    for (std::size_t i = 0; i < x.size(); ++i) own[i] -= values[band * x.size() + i];
  }
  return steps;
}

/// The new `value` with a part of the `step`, at a `depth` from 0 on the hull to 1 inside the
/// strip. It only moves towards the `old` value, since a step that a TIN's thin outer triangles
/// make says nothing about the cells behind them.
double bent_to_meet(double value, double old, double step, double depth) {
  const double moved = value + step * (1 - depth * depth * (3 - 2 * depth));
  if (std::isnan(old) || std::isnan(value)) return moved;
  return std::clamp(moved, std::min(value, old), std::max(value, old));
}

/// A step that is the same all round shows a wrong datum or unit, which the blend would hide.
/// So it ends the run, unless the user has chosen a blend for it.
void describe_steps(std::vector<double> steps, bool is_blend_given, Patched& patched) {
  std::erase_if(steps, [](double step) { return std::isnan(step); });
  if (steps.empty()) return;
  std::ranges::sort(steps);
  const double median = steps[steps.size() / 2];
  const double spread = steps[steps.size() * 9 / 10] - steps[steps.size() / 10];
  patched.step = prose(message("along their hull, the points lie about ", std::setprecision(3),
                               std::abs(median), median > 0 ? " below" : " above", " the raster"));
  if (is_blend_given || std::abs(median) <= std::max(2 * spread, 0.05)) return;
  throw InputError(prose(
      patched.step, ", all round\nIf their datum differs, correct it with ", "value-offset"_option,
      ". If the step is real, give the cells to spread it over with ", "blend"_option, "."));
}

}  // namespace

Ring patch_hull(const Ring& corners, const RasterToFill& raster) {
  PointSet cells;
  for (const Position corner : corners) {
    const Position cell = raster.in_cells(corner);
    cells.x.push_back(cell.x);
    cells.y.push_back(cell.y);
  }
  Ring hull = hull_of(cells);
  if (PatchHull(hull).area < hull_slack)
    throw InputError("the points lie on one line, so their hull has no area to patch");
  return hull;
}

Patched patch_in(Filling& filling, const Pipeline& surface, const Ring& corners,
                 std::optional<double> blend, const Progress& progress) {
  const RasterToFill& raster = filling.raster();
  const PatchHull hull(corners);

  // The strip leaves at least the inner half of the patch as it was surveyed.
  const double spacing = std::sqrt(hull.area / static_cast<double>(surface.count()));
  const double width =
      blend.value_or(std::min(std::max(5.0, spacing), hull.area / hull.perimeter / 2));
  Patched patched{.width = width};
  PointSet steps = steps_along(hull, surface, raster, part_of_fill(progress, 0, 0));
  describe_steps(steps.bands[0].values, blend.has_value(), patched);
  for (Band& band : steps.bands)
    std::ranges::replace_if(
        band.values, [](double step) { return std::isnan(step); }, 0);
  std::optional<Interpolator> step_near;
  if (steps.size() > 0 && width > 0) {
    step_near.emplace(std::move(steps), Model{.neighbors = 16},
                      Engine{.device = "host", .threads = surface.readings().engine().threads});
  }

  const auto inside = [&](const Window& tile) {
    const std::vector<double> depths = hull.depths_in(tile, 0);
    CellList cells;
    for (std::uint32_t cell = 0; cell < depths.size(); ++cell) {
      if (depths[cell] >= -hull_slack) cells.push_back(cell);
    }
    return cells;
  };
  const auto bend = [&](const Window& tile, const CellList& cells, std::span<double> values) {
    const std::vector<double> depths = hull.depths_in(tile, width);
    std::vector<std::size_t> strip;
    std::vector<double> x;
    std::vector<double> y;
    for (std::size_t i = 0; i < cells.size() && step_near; ++i) {
      if (depths[cells[i]] >= width) continue;
      strip.push_back(i);
      x.push_back(cell_in(tile, cells[i]).x);
      y.push_back(cell_in(tile, cells[i]).y);
    }
    if (strip.empty()) return;
    const std::vector<double> added = step_near->at({x, y});
    for (std::size_t band = 0; band < raster.band_names.size(); ++band) {
      const std::vector<double> old = raster.read(band, tile);
      for (std::size_t k = 0; k < strip.size(); ++k) {
        const std::size_t cell = cells[strip[k]];
        double& value = values[band * cells.size() + strip[k]];
        value =
            bent_to_meet(value, old[cell], added[band * strip.size() + k], depths[cell] / width);
      }
    }
  };
  patched.cells = filling.replace(surface, 0, inside, bend, progress);
  if (patched.cells == 0) {
    throw InputError(prose("the points' hull holds no cell of ", FileName{raster.name},
                           "\nCheck that they lie on it, and say what they are in with ",
                           "crs"_option, "."));
  }
  return patched;
}

}  // namespace idwgrid
