#include "methods/neighbors/shortlist.hpp"

#include <algorithm>

namespace idwgrid::neighbors {

void Shortlist::assign(const Sites& sites, std::span<std::uint32_t> list) {
  std::ranges::sort(list,
                    [&](std::uint32_t a, std::uint32_t b) { return sites.at(a) < sites.at(b); });
  metric_ = sites.task().metric();
  sites_ = list;
  positions_.clear();
  for (const std::uint32_t site : list) positions_.push_back(sites.at(site));
  squares_.resize(list.size());
  near_.resize(list.size());
  ranked_.resize(list.size());
  known_ = 0;
}

std::span<const std::uint32_t> Shortlist::around(Position target, const Selection& selection,
                                                 std::size_t depth) {
  double reach = selection.squared_reach();
  if (metric_.is_planar()) {
    std::ranges::transform(positions_, squares_.begin(),
                           [=](Position at) { return squared_distance(target, at); });
  } else {
    std::ranges::transform(positions_, squares_.begin(),
                           [&](Position at) { return metric_.squared(target, at); });
  }
  // The last target's nearest sites are nearly this one's, and bound how far those can lie.
  if (depth > 0 && known_ >= depth) {
    double farthest = 0;
    for (std::size_t i = 0; i < depth; ++i) farthest = std::max(farthest, squares_[ranked_[i]]);
    reach = std::min(reach, selection.past_ties(farthest));
  }
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < squares_.size(); ++i) {
    near_[count] = i;
    count += squares_[i] <= reach ? 1 : 0;
  }
  if (depth == 0) return {near_.data(), count};
  rank(count);
  known_ = count;
  return {ranked_.data(), count};
}

// For a few entries, counting the nearer ones is quicker than any sort: it has no branch to miss.
void Shortlist::rank(std::size_t count) {
  constexpr std::size_t few = 96;
  if (count > few) {
    std::copy_n(near_.begin(), count, ranked_.begin());
    std::sort(ranked_.data(), ranked_.data() + count, [&](std::uint32_t a, std::uint32_t b) {
      return std::pair(squares_[a], a) < std::pair(squares_[b], b);
    });
    return;
  }
  std::array<double, few> squares;
  std::array<std::uint8_t, few> ties{};
  const std::size_t padded = round_up(count, 4);
  for (std::size_t i = 0; i < padded; ++i) squares[i] = i < count ? squares_[near_[i]] : HUGE_VAL;
  for (std::size_t i = 0; i < count; i += 4) {
    std::array<double, 4> nearer{};
    for (std::size_t other = 0; other < count; ++other) {
      for (std::size_t k = 0; k < nearer.size(); ++k)
        nearer[k] += squares[other] < squares[i + k] ? 1.0 : 0.0;
    }
    for (std::size_t k = 0; k < std::min<std::size_t>(4, count - i); ++k) {
      const auto place = static_cast<std::size_t>(nearer[k]);
      ranked_[place + ties[place]++] = near_[i + k];
    }
  }
}

}  // namespace idwgrid::neighbors
