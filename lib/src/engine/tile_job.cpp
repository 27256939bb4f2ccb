#include "engine/tile_job.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/computation.hpp"
#include "methods/tree/tree_points.hpp"
#include "model/checks.hpp"
#include "model/options/settings.hpp"

namespace idwgrid {
namespace {

constexpr std::size_t tile_proxy_order = 16;

double area_radius_of(const Model& model) {
  return model.ellipse ? std::max(model.ellipse->along, model.ellipse->across)
                       : model.radius.value_or(HUGE_VAL);
}

void append_entries(const Quadtree& tree, const Quadtree::Node& node,
                    std::vector<std::uint32_t>& found) {
  for (const auto& entry : tree.entries().subspan(node.first, node.size()))
    found.push_back(entry.index);
}

/// The discs that met the node's parent are those of `open` from `first` on.
void search_discs(const Quadtree& tree, const Quadtree::Node& node, std::size_t first,
                  std::vector<Disc>& open, std::vector<std::uint32_t>& found) {
  const std::size_t last = open.size();
  bool is_taken = false;
  for (std::size_t i = first; i < last && !is_taken; ++i) {
    const auto [x, y, radius] = open[i];
    if (squared_gap(box_at({x, y}), node.box) > radius * radius) continue;
    is_taken = node.is_leaf() || Metric().squared_span(box_at({x, y}), node.box) <= radius * radius;
    open.push_back({x, y, radius});
  }
  if (is_taken) append_entries(tree, node, found);
  for (auto child = node.first_child; !is_taken && open.size() > last && child < node.last_child;
       ++child) {
    search_discs(tree, tree.nodes()[child], last, open, found);
  }
  open.resize(last);
}

PointSet rows_of_block(const PointSet& block, const std::vector<std::uint32_t>& rows) {
  const auto take = [&](const std::vector<double>& column) {
    std::vector<double> taken(column.empty() ? 0 : rows.size());
    for (std::size_t i = 0; i < taken.size(); ++i) taken[i] = column[rows[i]];
    return taken;
  };
  PointSet taken{.x = take(block.x), .y = take(block.y), .weights = take(block.weights)};
  taken.bands.push_back({"", take(block.bands[0].values)});
  return taken;
}

}  // namespace

std::vector<std::uint32_t> entries_in(const Quadtree& tree, std::span<const Disc> discs) {
  std::vector<Disc> open(discs.begin(), discs.end());
  std::vector<std::uint32_t> found;
  search_discs(tree, tree.nodes()[0], 0, open, found);
  return found;
}

void TileJob::check_divisible(const Model& model, const Engine& engine) {
  const OptionNames declared = {"power",     "smoothing", "distance", "anisotropy", "min-points",
                                "neighbors", "radius",    "ellipse",  "sectors",    "per-sector",
                                "barriers",  "max-gap",   "stats",    "fit"};
  if (const auto unknown = undeclared(model, declared))
    throw UsageError(prose("tiles take no ", *unknown));
  if (model.distance == Distance::sphere) {
    throw UsageError(prose("tiles are measured in the plane, and these points are on the sphere\n",
                           "Project them, or measure in degrees by setting ", "distance"_option,
                           " to planar."));
  }
  if (std::isfinite(area_radius_of(model))) return;
  if (model.sectors > 0 || !model.barriers.empty()) {
    throw UsageError(prose("with ", model.sectors > 0 ? "sectors"_option : "barriers"_option,
                           ", a cell could need any point\nAdd a radius."));
  }
  if (model.neighbors > 0) return;
  if (model.fit == Fit::plane) {
    throw UsageError(prose("tiles take ", "fit"_option, " plane only with ", "neighbors"_option,
                           ", a radius or an ellipse"));
  }
  if (!model.statistics.empty() || model.min_points > 1) {
    throw UsageError(prose("tiles take ",
                           model.min_points > 1 ? "min-points"_option : "stats"_option,
                           " only with ", "neighbors"_option, ", a radius or an ellipse"));
  }
  if (engine.tolerance < 1e-10) {
    throw UsageError(prose("a tolerance of ", engine.tolerance,
                           " allows no summaries of far points", "\nGive 1e-10 or more, or ",
                           "neighbors"_option, " or a radius."));
  }
}

TileJob::TileJob(const Model& model, const Engine& engine, Duplicates duplicates, const Grid& grid,
                 const PointSummary& summary, Wanted wanted)
    : model_(model),
      engine_(engine),
      duplicates_(duplicates),
      grid_(grid),
      summary_(summary),
      wanted_(wanted),
      metric_(model, {}),
      scale_{0, summary.lowest, summary.highest},
      area_radius_(area_radius_of(model)),
      uses_all_points_(model.neighbors == 0 && std::isinf(area_radius_)) {
  check_divisible(model, engine);
  const Bounds all = joined(summary.bounds, grid.extent());
  rounding_ = 2e-15 * std::max({-all.west, -all.south, all.east, all.north});
  if (!uses_all_points_) return;
  const double error = far_share * engine.tolerance;
  if (const auto gaps =
          tree::separation_for(tree::Chebyshev(tile_proxy_order), model.power, error)) {
    // A proxy's coordinates are rounded, which counts for more the nearer it is; and none may pass
    // for a point within max_gap.
    const double least = rounding_ * std::max(model.power, 1.0) / error + model.max_gap.value_or(0);
    proxy_gap_ = {gaps->source_gap, least * metric_.least_stretch() * metric_.elongation()};
  }
}

Bounds TileJob::centres(const Window& window) const {
  const Targets cells(grid_, window, metric_);
  const Position first = cells.position(window.column, window.row);
  const Position last =
      cells.position(window.column + window.columns - 1, window.row + window.rows - 1);
  const Bounds edges = grid_.extent();
  const double share = wanted_ == Wanted::anywhere ? 0.5 : 0;
  const Position margin = {share * grid_.cell().width, share * grid_.cell().height};
  return {edges.west + first.x - margin.x, edges.north + last.y - margin.y,
          edges.west + last.x + margin.x, edges.north + first.y + margin.y};
}

std::vector<TilePiece> TileJob::cut(PointSet block, std::span<const RasterTile> tiles) const {
  block = merge_duplicates(std::move(block), duplicates_, engine_.threads);
  if (proxy_gap_) return summarise(std::move(block), tiles);
  const auto position = [&](std::size_t i) { return Position{block.x[i], block.y[i]}; };
  const Quadtree index = Quadtree::of(block.size(), position, 8, engine_.threads);
  std::vector<TilePiece> pieces;
  for (const RasterTile& tile : tiles)
    pieces.push_back({rows_of_block(block, entries_in(index, tile.discs))});
  return pieces;
}

std::vector<TilePiece> TileJob::summarise(PointSet block, std::span<const RasterTile> tiles) const {
  for (double& z : block.bands[0].values)
    z = scale_.half_range() > 0 ? (z - scale_.centre()) / scale_.half_range() : 0;
  // At power 0 no time goes to finding the points on a target, and places keep the coordinates.
  const Interpolator surface(std::move(block), {.power = 0, .anisotropy = model_.anisotropy},
                             engine_);
  const PointSet& points = surface.points();
  const Targets place({std::span(points.x).first(1), std::span(points.y).first(1)}, metric_);
  const std::vector<Task> tasks = tasks_for(surface, place);
  const tree::TreePoints sorted(tasks[0], {.order = tile_proxy_order, .leaf_points = 64});
  const SourceBand& band = tasks[0].sources.bands()[0];
  const double unit = points.weights.empty() ? 1 : points.weights[0] / tasks[0].sources.weight(0);

  std::vector<TilePiece> pieces(tiles.size() + 1);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Bounds region = i < tiles.size() ? centres(tiles[i].window) : box_at({1e100, 1e100});
    std::vector<std::uint32_t> near;
    sorted.tree().descend([&](const Quadtree::Node& node) {
      const bool is_far =
          std::sqrt(metric_.squared_gap(region, node.box)) >=
          std::max(proxy_gap_->least, tree::clearance(metric_, node.box, proxy_gap_->ratio));
      if (!sorted.has_proxies(node) || (!is_far && node.is_leaf())) {
        append_entries(sorted.tree(), node, near);
        return false;
      }
      if (!is_far) return true;
      const Run run =
          sorted.proxies(static_cast<std::uint32_t>(&node - sorted.tree().nodes().data()));
      for (std::size_t proxy = run.first; proxy < run.last; ++proxy) {
        const auto [centre, offset] = sorted.position(proxy);
        std::array<double, 2> sums{};
        sorted.channels(proxy, sums.data());
        pieces[i].proxies.push_back(
            {centre.x + offset.x, centre.y + offset.y, unit * sums[0],
             unit * (band.centre() * sums[0] + band.half_range() * sums[1])});
      }
      return false;
    });
    pieces[i].points = rows_of_block(points, near);
  }
  return pieces;
}

Plan TileJob::read_cells(const Interpolator& surface, double tolerance_share, const Window& window,
                         Cells cells, const Progress& progress) const {
  Engine engine = engine_;
  engine.tolerance *= tolerance_share;
  const Computation computation(surface.with(model_, engine), Targets(grid_, window, metric_),
                                opencl::Device::all, ranges());
  computation.read(window, cells, progress);
  return computation.plan();
}

Plan TileJob::read(const Window& window, const Interpolator& tile, Cells cells,
                   const Progress& progress) const {
  if (proxy_gap_) return read_summarised(window, tile, cells, progress);
  return read_cells(tile, uses_all_points_ ? 1 - far_share : 1, window, cells, progress);
}

std::vector<double> TileJob::at(const Places& places, const Interpolator& tile, Plan& plan) const {
  const Computation computation(tile.with(model_, engine_), Targets(places, metric_),
                                opencl::Device::all, ranges());
  std::vector<double> values = computation.read_all();
  plan = computation.plan();
  return values;
}

Interpolator TileJob::surface_of(TilePiece joined) const {
  PointSet& points = joined.points;
  if (!proxy_gap_) {
    // Only a model with an area can find nothing, and the far corner of the plane is outside any.
    if (points.size() == 0)
      points = {{largest_coordinate}, {largest_coordinate}, {{"", {summary_.lowest}}}};
    return Interpolator(std::move(points));
  }
  // A proxy's sum of weights may be negative, and a point's weight may not. So each proxy gets a
  // positive weight, and two bands carry its two sums as shares of that. Their ratio is the value.
  points.weights.resize(points.size(), 1);
  points.bands.push_back({"weights", std::vector<double>(points.size(), 1)});
  // Very light weights would only cost the sums exponent range.
  double lightest = 1e-50;
  for (const auto& [x, y, weights, values] : joined.proxies)
    lightest = std::max({lightest, 1e-9 * std::abs(weights), 1e-9 * std::abs(values)});
  for (const auto& [x, y, weights, values] : joined.proxies) {
    const double weight = std::max({lightest, std::abs(weights), std::abs(values)});
    points.x.push_back(x);
    points.y.push_back(y);
    points.weights.push_back(weight);
    points.bands[0].values.push_back(values / weight);
    points.bands[1].values.push_back(weights / weight);
  }
  return Interpolator(std::move(points));
}

Plan TileJob::read_summarised(const Window& window, const Interpolator& surface, Cells cells,
                              const Progress& progress) const {
  Plan plan;
  std::vector<double> both(2 * window.cells());
  const std::span totals = std::span(both).subspan(window.cells());
  // Both bands span at most 2, so the ratio errs by 4 / total tolerances of the scale's unit.
  const double units_in_range =
      scale_.half_range() > 0 ? 4 * ((scale_.highest / 4 - scale_.lowest / 4) / scale_.half_range())
                              : 2;
  for (double assumed = 0.75;;) {
    const double share = (1 - 2 * far_share) * assumed * units_in_range / 4;
    plan = read_cells(surface, share, window, std::span(both), progress);
    double least = 1;
    for (const double total : totals) least = std::fmin(least, total);
    if (least >= assumed || share * engine_.tolerance < finest_tolerance) break;
    assumed = std::max(0.9 * least, assumed / 100);
  }
  const Output output(cells, window, {scale_});
  for (std::size_t i = 0; i < window.cells(); ++i) {
    output.store(0, window.column + i % window.columns, window.row + i / window.columns,
                 both[i] / totals[i]);
  }
  return plan;
}

}  // namespace idwgrid
