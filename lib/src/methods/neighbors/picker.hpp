// Fills one target's selection from sites that are offered in the order of their rank.
#pragma once

#include <bit>

#include "methods/neighbors/finder.hpp"

namespace idwgrid::neighbors {

class Picker {
 public:
  Picker(const Sites& sites, const Selection& selection) : sites_(sites), selection_(selection) {}

  /// `nearby` holds every segment that could hide a site on offer, where the caller knows them.
  void start(const Target& target, const std::vector<Segment>* nearby = nullptr) {
    nearby_ = nearby;
    hidden_ = 0;
    at_ = target.at;
    left_out_ = target.left_out;
    left_ = selection_.limit();
    picked_.clear();
    if (selection_.sectors() == 1) return;
    left_in_sector_.assign(selection_.sectors(), selection_.per_sector());
    open_sectors_ = ~std::uint64_t{0} >> (64 - selection_.sectors());
  }

  [[nodiscard]] bool is_full() const { return left_ == 0; }
  [[nodiscard]] std::span<const Neighbor> picked() const { return picked_; }

  void offer(std::uint32_t site, Position position, double squared) {
    const Position offset =
        selection_.needs_offsets() ? sites_.task().metric().heading(at_, position) : Position{};
    if (!selection_.in_area(offset, squared)) return;
    std::size_t taken =
        std::min<std::size_t>(left_, sites_.count(site) - (sites_.holds(site, left_out_) ? 1 : 0));
    const std::size_t sector = selection_.sectors() > 1 ? selection_.sector_of(offset) : 0;
    if (selection_.sectors() > 1) taken = std::min(taken, left_in_sector_[sector]);
    if (taken == 0 || (selection_.has_barriers() && is_hidden(position))) return;
    if (selection_.sectors() > 1) {
      left_in_sector_[sector] -= taken;
      if (left_in_sector_[sector] == 0) open_sectors_ &= ~(std::uint64_t{1} << sector);
    }
    left_ -= taken;
    picked_.push_back({squared, site, static_cast<std::uint32_t>(taken)});
  }

  /// False only where it would take nothing from this box.
  [[nodiscard]] bool may_want(const Bounds& box) const {
    // Looking for a whole shadow costs as much as trying many points.
    if (hidden_ > 32 && sites_.barriers()->hides(at_, box)) return false;
    if (selection_.sectors() == 1) return true;
    const Bounds offsets = sites_.task().metric().headings(at_, box);
    for (std::uint64_t open = open_sectors_; open != 0; open &= open - 1) {
      if (selection_.may_meet(std::countr_zero(open), offsets)) return true;
    }
    return false;
  }

 private:
  bool is_hidden(Position position) {
    const auto blocks = [&](const Segment& segment) { return segment.blocks(at_, position); };
    const bool hidden = nearby_ != nullptr ? std::ranges::any_of(*nearby_, blocks)
                                           : sites_.barriers()->hides(at_, position);
    hidden_ += hidden ? 1 : 0;
    return hidden;
  }

  const Sites& sites_;
  const Selection& selection_;
  Position at_;
  const std::vector<Segment>* nearby_ = nullptr;
  std::size_t hidden_ = 0;
  std::size_t left_out_ = no_point;
  std::size_t left_ = 0;
  std::vector<std::size_t> left_in_sector_;
  std::uint64_t open_sectors_ = 0;
  std::vector<Neighbor> picked_;
};

}  // namespace idwgrid::neighbors
