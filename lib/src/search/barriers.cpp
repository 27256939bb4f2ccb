// The segments are held in a quadtree, and a line of sight is tested against those whose boxes it
// meets. That alone would make a search inside a polygon try every point outside it, so there are
// three ways to rule out many points at once. Segments that close into rings give each position a
// signature of the rings around it, and positions whose signatures differ can't see each other. A
// View follows which directions from a target are still open as segments cover them, and so finds a
// box that lies wholly in shadow. Four such views find the walls all round a target.
#include "search/barriers.hpp"

#include <algorithm>
#include <array>
#include <queue>
#include <random>
#include <unordered_map>

#include "geometry/box_tree.hpp"

namespace idwgrid::neighbors {
namespace {

std::array<Position, 4> corners_of(const Bounds& box) {
  return {
      {{box.west, box.south}, {box.east, box.south}, {box.west, box.north}, {box.east, box.north}}};
}

/// Segments that meet at their ends are closed if an even number meet at each, whichever lines they
/// came from. Gives each closed set a number of its own, and the others 0.
std::vector<std::uint64_t> number_rings(const std::vector<Segment>& segments) {
  std::vector<std::pair<Position, std::size_t>> ends;
  std::vector<std::size_t> leaders;
  for (const Segment& segment : segments) {
    ends.insert(ends.end(), {{segment.start, leaders.size()}, {segment.end, leaders.size()}});
    leaders.push_back(leaders.size());
  }
  std::sort(ends.begin(), ends.end());
  const auto leader_of = [&](std::size_t i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  std::vector<std::size_t> loose;
  for (std::size_t first = 0, last = 0; first < ends.size(); first = last) {
    for (; last < ends.size() && ends[last].first == ends[first].first; ++last) {
      const std::size_t leader = leader_of(ends[first].second);
      leaders[leader_of(ends[last].second)] = leader;
    }
    if ((last - first) % 2 == 1) loose.push_back(ends[first].second);
  }
  std::vector<std::uint64_t> numbers(segments.size());
  std::ranges::generate(numbers, std::mt19937_64(1));
  for (const std::size_t segment : loose) numbers[leader_of(segment)] = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = numbers[leader_of(i)];
  return numbers;
}

/// Holds all that a target sees, where walls in this box close it in. A point within rounding of a
/// wall is seen. From twice as far, it lies further behind the wall than the target does before it.
Bounds seen_within(const Bounds& walls, Position target) {
  const auto beyond = [](double from, double wall) { return from + 2.1 * (wall - from); };
  return {beyond(target.x, walls.west), beyond(target.y, walls.south), beyond(target.x, walls.east),
          beyond(target.y, walls.north)};
}

/// The directions from a target to a box that nothing is yet known to block. A direction is its
/// slope from the axis that points at the box's centre.
class View {
 public:
  View(Position target, const Bounds& box)
      : target_(target), axis_(offset_between(target, centre_of(box))) {
    Gap all = {HUGE_VAL, -HUGE_VAL};
    for (const Position corner : corners_of(box)) {
      is_narrow_ &= ahead(corner) > 0;
      all = {std::min(all.low, slope(corner)), std::max(all.high, slope(corner))};
    }
    const double rounding = 1e-9 * (1 + std::max(-all.low, all.high));
    gaps_ = {{all.low - rounding, all.high + rounding}};
  }

  /// The quarter of all directions around this one, and a little more.
  View(Position target, Position axis) : target_(target), axis_(axis), gaps_{{-1.001, 1.001}} {}

  /// The whole box is ahead, so its directions have slopes.
  [[nodiscard]] bool is_narrow() const { return is_narrow_; }
  [[nodiscard]] bool is_closed() const { return gaps_.empty(); }

  /// False only where nothing in the box could close a gap.
  [[nodiscard]] bool may_meet(const Bounds& box) const {
    if (is_closed()) return false;
    bool below = false;
    bool above = false;
    for (const Position corner : corners_of(box)) {
      const double across = cross(axis_, offset_between(target_, corner));
      below |= across <= gaps_.back().high * ahead(corner);
      above |= across >= gaps_.front().low * ahead(corner);
    }
    return below && above;
  }

  /// False where the segment closes nothing that was open.
  bool close(const Segment& segment) {
    Position first = segment.start;
    Position second = segment.end;
    if (cross(offset_between(target_, first), offset_between(target_, second)) < 0)
      std::swap(first, second);
    if (ahead(first) <= 0 && ahead(second) <= 0) return false;
    const double low = ahead(first) > 0 ? slope(first) : -HUGE_VAL;
    const double high = ahead(second) > 0 ? slope(second) : HUGE_VAL;
    auto met = std::ranges::upper_bound(gaps_, low, {}, &Gap::high);
    const auto past = std::ranges::lower_bound(gaps_, high, {}, &Gap::low);
    if (low >= high || met >= past) return false;
    const std::array<Gap, 2> ends = {{{met->low, low}, {high, (past - 1)->high}}};
    met = gaps_.erase(met, past);
    for (const Gap& end : ends) {
      if (end.low < end.high) met = gaps_.insert(met, end) + 1;
    }
    return true;
  }

 private:
  struct Gap {
    double low;
    double high;
  };

  [[nodiscard]] double ahead(Position position) const {
    const Position offset = offset_between(target_, position);
    return axis_.x * offset.x + axis_.y * offset.y;
  }
  [[nodiscard]] double slope(Position position) const {
    return cross(axis_, offset_between(target_, position)) / ahead(position);
  }

  Position target_;
  Position axis_;
  bool is_narrow_ = true;
  /// In order.
  std::vector<Gap> gaps_;
};

}  // namespace

Barriers::Barriers(const std::vector<Line>& lines, const Targets& targets, unsigned threads) {
  const std::vector<Segment> given = segments_of(lines, targets);
  if (given.empty()) return;
  tree_ = Quadtree::of(
      given.size(), [&](std::size_t i) { return centre_of(given[i].box()); }, 4, threads);
  for (const Quadtree::Entry& entry : tree_->entries()) segments_.push_back(given[entry.index]);
  rings_ = number_rings(segments_);
  for (const Segment& segment : segments_) rounding_ = std::max(rounding_, 2 * segment.rounding);
  std::unordered_map<std::uint64_t, Bounds> of_ring;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    Bounds& box = of_ring.try_emplace(rings_[i], no_box).first->second;
    if (rings_[i] != 0) box = joined(box, segments_[i].box());
  }
  for (const std::uint64_t ring : rings_) ring_boxes_.push_back(of_ring[ring]);
  boxes_.resize(tree_->nodes().size());
  for (std::size_t index = boxes_.size(); index-- > 0;) {
    const Quadtree::Node& node = tree_->nodes()[index];
    const auto add = [&own = boxes_[index]](const Boxes& more) {
      own = {joined(own.segments, more.segments), joined(own.rings, more.rings)};
    };
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child)
      add(boxes_[child]);
    for (std::uint32_t i = node.first; node.is_leaf() && i < node.last; ++i)
      add({segments_[i].box(), ring_boxes_[i]});
  }
}

template <typename Test, typename Visit>
void Barriers::for_segments(const Test& may_matter, const Visit& visit) const {
  if (!tree_) return;
  tree_->descend([&](const Quadtree::Node& node) {
    if (!may_matter(boxes_[&node - tree_->nodes().data()])) return false;
    for (std::uint32_t i = node.first; node.is_leaf() && i < node.last; ++i) visit(segments_[i]);
    return true;
  });
}

template <typename Test, typename Visit>
void Barriers::outwards(Position from, const Test& may_matter, const Visit& visit) const {
  using Next = std::pair<double, std::uint32_t>;
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  if (tree_) queue.emplace(0, 0);
  while (!queue.empty()) {
    const std::uint32_t index = queue.top().second;
    queue.pop();
    if (!may_matter(boxes_[index].segments)) continue;
    const Quadtree::Node& node = tree_->nodes()[index];
    for (std::uint32_t child = node.first_child; child < node.last_child; ++child)
      queue.emplace(squared_gap(box_at(from), boxes_[child].segments), child);
    for (std::uint32_t i = node.first; node.is_leaf() && i < node.last; ++i) {
      if (!visit(segments_[i])) return;
    }
  }
}

bool Barriers::find_in(const Bounds& box, std::size_t most, std::vector<Segment>& found) const {
  found.clear();
  const auto meets = [&](const Bounds& other) {
    return found.size() <= most && boxes_meet(box, other);
  };
  for_segments([&](const Boxes& node) { return meets(node.segments); },
               [&](const Segment& segment) {
                 if (meets(segment.box())) found.push_back(segment);
               });
  return found.size() <= most;
}

// A line between positions that differ in which rings they are in, by the even-odd rule, crosses
// one.
std::optional<Enclosure> Barriers::enclosure_of(const Bounds& box,
                                                std::optional<Bounds>* room) const {
  const Position from = centre_of(box);
  const Bounds ray = {from.x, from.y, HUGE_VAL, from.y};
  const Bounds close = grown_by(box, rounding_);
  const auto is_close = [&](const Bounds& other) { return boxes_meet(close, other); };
  const auto is_around = [&](const Bounds& ring) { return boxes_meet(box_at(from), ring); };
  std::uint64_t around = 0;
  bool is_clear = true;
  // The smallest ring that the ray has crossed, and whether it did so an odd number of times.
  const Bounds* smallest = nullptr;
  std::uint64_t its_number = 0;
  bool is_inside = false;
  for_segments(
      [&](const Boxes& node) {
        return is_clear && (is_close(node.segments) ||
                            (is_around(node.rings) && boxes_meet(ray, node.segments)));
      },
      [&](const Segment& segment) {
        const auto index = static_cast<std::size_t>(&segment - segments_.data());
        const std::uint64_t ring = rings_[index];
        if (ring == 0) return;
        const int side = segment.side_of(from);
        const auto is_with = [&](Position corner) { return segment.side_of(corner) * side > 0; };
        is_clear &= !is_close(segment.box()) || std::ranges::all_of(corners_of(box), is_with);
        const bool rises = segment.end.y > from.y;
        if ((segment.start.y > from.y) == rises || !is_around(ring_boxes_[index])) return;
        const bool is_east = side != 0 ? (side > 0) == rises : segment.start.x > from.x;
        if (!is_east) return;
        around ^= ring;
        if (ring == its_number) {
          is_inside = !is_inside;
        } else if (smallest == nullptr ||
                   longer_side(ring_boxes_[index]) < longer_side(*smallest)) {
          smallest = &ring_boxes_[index];
          its_number = ring;
          is_inside = true;
        }
      });
  if (!is_clear) return std::nullopt;
  if (room != nullptr && is_inside) *room = seen_within(*smallest, from);
  return Enclosure{1} << around % 32 | Enclosure{1} << (32 + around / 32 % 32);
}

bool Barriers::hides(Position target, Position point) const {
  const Bounds span = joined(box_at(target), box_at(point));
  const Position sight = offset_between(target, point);
  bool is_hidden = false;
  const auto meets_sight = [&](const Boxes& node) {
    const Bounds& box = node.segments;
    if (is_hidden || !boxes_meet(span, box)) return false;
    const auto side = [&](bool most) {
      const Position corner = {(sight.y > 0) == most ? box.west : box.east,
                               (sight.x > 0) == most ? box.north : box.south};
      return cross(sight, offset_between(target, corner));
    };
    return side(true) >= 0 && side(false) <= 0;
  };
  for_segments(meets_sight,
               [&](const Segment& segment) { is_hidden |= segment.blocks(target, point); });
  return is_hidden;
}

bool Barriers::hides(Position target, const Bounds& box) const {
  View view(target, box);
  if (!view.is_narrow()) return false;
  const Bounds span = joined(box_at(target), box);
  outwards(
      target, [&](const Bounds& other) { return boxes_meet(span, other) && view.may_meet(other); },
      [&](const Segment& segment) {
        const int side = segment.side_of(target);
        const auto is_beyond = [&](Position corner) { return segment.side_of(corner) * side < 0; };
        if (std::ranges::all_of(corners_of(box), is_beyond)) view.close(segment);
        return !view.is_closed();
      });
  return view.is_closed();
}

std::optional<Bounds> Barriers::room_around(Position target) const {
  std::array views = {View(target, Position{1, 0}), View(target, Position{0, 1}),
                      View(target, Position{-1, 0}), View(target, Position{0, -1})};
  const auto is_closed = [&] { return std::ranges::all_of(views, &View::is_closed); };
  Bounds walls = box_at(target);
  std::size_t left = 32;
  outwards(
      target,
      [&](const Bounds& other) {
        return std::ranges::any_of(views, [&](const View& view) { return view.may_meet(other); });
      },
      [&](const Segment& segment) {
        for (View& view : views) {
          if (segment.side_of(target) != 0 && view.close(segment))
            walls = joined(walls, segment.box());
        }
        return --left > 0 && !is_closed();
      });
  if (!is_closed()) return std::nullopt;
  return seen_within(walls, target);
}

}  // namespace idwgrid::neighbors
