#include "methods/neighbors/finder.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "methods/neighbors/picker.hpp"
#include "methods/neighbors/shortlist.hpp"

namespace idwgrid::neighbors {
namespace {

/// What a search has yet to look at.
struct Candidate {
  double squared;
  Position at;
  /// Of a site or a node.
  std::uint32_t index;
  /// The site's points; 0 for a node.
  std::uint32_t count;

  /// A node has the lowest position there is, so that it opens before any site that ties with it.
  [[nodiscard]] bool ranks_before(const Candidate& other) const {
    return squared < other.squared || (squared == other.squared && at < other.at);
  }
};

struct Disc {
  Position centre;
  double squared = 0;
};

/// A group of targets shares one list of candidates, which holds the `depth_` nearest points of
/// each. A target whose selection isn't settled among those gets a search of its own.
class Finder {
 public:
  Finder(const Sites& sites, const Selection& selection, Visit visit)
      : sites_(sites),
        selection_(selection),
        metric_(sites.task().metric()),
        visit_(std::move(visit)),
        picker_(sites, selection),
        is_ranked_(selection.limit() != Selection::unlimited),
        depth_(is_ranked_ ? depth_for(selection) + (sites.task().targets.leave_out() ? 1 : 0) : 0) {
  }

  void take(std::span<Target> group) {
    Bounds box = no_box;
    for (const Target& target : group) box = joined(box, box_at(target.at));
    enclosure_ = selection_.has_barriers() ? sites_.barriers()->enclosure_of(box).value_or(0) : 0;
    const Position sides = metric_.sides(box);
    const double side = std::max(sides.x, sides.y);
    // Targets that lie farther apart than their neighbours have too few of them in common.
    if (is_ranked_ &&
        (group.size() <= 2 || find_discs(box) * static_cast<double>(group.size()) < side * side)) {
      for (const Target& target : group) search(target);
      return;
    }
    const bool is_small = side * side <= (is_ranked_ ? 0 : selection_.squared_reach());
    if (gather(box, is_small ? Selection::unlimited : 6 * depth_ + 64)) {
      shortlist_.assign(sites_, list_);
      const std::vector<Segment>* nearby = find_barriers(box);
      for (const Target& target : group) pick(target, nearby);
      return;
    }
    const bool by_x = sides.x == side;
    const std::span<Target>::iterator middle = group.begin() + std::ssize(group) / 2;
    std::ranges::nth_element(
        group, middle, {}, [&](const Target& target) { return by_x ? target.at.x : target.at.y; });
    take({group.begin(), middle});
    take({middle, group.end()});
  }

 private:
  /// Sectors, ellipses and barriers pass over some of the nearest points.
  static std::size_t depth_for(const Selection& selection) {
    if (selection.has_barriers()) return 5 * selection.limit() / 2 + 4 * selection.sectors();
    return selection.needs_offsets() ? 2 * selection.limit() + 4 * selection.sectors()
                                     : selection.limit();
  }

  /// Shows `take` the sites within `reach` of `from`, in the order of their rank, until it returns
  /// false. The reach may shrink on the way.
  template <typename Wanted, typename Take>
  void walk(Position from, const double& reach, const Wanted& may_want, const Take& take) {
    const auto nodes = sites_.tree().nodes();
    const auto later = [](const Candidate& a, const Candidate& b) { return b.ranks_before(a); };
    const auto push = [&](const Candidate& candidate) {
      if (candidate.squared > reach) return;
      heap_.push_back(candidate);
      std::push_heap(heap_.begin(), heap_.end(), later);
    };
    constexpr Position lowest = {-HUGE_VAL, -HUGE_VAL};
    heap_.assign(1, {0, lowest, 0, 0});
    while (!heap_.empty() && heap_.front().squared <= reach) {
      std::pop_heap(heap_.begin(), heap_.end(), later);
      const Candidate next = heap_.back();
      heap_.pop_back();
      if (next.count > 0) {
        if (!take(next)) return;
        continue;
      }
      const Quadtree::Node& node = nodes[next.index];
      if (!is_in_enclosure(node) || !may_want(node.box, next.squared)) continue;
      if (node.is_leaf()) {
        sites_.for_each_in(node, [&](std::uint32_t site) {
          push({metric_.squared(from, sites_.at(site)), sites_.at(site), site, sites_.count(site)});
        });
      }
      for (std::uint32_t child = node.first_child; child < node.last_child; ++child) {
        push({metric_.squared_gap(box_at(from), nodes[child].box), lowest, child, 0});
      }
    }
  }

  /// Points that the targets' enclosure hides can be left out of every list, as if they weren't
  /// there.
  [[nodiscard]] bool is_in_enclosure(const Quadtree::Node& node) const {
    const auto index = static_cast<std::uint32_t>(&node - sites_.tree().nodes().data());
    return enclosure_ == 0 || sites_.may_share(index, enclosure_);
  }

  void search(const Target& target) {
    const Enclosure of_group = enclosure_;
    if (selection_.has_barriers() && of_group == 0) {
      enclosure_ = sites_.barriers()->enclosure_of(box_at(target.at)).value_or(0);
    }
    picker_.start(target);
    walk(
        target.at, picker_.reach(),
        [&](const Bounds& box, double gap) { return picker_.may_want(box, gap); },
        [&](const Candidate& site) {
          picker_.offer(site.index, site.at, site.squared);
          return true;
        });
    enclosure_ = of_group;
    visit_(target, picker_.finish());
  }

  /// Bounds the neighbours of everywhere in the box by discs around its corners, and returns the
  /// squared distance that those of its centre reach.
  ///
  /// Any `depth_` points serve as anchors. A point that is farther than all of them from each
  /// corner is farther from everywhere in the box, because a bisector is a straight line. With
  /// a margin for ties it bends round the anchor, which keeps that true.
  double find_discs(const Bounds& box) {
    discs_ = {{{box.west, box.south}},
              {{box.east, box.south}},
              {{box.west, box.north}},
              {{box.east, box.north}}};
    std::size_t anchors = 0;
    double farthest = 0;
    walk(
        centre_of(box), selection_.squared_reach(), [](const Bounds&, double) { return true; },
        [&](const Candidate& site) {
          for (Disc& disc : discs_) {
            disc.squared =
                std::max(disc.squared, metric_.squared(disc.centre, site.at) * (1 + 1e-11));
          }
          farthest = site.squared;
          anchors += site.count;
          return anchors < depth_;
        });
    if (anchors < depth_) farthest = HUGE_VAL;
    if (anchors < depth_ || metric_.is_sphere()) {
      // A box on the sphere isn't convex, and has only the triangle inequality.
      const double spread = std::sqrt(metric_.squared_span(box_at(centre_of(box)), box));
      discs_.assign(1,
                    {centre_of(box), std::pow(std::sqrt(farthest) + 2 * spread, 2) * (1 + 1e-7)});
    }
    for (Disc& disc : discs_) disc.squared = selection_.past_ties(disc.squared);
    return farthest;
  }

  /// Fills list_, and returns false where it would be longer than `longest`.
  bool gather(const Bounds& box, std::size_t longest) {
    const auto is_wanted = [&](const Bounds& other) {
      bool in_a_disc = !is_ranked_;
      for (const Disc& disc : discs_)
        in_a_disc |= metric_.squared_gap(box_at(disc.centre), other) <= disc.squared;
      return in_a_disc && metric_.squared_gap(box, other) <= selection_.squared_reach();
    };
    list_.clear();
    sites_.tree().descend([&](const Quadtree::Node& node) {
      if (list_.size() > longest || !is_in_enclosure(node) || !is_wanted(node.box)) return false;
      if (!node.is_leaf()) return true;
      sites_.for_each_in(node, [&](std::uint32_t site) {
        if (is_wanted(box_at(sites_.at(site)))) list_.push_back(site);
      });
      return false;
    });
    return list_.size() <= longest;
  }

  /// The segments among the group and its list; nothing where the index is quicker than they are.
  const std::vector<Segment>* find_barriers(const Bounds& box) {
    if (!selection_.has_barriers()) return nullptr;
    Bounds all = box;
    for (const std::uint32_t site : list_) {
      for (const double x : {box.west, box.east}) {
        all = joined(all, box_at(metric_.short_way({x, 0}, sites_.at(site))));
      }
    }
    return sites_.barriers()->find_in(all, 48, nearby_) ? &nearby_ : nullptr;
  }

  void pick(const Target& target, const std::vector<Segment>* nearby) {
    picker_.start(target, nearby);
    std::size_t passed = 0;
    for (const std::uint32_t entry : shortlist_.around(target.at, selection_, depth_)) {
      if (shortlist_.squared(entry) > picker_.reach()) break;
      picker_.offer(shortlist_.site(entry), shortlist_.at(entry), shortlist_.squared(entry));
      if (picker_.is_full()) continue;
      passed += sites_.count(shortlist_.site(entry));
      if (is_ranked_ && passed >= depth_) return search(target);
    }
    visit_(target, picker_.finish());
  }

  const Sites& sites_;
  const Selection& selection_;
  Metric metric_;
  Visit visit_;
  Picker picker_;
  bool is_ranked_;
  std::size_t depth_;
  /// Of all the targets in hand; 0 where it isn't known.
  Enclosure enclosure_ = 0;
  std::vector<Disc> discs_;
  std::vector<Candidate> heap_;
  std::vector<std::uint32_t> list_;
  Shortlist shortlist_;
  std::vector<Segment> nearby_;
};

}  // namespace

std::vector<Neighbor> neighborhood_of(const Sites& sites, const Selection& selection,
                                      Target target) {
  std::vector<Neighbor> found;
  Finder(sites, selection, [&](const Target&, std::span<const Neighbor> own) {
    found.assign(own.begin(), own.end());
  }).take({&target, 1});
  return found;
}

void for_each_neighborhood(const Sites& sites, const Selection& selection, const Patches& patches,
                           std::span<const std::uint64_t> slots,
                           const std::function<Visit()>& make_visit) {
  std::vector<std::uint32_t> wanted;
  for (std::uint32_t patch = 0; patch < patches.size(); ++patch) {
    if (slots.empty() || slots[patch] != 0) wanted.push_back(patch);
  }
  // The few patches that a device leaves are slow ones.
  const std::size_t grain = std::clamp<std::size_t>(wanted.size() / 256, 1, 32);
  parallel_for(wanted.size(), grain, sites.task().engine.threads,
               [&](std::size_t first, std::size_t last) {
                 Finder finder(sites, selection, make_visit());
                 std::vector<Target> group;
                 for (const std::uint32_t patch : std::span(wanted).subspan(first, last - first)) {
                   patches.list(patch, slots.empty() ? Patches::every_slot : slots[patch], group);
                   for (Target& target : group) target.left_out = sites.left_out(target.column);
                   if (!group.empty()) finder.take(group);
                 }
               });
}

}  // namespace idwgrid::neighbors
