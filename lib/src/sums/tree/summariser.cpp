#include "sums/tree/summariser.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "sums/tree/tree_points.hpp"

namespace idwgrid {
namespace {

/// `weight_unit` turns the tree's weights back into the points' own.
void append_proxies(const tree::TreePoints& points, std::uint32_t node, double weight_unit,
                    std::vector<double>& numbers) {
  ProxyBox box = {points.proxy_box(node).centre, points.proxy_box(node).half};
  for (std::size_t i = 0; i < ProxyBox::size; ++i) {
    std::array<double, 2> sums{};
    points.channels(points.proxies(node).first + i, sums.data());
    box.weights[i] = weight_unit * sums[0];
    box.weighted_values[i] = weight_unit * sums[1];
  }
  const auto flat = std::bit_cast<std::array<double, sizeof box / sizeof(double)>>(box);
  numbers.insert(numbers.end(), flat.begin(), flat.end());
}

}  // namespace

std::optional<Summariser> Summariser::of(const Model& model, const Targets& targets,
                                         const SourceBand& range, double error) {
  const double power = power_of(model, 0);
  const auto gaps = tree::separation_for(tree::Chebyshev(ProxyBox::order), power, error);
  if (!gaps) return std::nullopt;
  // That gap spends a fifth of the error. The rest is for the rounding of a proxy's position, which
  // counts for more the nearer it is. On the sphere, that is the last place of a longitude.
  const Metric& metric = targets.metric();
  const Bounds& frame = targets.bounds();
  const double rounding =
      metric.is_sphere() ? 1e-8
                         : 2e-15 * std::max({-frame.west, -frame.south, frame.east, frame.north});
  Summariser summariser;
  summariser.metric_ = metric.from_latitude(0);
  summariser.range_ = range;
  summariser.gap_ratio_ = gaps->source_gap;
  summariser.least_gap_ = rounding * std::max(power, 1.0) / error + 4 * targets.rounding() +
                          1.000001 * model.max_gap.value_or(0);
  return summariser;
}

bool Summariser::is_far(const Bounds& region, const Bounds& box) const {
  const double greatest_stretch = metric_.least_stretch() * metric_.elongation();
  const double gap =
      std::max(least_gap_ * greatest_stretch, tree::clearance(metric_, box, gap_ratio_));
  if (!metric_.is_sphere()) return metric_.squared_gap(region, box) >= gap * gap;
  const auto is_far_from = [&](const Bounds& other) {
    const double turns = std::round((centre_of(other).x - centre_of(box).x) / 360);
    return metric_.squared_gap(other, moved_east(box, 360 * turns)) >= gap * gap;
  };
  // A weight is no smoother at a target's antipode than at the target.
  return is_far_from(region) &&
         is_far_from({region.west + 180, -region.north, region.east + 180, -region.south});
}

void Summariser::summarise(const PointSet& block, std::span<const Bounds> regions, unsigned threads,
                           const std::function<void(std::size_t, Summary)>& take) const {
  // One point is kept out of the tree and given to every region, as a surface can't be without.
  Summary kept;
  PointSet rest = {.x = block.x, .y = block.y, .bands = {block.bands[0]}, .weights = block.weights};
  for (std::uint32_t row = 0; row < block.size() && kept.near.empty(); ++row) {
    if (takes_part(block, block.bands[0], row)) kept.near = {row};
    rest.bands[0].values[row] = std::nan("");
  }
  if (!has_any_value(rest)) {
    for (std::size_t index = 0; index <= regions.size(); ++index) take(index, kept);
    return;
  }

  // The tree is built for a task that is never computed. Its target is a place, which leaves the
  // coordinates as they are, and at power 0 no time goes to finding the points on that place.
  const Interpolator surface(std::move(rest), {.power = 0}, {.threads = threads});
  const std::array<double, 1> origin{};
  const Targets place({origin, origin});
  const std::vector<Task> tasks = tasks_for(surface, place, std::span(&range_, 1));
  const Sources& sources = tasks[0].sources;
  const tree::TreePoints points(tasks[0], {.order = ProxyBox::order, .leaf_points = 64});
  const Quadtree& boxes = points.tree();

  for (std::size_t index = 0; index <= regions.size(); ++index) {
    Summary summary = kept;
    boxes.descend([&](const Quadtree::Node& node) {
      if (points.has_proxies(node)) {
        if (index == regions.size() || is_far(regions[index], node.box)) {
          append_proxies(points, static_cast<std::uint32_t>(&node - boxes.nodes().data()),
                         sources.greatest_weight(), summary.proxies);
          return false;
        }
        if (!node.is_leaf()) return true;
      }
      for (const Quadtree::Entry& entry : boxes.entries().subspan(node.first, node.size()))
        summary.near.push_back(static_cast<std::uint32_t>(sources.point(entry.index)));
      return false;
    });
    take(index, std::move(summary));
  }
}

}  // namespace idwgrid
