// Exactly the points that a selection gives a target, found on the host in the reference's own
// arithmetic. Every faster way hands the targets that it can't settle to this query.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "search/sites.hpp"

namespace idwgrid::neighbors {

struct Neighbor {
  double squared;
  std::uint32_t site;
  /// How many of its points count towards the limit.
  std::uint32_t taken;
};

/// Sites that are already known to be the nearest that a target sees in its area, nearest first.
/// No site that is left out is as near as the last.
struct NearestSites {
  std::span<const Neighbor> sites;
  /// The area holds no others.
  bool is_whole = false;
};

/// It serves one thread, and is quickest where each target lies close to the one before. The sites
/// outlive it.
class NeighborQuery {
 public:
  NeighborQuery(const Sites& sites, Selection selection);

  /// The result lasts until the next call. Under a limit it has the nearest first.
  ///
  /// `values` is empty, or has one for each point of the PointSet, and those with NaN are then
  /// passed over. Where the `known` sites are enough to settle the selection, there is no search.
  [[nodiscard]] std::span<const Neighbor> find(const Target& target,
                                               std::span<const double> values = {},
                                               const NearestSites& known = {});

 private:
  /// The places that are left under one limit. No site beyond the squared reach can take one.
  struct Room {
    std::size_t left = 0;
    double reach = 0;
  };
  /// A site or a node that the search has yet to look at.
  struct Waiting {
    double squared;
    std::uint32_t index;
    bool is_site;

    /// A node opens before any site that is as near, so sites always come in one order.
    bool operator<(const Waiting& other) const {
      if (squared != other.squared) return squared < other.squared;
      return is_site != other.is_site ? other.is_site : index < other.index;
    }
  };

  void start();
  [[nodiscard]] bool try_pool(double squared);
  void search();
  void offer(std::uint32_t site, double squared, bool is_seen);
  std::size_t take(Room& room, std::size_t count, double squared) const;
  void settle_ties();
  [[nodiscard]] bool may_want(const Bounds& box, double gap) const;
  [[nodiscard]] bool is_walled_off(const Bounds& box) const;
  [[nodiscard]] bool is_hidden(Position position);

  const Sites& sites_;
  Selection selection_;
  Metric metric_;

  /// Every site within this distance of the pool's centre is in the pool.
  double pool_radius_ = -1;
  Position pool_centre_;
  std::vector<std::pair<Spot, std::uint32_t>> pool_;
  /// The squared reach that the last target needed.
  double last_reach_ = HUGE_VAL;

  Target target_{};
  std::span<const double> values_;
  Room all_;
  /// Empty where the selection has no sectors.
  std::vector<Room> sectors_;
  std::vector<Waiting> heap_;
  std::vector<Neighbor> picked_;
  std::vector<std::vector<Neighbor>> by_sector_;
  /// More points were picked than there are places.
  bool is_over_ = false;
  /// How many sites barriers have hidden, and a box around all that the target sees, once known.
  std::size_t hidden_ = 0;
  std::optional<Bounds> walls_;
};

/// Orders the neighbours by distance, then by position.
void sort_by_rank(const Sites& sites, std::span<Neighbor> neighbors);

/// Cuts neighbours, which come and stay in order of distance, down to `limit` points. Those that
/// tie with the last place take what is left from west to east, then from south to north.
void keep_nearest(const Sites& sites, const Selection& selection, Position target,
                  std::size_t limit, std::vector<Neighbor>& neighbors);

using Visit = std::function<void(const Target&, std::span<const Neighbor>)>;

/// Shows each target of the patches its neighbours, nearest first, on the task's threads. `slots`
/// is empty, or says for each patch which targets to take. Each thread calls `make_visit` for
/// visits of its own.
void for_each_neighborhood(const Sites& sites, const Selection& selection, const Patches& patches,
                           std::span<const std::uint64_t> slots,
                           const std::function<Visit()>& make_visit);

}  // namespace idwgrid::neighbors
