// An adaptive index of positions. Boxes are tight, so voids and outliers cost nothing.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "model/boxes.hpp"
#include "threads/big_vector.hpp"

namespace idwgrid {

class Quadtree {
 public:
  struct Entry {
    Position position;
    /// What it was given as.
    std::uint32_t index;
  };

  struct Node {
    Bounds box;
    /// Its entries.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    /// Up to four consecutive nodes, which come later than this one and divide its entries in
    /// order.
    std::uint32_t first_child = 0;
    std::uint32_t last_child = 0;

    [[nodiscard]] std::uint32_t size() const { return last - first; }
    [[nodiscard]] bool is_leaf() const { return first_child == last_child; }
  };

  /// Writes the entries from `first` on.
  using Fill = std::function<void(std::size_t first, std::span<Entry> entries)>;

  /// A leaf holds at most `capacity` entries, unless they share one location. The tree is the same
  /// for any number of threads. `count` is at least 1.
  Quadtree(std::size_t count, const Fill& fill, std::size_t capacity, unsigned threads);

  template <typename PositionOf>
  static Quadtree of(std::size_t count, const PositionOf& position_of, std::size_t capacity,
                     unsigned threads) {
    const auto fill = [&](std::size_t first, std::span<Entry> entries) {
      for (std::size_t i = 0; i < entries.size(); ++i) {
        entries[i] = {position_of(first + i), static_cast<std::uint32_t>(first + i)};
      }
    };
    return {count, fill, capacity, threads};
  }

  /// Orders each leaf's entries by position, which brings those at one location together.
  void sort_leaves(unsigned threads);

  /// The root comes first.
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

  /// Offers `enter(node, squared gap)` the nodes around `box`, the nearer of siblings first, and
  /// goes on to the children of those for which it returns true.
  template <typename Enter>
  void search(const Bounds& box, const Enter& enter) const {
    if (enter(nodes_[0], squared_gap(box, nodes_[0].box))) search_below(nodes_[0], box, enter);
  }

 private:
  template <typename Enter>
  void search_below(const Node& parent, const Bounds& box, const Enter& enter) const {
    std::array<std::pair<double, const Node*>, 4> children;
    const std::size_t count = parent.last_child - parent.first_child;
    for (std::size_t i = 0; i < count; ++i) {
      const Node& child = nodes_[parent.first_child + i];
      const double gap = squared_gap(box, child.box);
      std::size_t place = i;
      for (; place > 0 && children[place - 1].first > gap; --place) {
        children[place] = children[place - 1];
      }
      children[place] = {gap, &child};
    }
    for (const auto& [gap, child] : std::span(children.data(), count)) {
      if (enter(*child, gap) && !child->is_leaf()) search_below(*child, box, enter);
    }
  }

  BigVector<Entry> entries_;
  BigVector<Node> nodes_;
};

}  // namespace idwgrid
