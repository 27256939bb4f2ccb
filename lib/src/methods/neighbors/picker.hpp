// Fills one target's selection from sites that are offered in the order of their rank.
#pragma once

#include <algorithm>
#include <vector>

#include "methods/neighbors/ties.hpp"

namespace idwgrid::neighbors {

class Picker {
 public:
  Picker(const Sites& sites, const Selection& selection) : sites_(sites), selection_(selection) {}

  /// `nearby` holds every segment that could hide a site on offer, where the caller knows them.
  void start(const Target& target, const std::vector<Segment>* nearby = nullptr) {
    nearby_ = nearby;
    hidden_ = 0;
    walls_.reset();
    at_ = target.at;
    left_out_ = target.left_out;
    all_ = {selection_.limit(), selection_.squared_reach()};
    is_over_ = false;
    picked_.clear();
    if (selection_.sectors() == 1) return;
    sectors_.assign(selection_.sectors(), {selection_.per_sector(), selection_.squared_reach()});
  }

  /// Every place is taken, though a site that ties with the last may yet win one.
  [[nodiscard]] bool is_full() const { return all_.left == 0; }
  /// No site beyond this squared distance has any bearing. It shrinks as sites are offered.
  [[nodiscard]] const double& reach() const { return all_.reach; }

  void offer(std::uint32_t site, Position position, double squared) {
    const Position offset =
        selection_.needs_offsets() ? metric().heading(at_, position) : Position{};
    if (!selection_.in_area(offset, squared)) return;
    const std::uint32_t count = sites_.count(site) - (sites_.holds(site, left_out_) ? 1 : 0);
    Room* sector = sectors_.empty() ? nullptr : &sectors_[selection_.sector_of(offset)];
    if (count == 0 || (sector != nullptr && squared > sector->reach)) return;
    if (selection_.has_barriers() && is_hidden(metric().short_way(at_, position))) return;
    is_over_ |=
        take(all_, sector != nullptr ? take(*sector, count, squared) : count, squared) < count;
    picked_.push_back({squared, site, count});
  }

  /// Once every site within reach has been offered.
  [[nodiscard]] std::span<const Neighbor> finish() {
    if (!is_over_) return picked_;
    if (!sectors_.empty()) keep_nearest_in_sectors();
    keep_nearest(sites_, selection_, at_, selection_.limit(), picked_);
    return picked_;
  }

  /// False only where it would take nothing from this box, whose squared gap is given.
  [[nodiscard]] bool may_want(const Bounds& box, double gap) const {
    const double turn = metric().turn(at_.x, box.west);
    if (hidden_ > 0 && turn == metric().turn(at_.x, box.east)) {
      const Bounds seen = moved_east(box, turn);
      // Looking for a whole shadow costs as much as trying many points.
      if (is_walled_off(seen) || (hidden_ > 32 && sites_.barriers()->hides(at_, seen)))
        return false;
    }
    if (sectors_.empty()) return true;
    const Bounds offsets = metric().headings(at_, box);
    for (std::size_t sector = 0; sector < sectors_.size(); ++sector) {
      if (gap <= sectors_[sector].reach && selection_.may_meet(sector, offsets)) return true;
    }
    return false;
  }

 private:
  /// Under one limit.
  struct Room {
    std::size_t left = 0;
    double reach = 0;
  };

  [[nodiscard]] const Metric& metric() const { return sites_.task().metric(); }

  /// Returns how many of the points fit.
  std::size_t take(Room& room, std::size_t count, double squared) const {
    const std::size_t taken = std::min(count, room.left);
    room.left -= taken;
    if (taken > 0 && room.left == 0)
      room.reach = std::min(room.reach, selection_.past_ties(squared));
    return taken;
  }

  void keep_nearest_in_sectors() {
    by_sector_.resize(sectors_.size());
    for (const Neighbor& neighbor : picked_) {
      by_sector_[selection_.sector_of(metric().heading(at_, sites_.at(neighbor.site)))].push_back(
          neighbor);
    }
    picked_.clear();
    for (std::vector<Neighbor>& own : by_sector_) {
      keep_nearest(sites_, selection_, at_, selection_.per_sector(), own);
      picked_.insert(picked_.end(), own.begin(), own.end());
      own.clear();
    }
    sort_by_rank(sites_, picked_);
  }

  [[nodiscard]] bool is_walled_off(const Bounds& box) const {
    return walls_ && squared_gap(*walls_, box) > 0;
  }

  bool is_hidden(Position position) {
    if (is_walled_off(box_at(position))) return true;
    const auto blocks = [&](const Segment& segment) { return segment.blocks(at_, position); };
    const bool hidden = nearby_ != nullptr ? std::ranges::any_of(*nearby_, blocks)
                                           : sites_.barriers()->hides(at_, position);
    // Few targets in the open have so many hidden points among their nearest.
    if (hidden && ++hidden_ == 3 + 2 * picked_.size() && nearby_ == nullptr && !walls_)
      walls_ = sites_.barriers()->room_around(at_);
    return hidden;
  }

  const Sites& sites_;
  const Selection& selection_;
  Position at_;
  const std::vector<Segment>* nearby_ = nullptr;
  std::size_t hidden_ = 0;
  std::optional<Bounds> walls_;
  std::size_t left_out_ = no_point;
  Room all_;
  /// Empty where there are none.
  std::vector<Room> sectors_;
  /// More points were picked than there are places.
  bool is_over_ = false;
  std::vector<Neighbor> picked_;
  std::vector<std::vector<Neighbor>> by_sector_;
};

}  // namespace idwgrid::neighbors
