// The sites that a group of targets may select, ranked for one target after another.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "methods/neighbors/sites.hpp"

namespace idwgrid::neighbors {

class Shortlist {
 public:
  /// Takes these sites, and reorders them.
  void assign(const Sites& sites, std::span<std::uint32_t> list);

  /// Measures every entry from this target, and lists those within the selection's reach: in any
  /// order where `depth` is 0, and otherwise by rank, as far as the `depth` nearest points and
  /// their ties at least.
  std::span<const std::uint32_t> around(Position target, const Selection& selection,
                                        std::size_t depth);

  [[nodiscard]] std::uint32_t site(std::uint32_t entry) const { return sites_[entry]; }
  [[nodiscard]] Position at(std::uint32_t entry) const { return positions_[entry]; }
  [[nodiscard]] double squared(std::uint32_t entry) const { return squares_[entry]; }

 private:
  void rank(std::size_t count);

  Metric metric_;
  /// By position, so that an entry's index breaks ties.
  std::span<const std::uint32_t> sites_;
  std::vector<Position> positions_;
  std::vector<double> squares_;
  std::vector<std::uint32_t> near_;
  std::vector<std::uint32_t> ranked_;
  /// How many of ranked_ are the last target's.
  std::size_t known_ = 0;
};

}  // namespace idwgrid::neighbors
