#include "pipeline/tile_job.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <utility>

#include "engine/computation.hpp"
#include "estimators/kriging/sites.hpp"
#include "model/checks.hpp"
#include "model/estimator.hpp"
#include "model/longitudes.hpp"
#include "model/selection.hpp"

namespace idwgrid {
namespace {

double area_radius_of(const Model& model) {
  return model.ellipse ? std::max(model.ellipse->along, model.ellipse->across)
                       : model.radius.value_or(HUGE_VAL);
}

Model search_of(const Model& model) {
  if (estimator_of(model).has_neighborhood()) return model;
  return {.neighbors = 1,
          .max_gap = model.max_gap,
          .distance = model.distance,
          .anisotropy = model.anisotropy};
}

/// A block's far piece serves the tiles that are at least this far from it.
double far_gap(const kriging::Box& block) {
  return 2 * std::max({block.high[0] - block.low[0], block.high[1] - block.low[1],
                       block.high[2] - block.low[2]});
}

SourceBand range_of(const PointSummary& all) {
  return {.lowest = all.lowest, .highest = all.highest};
}

/// The discs that met the node's parent are those of `open` from `first` on.
void search_discs(const Quadtree& tree, const Metric& ground, const Quadtree::Node& node,
                  std::size_t first, std::vector<Disc>& open, std::vector<std::uint32_t>& found) {
  const std::size_t last = open.size();
  bool is_taken = false;
  for (std::size_t i = first; i < last && !is_taken; ++i) {
    const auto [x, y, radius] = open[i];
    if (ground.squared_gap(box_at({x, y}), node.box) > radius * radius) continue;
    is_taken = node.is_leaf() || ground.squared_span(box_at({x, y}), node.box) <= radius * radius;
    open.push_back({x, y, radius});
  }
  for (auto i = node.first; is_taken && i < node.last; ++i)
    found.push_back(tree.entries()[i].index);
  for (auto child = node.first_child; !is_taken && open.size() > last && child < node.last_child;
       ++child) {
    search_discs(tree, ground, tree.nodes()[child], last, open, found);
  }
  open.resize(last);
}

/// Finds the points that some cell may have among its nearest. Any K points serve as anchors. A
/// point that is farther than all of them from each corner of a window is so from each of its
/// cells.
struct Pruner {
  /// Its position is stretched, so that the metric's lengths are plain ones.
  using Candidate = Quadtree::Entry;

  /// It reorders the candidates.
  void mark(const Window& window, std::span<Candidate> candidates) const {
    const auto is_done = [&](const Candidate& one) -> bool { return is_marked[one.index]; };
    if (std::ranges::all_of(candidates, is_done)) return;
    const std::size_t few = 4 * limit;
    if (candidates.size() > few) candidates = selectable(region_of(window), candidates);
    if (candidates.size() <= few || window.cells() == 1) {
      for (const Candidate& one : candidates) is_marked[one.index] = true;
    } else {
      for (const Window& half : halves_of(window)) mark(half, candidates);
    }
  }

  /// Moves those that the anchors don't rule out to the front, and returns them.
  [[nodiscard]] std::span<Candidate> selectable(const Bounds& box, std::span<Candidate> all) const {
    const Position centre = stretched(centre_of(box));
    std::ranges::partial_sort(
        all, all.begin() + static_cast<std::ptrdiff_t>(limit), {},
        [=](const Candidate& one) { return squared_distance(centre, one.position); });
    const std::array corners = {stretched({box.west, box.south}), stretched({box.west, box.north}),
                                stretched({box.east, box.south}), stretched({box.east, box.north})};
    std::array<double, 4> reaches{};
    for (std::size_t i = 0; i < corners.size(); ++i) {
      for (const Candidate& anchor : all.first(limit))
        reaches[i] = std::max(reaches[i], squared_distance(corners[i], anchor.position));
      reaches[i] = std::pow(std::sqrt(reaches[i]) + margin, 2);
    }
    std::size_t kept = 0;
    for (Candidate& one : all) {
      unsigned discs = 0;
      for (std::size_t i = 0; i < corners.size(); ++i)
        discs += squared_distance(corners[i], one.position) <= reaches[i] ? 1 : 0;
      std::swap(one, all[kept]);
      kept += discs > 0 ? 1 : 0;
    }
    return all.first(kept);
  }

  [[nodiscard]] Position stretched(Position at) const {
    const Position to = offset_between(origin, at);
    return {stretch.x * to.x + stretch.shear * to.y, stretch.y * to.y};
  }

  std::function<Bounds(const Window&)> region_of;
  Position origin;
  Metric::Stretch stretch;
  double margin;
  std::size_t limit;
  std::vector<bool>& is_marked;
};

}  // namespace

std::array<Window, 2> halves_of(const Window& window) {
  const auto [column, row, columns, rows] = window;
  const std::size_t half = std::bit_floor(std::max(columns, rows) - 1);
  if (columns > rows)
    return {{{column, row, half, rows}, {column + half, row, columns - half, rows}}};
  return {{{column, row, columns, half}, {column, row + half, columns, rows - half}}};
}

Prose why_all_points(const Model& model, const Engine& engine) {
  if (model.line_spacing) return prose("with ", "line-spacing"_option, ", the points form lines");
  if (std::isfinite(area_radius_of(model)) || !estimator_of(model).has_neighborhood()) return {};
  if (model.sectors > 0 || !model.barriers.empty()) {
    const char* option = model.sectors > 0 ? "sectors" : "barriers";
    return prose("with ", OptionName{option}, " and no ", "radius"_option,
                 ", a cell may have to look past every other point");
  }
  if (model.neighbors > 0) return {};
  const auto reason = [](const auto&... option) {
    return prose("with no ", "neighbors"_option, " or ", "radius"_option, ", ", option...,
                 " needs every point itself, and not a summary of the far ones");
  };
  if (!estimator_of(model).is_ratio_of_sums) return reason("this ", "fit"_option);
  if (!model.statistics.empty()) return reason("stats"_option);
  if (engine.method == Method::reference || engine.method == Method::neighbors)
    return reason("this ", "method"_option);
  return engine.tolerance < 1e-10 ? reason("a ", "tolerance"_option, " under 1e-10") : Prose{};
}

TileJob::TileJob(Model model, Engine engine, const Grid& grid, const PointSummary& summary,
                 Wanted wanted)
    : model_(std::move(model)),
      search_(search_of(model_)),
      engine_(std::move(engine)),
      grid_(grid),
      summary_(summary),
      wanted_(wanted),
      metric_(model_, {}),
      ground_({.distance = model_.distance}, {}),
      area_radius_(area_radius_of(model_)),
      uses_all_points_(search_.neighbors == 0 && std::isinf(area_radius_)) {
  if (const Prose reason = why_all_points(model_, engine_); !reason.empty())
    throw UsageError(prose("the job can't be divided into tiles: ", reason));
  if (uses_variograms(model_) && model_.variograms.empty())
    throw UsageError("tiles must share a variogram that was fitted beforehand");
  const Bounds all = joined(summary.bounds, grid.extent());
  rounding_ =
      metric_.is_sphere() ? 1e-5 : 2e-15 * std::max({-all.west, -all.south, all.east, all.north});
  if (!uses_all_points_ || summary.count < model_.min_points) return;
  model_.min_points = 1;
  // Places are measured from 0, and not from the grid's corner, so they round more.
  const Bounds edges = grid.extent();
  const std::array x = {edges.west, edges.east};
  const std::array y = {edges.south, edges.north};
  const Targets frame =
      wanted == Wanted::anywhere ? Targets(Places{x, y}, metric_) : Targets(grid, metric_);
  summariser_ = Summariser::of(model_, frame, range_of(summary), far_share * engine_.tolerance);
}

Position TileJob::placed(double x, double y) const {
  return {metric_.is_sphere() ? turned_towards(x, centre_of(grid_.extent()).x) : x, y};
}

Window TileJob::cell_at(double x, double y) const {
  const auto index = [](double offset, double size, std::size_t count) {
    return static_cast<std::size_t>(std::clamp(offset / size, 0.0, static_cast<double>(count - 1)));
  };
  const Bounds extent = grid_.extent();
  return {index(placed(x, y).x - extent.west, grid_.cell().width, grid_.columns()),
          index(extent.north - y, grid_.cell().height, grid_.rows()), 1, 1};
}

Bounds TileJob::region_of(const Window& window) const {
  const Bounds edges = grid_.extent();
  const double inset = wanted_ == Wanted::anywhere ? 0 : 0.5;
  const auto along = [](std::size_t cells, double more, double size) {
    return (static_cast<double>(cells) + more) * size;
  };
  const auto [width, height] = grid_.cell();
  return {edges.west + along(window.column, inset, width),
          edges.north - along(window.row + window.rows, -inset, height),
          edges.west + along(window.column + window.columns, -inset, width),
          edges.north - along(window.row, inset, height)};
}

Quadtree TileJob::index_of(const PointSet& points) const {
  const auto position = [&](std::size_t i) { return placed(points.x[i], points.y[i]); };
  return Quadtree::of(points.size(), position, 8, engine_.threads);
}

std::vector<std::uint32_t> TileJob::entries_in(const Quadtree& tree,
                                               std::span<const Disc> discs) const {
  std::vector<Disc> open(discs.begin(), discs.end());
  std::vector<std::uint32_t> found;
  search_discs(tree, ground_, tree.nodes()[0], 0, open, found);
  return found;
}

bool TileJob::is_near_for_kriging(const Bounds& block, const Window& window) const {
  const kriging::Box box = kriging::box_around(block, metric_.is_sphere());
  return uses_variograms(model_) &&
         box.gap(kriging::box_around(region_of(window), metric_.is_sphere())) <=
             1.01 * far_gap(box);
}

bool TileJob::can_prune() const {
  return search_.neighbors > 0 && wanted_ == Wanted::at_centres && !metric_.is_sphere() &&
         !search_.ellipse && search_.sectors == 0 && search_.barriers.empty() &&
         model_.fit != Fit::tin && !(search_.anisotropy && (search_.max_gap || search_.radius));
}

void TileJob::mark_selectable(const PointSet& block, const Window& window, std::size_t limit,
                              std::span<const std::uint32_t> candidates,
                              std::vector<bool>& is_marked) const {
  const Pruner pruner = {std::bind_front(&TileJob::region_of, this),
                         centre_of(region_of(window)),
                         metric_.stretch(),
                         16 * rounding_ * metric_.elongation(),
                         limit,
                         is_marked};
  std::vector<Pruner::Candidate> all;
  all.reserve(candidates.size());
  for (const std::uint32_t i : candidates)
    all.push_back({pruner.stretched({block.x[i], block.y[i]}), i});
  pruner.mark(window, all);
}

void TileJob::cut(const PointSet& block, std::span<const RasterTile> tiles,
                  const std::function<void(std::size_t, TilePiece)>& take) const {
  if (summariser_) {
    std::vector<Bounds> regions;
    for (const RasterTile& tile : tiles) regions.push_back(region_of(tile.window));
    // A block that lies across 180 degrees is compact only in the grid's turn.
    PointSet turned = metric_.is_sphere() ? block : PointSet{};
    for (double& x : turned.x) x = placed(x, 0).x;
    return summariser_->summarise(metric_.is_sphere() ? turned : block, regions, engine_.threads,
                                  [&](std::size_t i, Summary far) {
                                    take(i, {rows_of(block, far.near), std::move(far.proxies)});
                                  });
  }
  const Quadtree index = index_of(block);
  const std::size_t band = 0;
  std::optional<kriging::Sites> sites;
  if (uses_variograms(model_))
    sites.emplace(block, std::span(&band, 1), metric_.is_sphere(), engine_.threads, true);
  for (std::size_t i = 0; i < tiles.size(); ++i) {
    std::vector<std::uint32_t> rows = entries_in(index, tiles[i].discs);
    if (tiles[i].is_crowded) {
      std::vector<bool> is_marked(block.size());
      mark_selectable(block, tiles[i].window, Selection(search_).limit(), rows, is_marked);
      std::erase_if(rows, [&](std::uint32_t row) { return !is_marked[row]; });
    }
    if (sites) {
      const kriging::Box region =
          kriging::box_around(region_of(tiles[i].window), metric_.is_sphere());
      const std::vector<std::uint32_t> needed =
          sites->points_needed([&](const kriging::Box& cell) { return cell.gap(region); });
      std::ranges::sort(rows);
      std::ranges::set_union(std::exchange(rows, {}), needed, std::back_inserter(rows));
    }
    take(i, {rows_of(block, rows)});
  }
  if (!sites) return;
  // A cell has a point of the block in it, so it reaches out from the block by its side at most.
  const double gap = far_gap(sites->box());
  const auto least_gap = [&](const kriging::Box& cell) {
    return gap - (cell.high[0] - cell.low[0]);
  };
  take(tiles.size(), {rows_of(block, sites->points_needed(least_gap))});
}

TileJob::Tile TileJob::tile_of(TilePiece joined) const {
  // The engine needs a point. Where none is in reach, any real one serves.
  if (joined.points.size() == 0)
    joined.points = {{summary_.lowest_at.x}, {summary_.lowest_at.y}, {{"", {summary_.lowest}}}};
  Engine engine = engine_;
  if (uses_all_points_) engine.tolerance *= 1 - far_share;
  return {Interpolator(std::move(joined.points), model_, engine), std::move(joined.proxies)};
}

Plan TileJob::compute(const Targets& targets, const Tile& tile, CellSpan cells,
                      const Progress& progress) const {
  // Proxies are scaled to the range of all the points, a plane is clamped to it, and kriging
  // chooses its precision by it.
  const SourceBand range = range_of(summary_);
  const bool may_overshoot = estimator_of(model_).range != Estimator::Range::within;
  const std::span ranges(&range, has_proxies() || may_overshoot ? 1 : 0);
  const Computation computation(tile.surface, targets, opencl::Device::all, {ranges, tile.proxies});
  computation.read(targets.whole(), cells, progress);
  return computation.plan();
}

Plan TileJob::read(const Window& window, const Tile& tile, CellSpan cells,
                   const Progress& progress) const {
  return compute(Targets(grid_, window, metric_), tile, cells, progress);
}

Plan TileJob::read(const Places& places, const Tile& tile, CellSpan values,
                   const Progress& progress) const {
  return compute(Targets(places, metric_), tile, values, progress);
}

}  // namespace idwgrid
