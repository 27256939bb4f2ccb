#include "methods/neighbors/finder.hpp"

#include <algorithm>
#include <cmath>

#include "methods/neighbors/picker.hpp"
#include "threads/parallel.hpp"

namespace idwgrid::neighbors {
namespace {

struct Candidate {
  double squared;
  Position at;
  /// A site; in a search, that or a node.
  std::uint32_t index;
  /// The site's points; 0 for a node.
  std::uint32_t count;

  /// A node has the lowest position there is, so that it opens before any site that ties with it.
  [[nodiscard]] bool ranks_before(const Candidate& other) const {
    return squared < other.squared || (squared == other.squared && at < other.at);
  }
};

/// A group of targets shares one list of candidates, which holds the `depth_` nearest points of
/// each. A target whose selection isn't settled among those gets a search of its own.
class Finder {
 public:
  Finder(const Sites& sites, const Selection& selection, Visit visit)
      : sites_(sites),
        selection_(selection),
        visit_(std::move(visit)),
        picker_(sites, selection),
        is_ranked_(selection.most() != Selection::unlimited),
        depth_(is_ranked_ ? depth_for(selection) + (sites.job().targets.leave_out() ? 1 : 0) : 0) {}

  void take(std::span<Target> group) {
    if (is_ranked_ && group.size() <= 2) {
      for (const Target& target : group) search(target);
      return;
    }
    Bounds box = no_box;
    for (const Target& target : group) box = joined(box, box_at(target.at));
    const double side = longer_side(box);
    const bool is_small = side * side <= (is_ranked_ ? 0 : selection_.squared_reach());
    if (gather(box, is_small ? Selection::unlimited : 4 * depth_ + 32)) {
      for (const Target& target : group) pick(target);
      return;
    }
    const bool by_x = box.east - box.west == side;
    const std::span<Target>::iterator middle = group.begin() + std::ssize(group) / 2;
    std::ranges::nth_element(
        group, middle, {}, [&](const Target& target) { return by_x ? target.at.x : target.at.y; });
    take({group.begin(), middle});
    take({middle, group.end()});
  }

 private:
  /// Sectors and ellipses pass over some of the nearest points.
  static std::size_t depth_for(const Selection& selection) {
    const bool passes_over = selection.sectors() > 1 || selection.ellipse();
    return passes_over ? 2 * selection.most() + 4 * selection.sectors() : selection.most();
  }

  /// Shows `take` the sites within `reach` of `from`, in the order of their rank, until it returns
  /// false.
  template <typename Wanted, typename Take>
  void walk(Position from, double reach, const Wanted& may_want, const Take& take) {
    const auto nodes = sites_.tree().nodes();
    const auto later = [](const Candidate& a, const Candidate& b) { return b.ranks_before(a); };
    const auto push = [&](const Candidate& candidate) {
      if (candidate.squared > reach) return;
      heap_.push_back(candidate);
      std::push_heap(heap_.begin(), heap_.end(), later);
    };
    constexpr Position lowest = {-HUGE_VAL, -HUGE_VAL};
    heap_.assign(1, {0, lowest, 0, 0});
    while (!heap_.empty()) {
      std::pop_heap(heap_.begin(), heap_.end(), later);
      const Candidate next = heap_.back();
      heap_.pop_back();
      if (next.count > 0) {
        if (!take(next)) return;
        continue;
      }
      const Quadtree::Node& node = nodes[next.index];
      if (!may_want(node.box)) continue;
      if (node.is_leaf()) {
        sites_.for_each_in(node, [&](std::uint32_t site) {
          push(
              {squared_distance(from, sites_.at(site)), sites_.at(site), site, sites_.count(site)});
        });
      }
      for (std::uint32_t child = node.first_child; child < node.last_child; ++child) {
        push({squared_gap(box_at(from), nodes[child].box), lowest, child, 0});
      }
    }
  }

  void search(const Target& target) {
    picker_.start(target);
    walk(
        target.at, selection_.squared_reach(),
        [&](const Bounds& box) { return picker_.may_want(box); },
        [&](const Candidate& site) {
          picker_.offer(site.index, site.at, site.squared);
          return !picker_.is_full();
        });
    visit_(target, picker_.picked());
  }

  /// Fills list_, and returns false where it would be longer than `longest`.
  ///
  /// Any `depth_` points serve as anchors. A point that is farther than all of them from each of
  /// the box's corners is farther from everywhere in it, because a bisector is a straight line.
  bool gather(const Bounds& box, std::size_t longest) {
    const std::array<Position, 4> corners = {{{box.west, box.south},
                                              {box.east, box.south},
                                              {box.west, box.north},
                                              {box.east, box.north}}};
    std::array<double, 4> discs{};
    std::size_t anchors = 0;
    if (is_ranked_) {
      walk(
          centre_of(box), selection_.squared_reach(), [](const Bounds&) { return true; },
          [&](const Candidate& site) {
            for (std::size_t i = 0; i < 4; ++i) {
              discs[i] = std::max(discs[i], squared_distance(corners[i], site.at) * (1 + 1e-12));
            }
            anchors += site.count;
            return anchors < depth_;
          });
    }
    is_complete_ = !is_ranked_ || anchors < depth_;
    const auto is_wanted = [&](const Bounds& other) {
      bool in_a_disc = is_complete_;
      for (std::size_t i = 0; i < 4; ++i)
        in_a_disc |= squared_gap(box_at(corners[i]), other) <= discs[i];
      return in_a_disc && squared_gap(box, other) <= selection_.squared_reach();
    };
    list_.clear();
    sites_.tree().search(box, [&](const Quadtree::Node& node, double /*gap*/) {
      if (list_.size() > longest || !is_wanted(node.box)) return false;
      if (!node.is_leaf()) return true;
      sites_.for_each_in(node, [&](std::uint32_t site) {
        const Position at = sites_.at(site);
        if (is_wanted(box_at(at))) list_.push_back({0, at, site, sites_.count(site)});
      });
      return false;
    });
    return list_.size() <= longest;
  }

  void pick(const Target& target) {
    for (Candidate& site : list_) site.squared = squared_distance(target.at, site.at);
    if (is_ranked_) rank_list();
    picker_.start(target);
    std::size_t passed = 0;
    for (const Candidate& site : list_) {
      if (picker_.is_full() || (is_ranked_ && site.squared > selection_.squared_reach())) break;
      picker_.offer(site.index, site.at, site.squared);
      passed += site.count;
      if (passed >= depth_ && !is_complete_ && !picker_.is_full()) return search(target);
    }
    visit_(target, picker_.picked());
  }

  /// The target before this one left it nearly in order.
  void rank_list() {
    if (list_.size() > 256) {
      return std::sort(list_.begin(), list_.end(),
                       [](const Candidate& a, const Candidate& b) { return a.ranks_before(b); });
    }
    for (std::size_t i = 1; i < list_.size(); ++i) {
      if (!list_[i].ranks_before(list_[i - 1])) continue;
      const Candidate moved = list_[i];
      std::size_t place = i;
      for (; place > 0 && moved.ranks_before(list_[place - 1]); --place)
        list_[place] = list_[place - 1];
      list_[place] = moved;
    }
  }

  const Sites& sites_;
  const Selection& selection_;
  Visit visit_;
  Picker picker_;
  bool is_ranked_;
  std::size_t depth_;
  std::vector<Candidate> heap_;
  std::vector<Candidate> list_;
  /// The list has every site in the area of any of the group's targets.
  bool is_complete_ = false;
};

}  // namespace

void for_each_neighborhood(const Sites& sites, const Selection& selection, const Patches& patches,
                           std::span<const std::uint64_t> slots,
                           const std::function<Visit()>& make_visit) {
  std::vector<std::uint32_t> wanted;
  for (std::uint32_t patch = 0; patch < patches.size(); ++patch) {
    if (slots.empty() || slots[patch] != 0) wanted.push_back(patch);
  }
  parallel_for(wanted.size(), 32, sites.job().engine.threads,
               [&](std::size_t first, std::size_t last) {
                 Finder finder(sites, selection, make_visit());
                 std::vector<Target> group;
                 for (const std::uint32_t patch : std::span(wanted).subspan(first, last - first)) {
                   patches.list(patch, slots.empty() ? Patches::every_slot : slots[patch], group);
                   if (!group.empty()) finder.take(group);
                 }
               });
}

}  // namespace idwgrid::neighbors
