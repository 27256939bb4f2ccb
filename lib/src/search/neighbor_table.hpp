// The neighbours of a window's targets, found once and kept.
#pragma once

#include <span>
#include <vector>

#include "search/neighbor_query.hpp"

namespace idwgrid::neighbors {

class NeighborTable {
 public:
  /// Cuts a window into strips of at most `most` targets each, which keep the targets in their
  /// order, row after row. A caller that can't hold the whole table takes a strip at a time.
  [[nodiscard]] static std::vector<Window> strips_of(const Window& window, std::size_t most);

  /// The memory for one target that selects up to this many sites.
  [[nodiscard]] static std::size_t bytes_for(std::size_t sites) {
    return 48 + sites * sizeof(Neighbor);
  }

  /// The sites outlive it. `error` is the share by which a distance may be off.
  /// Nothing is stored in `output`, but cancelling that ends the search.
  NeighborTable(const Sites& sites, const Selection& selection, const Window& window,
                double error = 0, const Output& output = {{}, {}, {}});

  /// Targets are counted row after row in the window.
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] Target target(std::size_t index) const {
    return sites_.target(window_.column + index % window_.columns,
                         window_.row + index / window_.columns);
  }
  /// A target's neighbours, nearest first.
  [[nodiscard]] std::span<const Neighbor> operator[](std::size_t index) const {
    return rows_[index];
  }

 private:
  const Sites& sites_;
  Window window_;
  std::vector<std::vector<Neighbor>> rows_;
};

}  // namespace idwgrid::neighbors
