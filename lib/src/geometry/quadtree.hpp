// An adaptive index of positions. Boxes are tight, so voids and outliers cost nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/big_vector.hpp"
#include "geometry/plane.hpp"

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

  /// Offers `enter` the root, and the children of each node for which it returns true.
  template <typename Enter>
  void descend(const Enter& enter, std::uint32_t from = 0) const {
    const Node& node = nodes_[from];
    if (!enter(node)) return;
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child)
      descend(enter, child);
  }

 private:
  BigVector<Entry> entries_;
  BigVector<Node> nodes_;
};

}  // namespace idwgrid
