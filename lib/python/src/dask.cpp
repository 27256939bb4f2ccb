// What idwgrid.dask needs beyond the Interpolator: the share of some points that a tile of a grid
// uses, and that tile's cells.
#include <algorithm>
#include <numeric>

#include "bindings.hpp"
#include "engine/computation.hpp"
#include "methods/tree/tree_points.hpp"

namespace idwgrid::python {
namespace {

using Rows = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

constexpr std::size_t summary_order = 16;

auto indices_to_numpy(std::vector<std::uint32_t> indices) {
  return nb::ndarray<nb::numpy, std::uint32_t, nb::ndim<1>>(indices.data(), {indices.size()})
      .cast();
}

void append_indices(const Quadtree& tree, const Quadtree::Node& node,
                    std::vector<std::uint32_t>& indices) {
  for (const auto& entry : tree.entries().subspan(node.first, node.size()))
    indices.push_back(entry.index);
}

/// Finds the points in a union of discs, and a few beside it.
class DiscSearch {
 public:
  DiscSearch(const Column& x, const Column& y, unsigned threads)
      : tree_(Quadtree::of(
            x.size(),
            [&](std::size_t i) {
              return Position{x(i), y(i)};
            },
            8, threads)) {}

  /// The rows of `discs` are x, y and radius.
  [[nodiscard]] std::vector<std::uint32_t> within(const Rows& discs) const {
    std::vector<std::size_t> open(discs.shape(1));
    std::iota(open.begin(), open.end(), 0);
    std::vector<std::uint32_t> found;
    visit(tree_.nodes()[0], discs, 0, open, found);
    return found;
  }

 private:
  /// The discs that met the node's parent are those of `open` from `first` on.
  void visit(const Quadtree::Node& node, const Rows& discs, std::size_t first,
             std::vector<std::size_t>& open, std::vector<std::uint32_t>& found) const {
    const std::size_t last = open.size();
    bool is_taken = false;
    for (std::size_t i = first; i < last && !is_taken; ++i) {
      const std::size_t disc = open[i];
      const Bounds centre = box_at({discs(0, disc), discs(1, disc)});
      const double squared = discs(2, disc) * discs(2, disc);
      if (squared_gap(centre, node.box) > squared) continue;
      is_taken = node.is_leaf() || Metric().squared_span(centre, node.box) <= squared;
      open.push_back(disc);
    }
    if (is_taken) append_indices(tree_, node, found);
    for (auto child = node.first_child; !is_taken && open.size() > last && child < node.last_child;
         ++child) {
      visit(tree_.nodes()[child], discs, last, open, found);
    }
    open.resize(last);
  }

  Quadtree tree_;
};

/// Stands the tree method's proxies in for the points of one band that lie far from a region.
class Summariser {
 public:
  struct Excerpt {
    /// The points that stay as they are.
    std::vector<std::uint32_t> near;
    /// For each proxy: x, y, the sum of weights, and the sum of weights times values.
    std::vector<double> proxies;
  };

  /// A box is far where its gap is at least `ratio` times its longer side, and `least_gap`.
  Summariser(Interpolator surface, double ratio, double least_gap)
      : surface_(std::move(surface)),
        // Places leave the coordinates as they are.
        targets_(Places{std::span(surface_.points().x).first(1),
                        std::span(surface_.points().y).first(1)},
                 Metric(surface_.model(), surface_.points())),
        jobs_(tasks_for(surface_, targets_)),
        points_(jobs_.front(), {.order = summary_order, .leaf_points = 64}),
        ratio_(ratio),
        least_gap_(least_gap) {}
  Summariser(const Summariser&) = delete;
  Summariser& operator=(const Summariser&) = delete;

  [[nodiscard]] Excerpt excerpt(const Bounds& region) const {
    const Metric& metric = targets_.metric();
    const Quadtree& index = points_.tree();
    Excerpt excerpt;
    index.descend([&](const Quadtree::Node& node) {
      const double gap = std::sqrt(metric.squared_gap(region, node.box));
      const bool is_far = gap >= std::max(least_gap_, tree::clearance(metric, node.box, ratio_));
      if (points_.has_proxies(node) && is_far) {
        append_proxies(points_.proxies(static_cast<std::uint32_t>(&node - index.nodes().data())),
                       excerpt.proxies);
        return false;
      }
      if (points_.has_proxies(node) && !node.is_leaf()) return true;
      append_indices(index, node, excerpt.near);
      return false;
    });
    return excerpt;
  }

 private:
  void append_proxies(Run run, std::vector<double>& proxies) const {
    const Sources& sources = jobs_.front().sources;
    const SourceBand& band = sources.bands().front();
    const double heaviest =
        sources.has_weights() ? surface_.points().weights[0] / sources.weight(0) : 1;
    for (std::size_t proxy = run.first; proxy < run.last; ++proxy) {
      const auto [centre, offset] = points_.position(proxy);
      std::array<double, 2> sums{};
      points_.channels(proxy, sums.data());
      proxies.insert(proxies.end(),
                     {centre.x + offset.x, centre.y + offset.y, heaviest * sums[0],
                      heaviest * (band.centre() * sums[0] + band.half_range() * sums[1])});
    }
  }

  Interpolator surface_;
  Targets targets_;
  std::vector<Task> jobs_;
  tree::TreePoints points_;
  double ratio_;
  double least_gap_;
};

std::optional<double> summary_ratio(double power, double error) {
  const auto separation = tree::separation_for(tree::Chebyshev(summary_order), power, error);
  return separation ? std::optional(separation->source_gap) : std::nullopt;
}

template <typename Cell>
void read_tile(const Interpolator& surface, const Grid& grid,
               const std::array<std::size_t, 4>& tile,
               const nb::ndarray<Cell, nb::c_contig, nb::device::cpu>& cells) {
  const Window window = {tile[0], tile[1], tile[2], tile[3]};
  interruptibly([&](const Progress& progress) {
    Computation(surface, Targets(grid, window, Metric(surface.model(), surface.points())))
        .read(window, std::span(cells.data(), cells.size()), progress);
  });
}

void bind_tiles(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<DiscSearch>(module, "DiscSearch")
      .def(nb::init<const Column&, const Column&, unsigned>(), WithoutGil())
      .def("within", [](const DiscSearch& search, const Rows& discs) {
        return indices_to_numpy(
            interruptibly([&](const Progress&) { return search.within(discs); }));
      });
  nb::class_<Summariser>(module, "Summariser")
      .def(nb::init<Interpolator, double, double>(), WithoutGil())
      .def("excerpt", [](const Summariser& summariser, const std::array<double, 4>& edges) {
        auto [near, proxies] = summariser.excerpt({edges[0], edges[1], edges[2], edges[3]});
        return nb::make_tuple(indices_to_numpy(std::move(near)), to_numpy(std::move(proxies)));
      });
  module.def("summary_ratio", summary_ratio);
  module.def("read_tile", read_tile<double>, "surface"_a, "grid"_a, "tile"_a,
             "cells"_a.noconvert());
  module.def("read_tile", read_tile<float>, "surface"_a, "grid"_a, "tile"_a, "cells"_a.noconvert());
}

}  // namespace
}  // namespace idwgrid::python

void bind_dask(nanobind::module_& module) {
  idwgrid::python::bind_tiles(module);
}
