#include "geometry/quadtree.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/parallel.hpp"

namespace idwgrid {
namespace {

using Entry = Quadtree::Entry;
using Node = Quadtree::Node;

/// One counting sort builds up to this many levels. More bins would overflow the caches.
constexpr unsigned max_levels = 5;
/// Entries that one thread sorts. A node with more is divided by all the threads together.
constexpr std::size_t thread_share = 1U << 16U;

/// A number's bits, moved to the even places.
constexpr auto spread_bits = [] {
  std::array<std::uint16_t, 1U << max_levels> table{};
  for (unsigned i = 1; i < table.size(); ++i) {
    table[i] = static_cast<std::uint16_t>(4 * table[i / 2] + i % 2);
  }
  return table;
}();

Bounds box_around(std::span<const Entry> entries) {
  Bounds box = no_box;
  for (const Entry& entry : entries) box = joined(box, box_at(entry.position));
  return box;
}

/// Builds the nodes below a root, in an array of its own.
class Builder {
 public:
  Builder(std::span<Entry> entries, std::size_t capacity, unsigned threads)
      : entries_(entries), capacity_(capacity), threads_(threads) {}

  /// Divides every node of more than `limit` entries, and returns those left over the capacity.
  /// `fill` gives the root's entries, where they aren't in place yet.
  std::vector<std::uint32_t> grow(const Node& root, std::size_t limit, const Quadtree::Fill* fill) {
    nodes = {root};
    divide(0, fill);
    std::vector<std::uint32_t> left;
    while (!crowded_.empty()) {
      const std::uint32_t node = crowded_.back();
      crowded_.pop_back();
      if (nodes[node].size() > limit) {
        divide(node, nullptr);
      } else {
        left.push_back(node);
      }
    }
    return left;
  }

  std::vector<Node> nodes;

 private:
  /// Sorts the node's entries into square bins in Morton order, and adds nodes down to the bins.
  void divide(std::uint32_t node, const Quadtree::Fill* fill) {
    const std::span<Entry> own = entries_.subspan(nodes[node].first, nodes[node].size());
    const std::size_t shares = (own.size() + thread_share - 1) / thread_share;
    const auto for_shares = [&](const auto& work) {
      if (shares == 1) return work(0, std::span(unsorted_));
      parallel_for(own.size(), thread_share, threads_, [&](std::size_t first, std::size_t last) {
        work(first / thread_share, std::span(unsorted_).subspan(first, last - first));
      });
    };
    unsorted_.clear();
    unsorted_.resize(own.size());
    boxes_.resize(shares);
    for_shares([&](std::size_t share, std::span<Entry> part) {
      if (fill != nullptr) {
        (*fill)(share * thread_share, part);
      } else {
        std::copy_n(&own[share * thread_share], part.size(), part.begin());
      }
      boxes_[share] = box_around(part);
    });
    Bounds box = no_box;
    for (const Bounds& part : boxes_) box = joined(box, part);
    // Anything smaller squares to 0, so it is one location.
    if (longer_side(box) < 1e-300) {
      std::ranges::copy(unsorted_, own.begin());
      return;
    }

    unsigned levels = 1;
    while (levels < max_levels && 2 * own.size() > capacity_ << (2 * levels)) ++levels;
    const int side = 1 << levels;
    const std::size_t bins = std::size_t{1} << (2 * levels);
    const double scale = side / longer_side(box);
    const auto bin_of = [=](const Entry& entry) {
      const int x = std::min(static_cast<int>((entry.position.x - box.west) * scale), side - 1);
      const int y = std::min(static_cast<int>((entry.position.y - box.south) * scale), side - 1);
      return spread_bits[x] + 2U * spread_bits[y];
    };
    places_.assign(shares * bins, 0);
    for_shares([&](std::size_t share, std::span<Entry> part) {
      for (const Entry& entry : part) ++places_[share * bins + bin_of(entry)];
    });
    starts_.resize(bins + 1);
    std::uint32_t next = nodes[node].first;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      starts_[bin] = next;
      for (std::size_t share = 0; share < shares; ++share) {
        next += std::exchange(places_[share * bins + bin], next);
      }
    }
    starts_[bins] = next;
    for_shares([&](std::size_t share, std::span<Entry> part) {
      for (const Entry& entry : part) entries_[places_[share * bins + bin_of(entry)]++] = entry;
    });
    add_children(node, 0, bins);
  }

  void add_children(std::uint32_t node, std::size_t first_bin, std::size_t bins) {
    if (nodes[node].size() <= capacity_) return;
    if (bins == 1) return crowded_.push_back(node);
    const std::size_t quarter = bins / 4;
    std::array<std::size_t, 4> filled{};
    std::uint32_t count = 0;
    for (std::size_t bin = first_bin; bin < first_bin + bins; bin += quarter) {
      if (starts_[bin] < starts_[bin + quarter]) filled[count++] = bin;
    }
    if (count == 1) return add_children(node, filled[0], quarter);
    const auto first = static_cast<std::uint32_t>(nodes.size());
    nodes[node].first_child = first;
    nodes[node].last_child = first + count;
    for (std::uint32_t i = 0; i < count; ++i) {
      nodes.push_back({.first = starts_[filled[i]], .last = starts_[filled[i] + quarter]});
    }
    for (std::uint32_t i = 0; i < count; ++i) add_children(first + i, filled[i], quarter);
  }

  std::span<Entry> entries_;
  std::size_t capacity_;
  unsigned threads_;
  std::vector<std::uint32_t> crowded_;
  BigVector<Entry> unsorted_;
  std::vector<Bounds> boxes_;
  /// Where each share's next entry for each bin goes.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> starts_;
};

/// Fits the first `count` nodes' boxes, from the last to the root.
void fit_boxes(std::span<Node> nodes, std::size_t count, std::span<const Entry> entries) {
  while (count > 0) {
    Node& node = nodes[--count];
    node.box = node.is_leaf() ? box_around(entries.subspan(node.first, node.size())) : no_box;
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child) {
      node.box = joined(node.box, nodes[child].box);
    }
  }
}

}  // namespace

Quadtree::Quadtree(std::size_t count, const Fill& fill, std::size_t capacity, unsigned threads)
    : entries_(count) {
  std::vector<Node> top;
  std::vector<std::uint32_t> tips;
  {
    Builder builder(entries_, capacity, threads);
    tips = builder.grow({.last = static_cast<std::uint32_t>(count)}, thread_share, &fill);
    top = std::move(builder.nodes);
  }

  std::vector<std::vector<Node>> branches(tips.size());
  const std::size_t grain = count < thread_share ? tips.size() + 1 : 8;
  parallel_for(tips.size(), grain, threads, [&](std::size_t first, std::size_t last) {
    Builder builder(entries_, capacity, 1);
    for (std::size_t i = first; i < last; ++i) {
      builder.grow(top[tips[i]], capacity, nullptr);
      fit_boxes(builder.nodes, builder.nodes.size(), entries_);
      branches[i] = builder.nodes;
    }
  });

  // A branch's root replaces its tip, and the rest follow the top.
  std::vector<std::size_t> starts = {top.size()};
  for (const auto& branch : branches) starts.push_back(starts.back() + branch.size() - 1);
  nodes_.resize(starts.back());
  std::ranges::copy(top, nodes_.begin());
  parallel_for(tips.size(), grain, threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const auto shift = static_cast<std::uint32_t>(starts[i] - 1);
      for (std::size_t k = 0; k < branches[i].size(); ++k) {
        Node& node = nodes_[k == 0 ? tips[i] : shift + k] = branches[i][k];
        node.first_child += shift;
        node.last_child += shift;
      }
    }
  });
  fit_boxes(nodes_, top.size(), entries_);
}

void Quadtree::sort_leaves(unsigned threads) {
  parallel_for(nodes_.size(), 1U << 13U, threads, [&](std::size_t first, std::size_t last) {
    for (const Node& node : std::span(nodes_).subspan(first, last - first)) {
      if (!node.is_leaf()) continue;
      const std::span own = std::span(entries_).subspan(node.first, node.size());
      std::sort(own.begin(), own.end(),
                [](const Entry& a, const Entry& b) { return a.position < b.position; });
    }
  });
}

}  // namespace idwgrid
