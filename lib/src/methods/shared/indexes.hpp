// The quadtrees of one set of locations, which outlive a computation so that the next one, with
// other values or another model, need not sort the points again.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "methods/shared/sources.hpp"
#include "model/quadtree.hpp"

namespace idwgrid {

/// May be used from several threads at once.
class Indexes {
 public:
  struct Kind {
    /// The most points in a leaf.
    std::size_t capacity = 0;
    bool sorted_leaves = false;

    bool operator==(const Kind&) const = default;
  };

  [[nodiscard]] static Indexes& of(const Interpolator& surface) { return *surface.indexes_; }

  /// Of the sources' positions.
  [[nodiscard]] std::shared_ptr<const Quadtree> tree(const Sources& sources, Kind kind,
                                                     unsigned threads);

  /// Keeps only the trees that are held elsewhere.
  void drop_unused();

 private:
  struct Entry {
    Targets::FrameKey frame;
    Kind kind;
    std::vector<std::uint32_t> kept;
    std::shared_ptr<const Quadtree> tree;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace idwgrid
