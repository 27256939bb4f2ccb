// A point is shared among a box's Chebyshev nodes as a value there would be interpolated from them,
// so that far away the nodes weigh what the point does. Some shares are negative. Proxies are found
// from the deepest boxes up, each box taking its children's proxies in place of their points.
#include "sums/tree/tree_points.hpp"

#include <limits>

#include "base/parallel.hpp"
#include "task/host_sums.hpp"

namespace idwgrid::tree {

TreePoints::TreePoints(const Task& task, const Design& design)
    : SortedPoints(task, {.capacity = design.leaf_points}),
      rule_(design.order),
      points_(task.sources.size()),
      set_size_(design.box_nodes()),
      max_without_proxies_(design.order > 0 ? std::max(set_size_ * 5 / 4, design.least_crowd)
                                            : max_points) {
  add_proxies();
}

void TreePoints::add_proxies() {
  const auto nodes = tree().nodes();
  set_of_node_.resize(nodes.size());
  const auto add_set = [&](std::uint32_t node) {
    if (!has_proxies(nodes[node])) return;
    set_of_node_[node] = static_cast<std::uint32_t>(sets_.size());
    sets_.push_back({node, NodeBox::around(nodes[node].box)});
  };
  add_set(0);
  std::vector<std::size_t> levels = {0};
  while (levels.back() < sets_.size()) {
    const std::size_t first = levels.back();
    levels.push_back(sets_.size());
    for (std::size_t set = first; set < levels.back(); ++set) {
      const Quadtree::Node& parent = nodes[sets_[set].node];
      for (std::uint32_t node = parent.first_child; node < parent.last_child; ++node) add_set(node);
    }
  }
  if (size() > std::numeric_limits<std::uint32_t>::max()) {
    throw InputError(message("the tree of ", points_, " points is too large\nGrid them in parts."));
  }

  proxy_channels_.resize(sets_.size() * set_size_ * task().channels());
  for (std::size_t level = levels.size() - 1; level-- > 0;) {
    parallel_for(
        levels[level + 1] - levels[level], 32, task().engine.threads,
        [&](std::size_t first, std::size_t last) {
          Matrix left;
          Matrix right;
          for (std::size_t set = levels[level] + first; set < levels[level] + last; ++set) {
            rule_.order() == 8 ? fill_set<8>(set, left, right) : fill_set<16>(set, left, right);
          }
        });
  }
}

// A child's proxies reproduce any polynomial of this order exactly, so taking them for its points
// adds no error, however deep the tree.
template <std::size_t Order>
void TreePoints::fill_set(std::size_t set, Matrix& left, Matrix& right) {
  const std::size_t count = task().channels();
  const std::span sums(&proxy_channels_[set * count * set_size_], count * set_size_);
  std::ranges::fill(sums, 0);
  const NodeBox box = sets_[set].box;

  const auto add_points = [&](const Quadtree::Node& node) {
    // A leaf at one location may be of any length, so its terms are summed before they are spread.
    const std::size_t step = has_proxies(node) ? node.size() : 1;
    const std::size_t places = node.size() / step;
    left.reset(count * Order, places);
    right.reset(places, Order);
    Chebyshev::Values shares{};
    for (std::size_t place = 0; place < places; ++place) {
      const std::size_t first = node.first + place;
      const Position at = box.within(tree().entries()[first].position);
      rule_.shares_at<Order>(at.x, shares);
      std::copy_n(shares.begin(), Order, &right.at(place, 0));
      rule_.shares_at<Order>(at.y, shares);
      for (std::size_t c = 0; c < count; ++c) {
        const auto term = [&](std::size_t i) {
          return c == 0 ? weight(i) : weight(i) * value(i, c - 1);
        };
        const double amount = step == 1 ? term(first) : sum_in_pairs(first, first + step, term);
        double* const column = &left.at(c * Order, place);
        for (std::size_t j = 0; j < Order; ++j) column[j * left.columns] = amount * shares[j];
      }
    }
    add_product(left, right.values.data(), places, Order, sums.data());
  };
  const auto add_set = [&](std::size_t child) {
    const NodeBox from = sets_[child].box;
    left.reset(Order, Order);
    right.reset(Order, Order);
    Chebyshev::Values shares{};
    for (std::size_t i = 0; i < Order; ++i) {
      const Position at = box.within(from.centre, from.node_offset(rule_, i * Order + i));
      rule_.shares_at<Order>(at.x, shares);
      std::copy_n(shares.begin(), Order, &right.at(i, 0));
      rule_.shares_at<Order>(at.y, shares);
      for (std::size_t j = 0; j < Order; ++j) left.at(j, i) = shares[j];
    }
    add_between(left, &proxy_channels_[child * count * set_size_], right, Order, count,
                sums.data());
  };

  const Quadtree::Node& parent = tree().nodes()[sets_[set].node];
  if (parent.is_leaf()) add_points(parent);
  for (std::uint32_t child = parent.first_child; child < parent.last_child; ++child) {
    const Quadtree::Node& node = tree().nodes()[child];
    has_proxies(node) ? add_set(set_of_node_[child]) : add_points(node);
  }
}

std::array<Position, 2> TreePoints::position(std::size_t point) const {
  if (point < points_) return SortedPoints::position(point);
  const NodeBox& box = sets_[(point - points_) / set_size_].box;
  return {box.centre, box.node_offset(rule_, (point - points_) % set_size_)};
}

void TreePoints::channels(std::size_t point, double* channels) const {
  const std::size_t count = task().channels();
  if (point < points_) return SortedPoints::channels(point, channels);
  const std::size_t set = (point - points_) / set_size_;
  for (std::size_t c = 0; c < count; ++c) {
    channels[c] = proxy_channels_[(set * count + c) * set_size_ + (point - points_) % set_size_];
  }
}

}  // namespace idwgrid::tree
