#include "search/gatherer.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "geometry/box_tree.hpp"

namespace idwgrid::neighbors {

std::vector<Sector> Sector::all_of(const Selection& selection) {
  const std::size_t count = selection.sectors();
  const auto ray = [&](std::size_t i) {
    return direction_at(360 * static_cast<double>(i % count) / static_cast<double>(count));
  };
  const auto belongs_to_next = [](Position along) {
    return along.y < 0 || (along.y == 0 && along.x > 0);
  };
  std::vector<Sector> sectors(count);
  for (std::size_t i = 0; i < count; ++i) {
    sectors[i].margin = 2 * static_cast<double>(count) * selection.rounding_at(0);
    if (count > 1) {
      const Position start = ray(i);
      const Position end = ray(i + 1);
      sectors[i].sides = {{{-start.y, start.x}, belongs_to_next(start)},
                          {{end.y, -end.x}, !belongs_to_next(end)}};
    }
    if (const std::optional<Ellipse>& area = selection.ellipse()) {
      const Position axis = direction_at(area->angle);
      sectors[i].axes = {{axis.x / area->along, axis.y / area->along},
                         {-axis.y / area->across, axis.x / area->across}};
    }
  }
  return sectors;
}

bool Sector::may_hold(const Bounds& points, For which, const Bounds& targets) const {
  if (is_everywhere()) return true;
  const Position offset = offset_between(centre_of(targets), centre_of(points));
  const Position own = half_sides(points);
  const double slack = margin + 1e-13 * (std::abs(offset.x) + std::abs(offset.y) + own.x + own.y);
  const Position half = {half_sides(targets).x + slack, half_sides(targets).y + slack};
  const auto leeway = [&](const Form& form) { return static_cast<int>(which) * form.swing(half); };
  for (const Side& side : sides) {
    if (side.inwards.of(offset) + side.inwards.swing(own) + leeway(side.inwards) < 0) return false;
  }
  double squared = 0;
  for (const Form& axis : axes) {
    const double least = std::max(std::abs(axis.of(offset)) - axis.swing(own), 0.0);
    squared += std::pow(std::max(least - leeway(axis), 0.0), 2);
  }
  return squared <= 1;
}

std::array<Position, 4> corners_around(const Bounds& box, const Metric& metric) {
  double south = box.south;
  double north = box.north;
  if (metric.is_sphere()) {
    // A great circle bulges towards the pole, by less than this.
    const double bulge = std::pow(box.east - box.west, 2) * std::numbers::pi / 180 / 12;
    if (metric.north() + south > 0) south = std::max(south - bulge, -metric.north());
    if (metric.north() + north < 0) north = std::min(north + bulge, -metric.north());
  }
  return {{{box.west, south}, {box.east, south}, {box.west, north}, {box.east, north}}};
}

bool may_have_point_near(const Sites& sites, const Bounds& box, double squared) {
  bool has_one = false;
  sites.tree().descend([&](const Quadtree::Node& node) {
    if (has_one || sites.task().metric().squared_gap(box, node.box) > squared) return false;
    has_one = node.is_leaf();
    return true;
  });
  return has_one;
}

void Gatherer::find_anchors(const Quadtree::Node& node, const Bounds& box, const Sector& sector,
                            std::size_t depth) {
  const Position centre = centre_of(box);
  const auto is_wanted = [&](double squared, const Bounds& other) {
    return (anchors_.size() < depth ? squared <= selection_.squared_reach()
                                    : squared < anchors_.front().squared) &&
           sector.may_hold(other, Sector::For::every, box);
  };
  if (node.is_leaf()) {
    return sites_.for_each_in(node, [&](std::uint32_t site) {
      const double squared = metric_.squared(centre, sites_.at(site));
      if (!is_wanted(squared, box_at(sites_.at(site)))) return;
      anchors_.push_back({squared, site});
      std::push_heap(anchors_.begin(), anchors_.end());
      if (anchors_.size() <= depth) return;
      std::pop_heap(anchors_.begin(), anchors_.end());
      anchors_.pop_back();
    });
  }
  const auto children =
      sites_.tree().nodes().subspan(node.first_child, node.last_child - node.first_child);
  std::array<double, 4> gaps = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  for (std::size_t i = 0; i < children.size(); ++i)
    gaps.at(i) = metric_.squared_gap(box_at(centre), children[i].box);
  for (std::size_t turn = 0; turn < children.size(); ++turn) {
    const auto i = static_cast<std::size_t>(std::ranges::min_element(gaps) - gaps.begin());
    if (is_wanted(gaps[i], children[i].box)) find_anchors(children[i], box, sector, depth);
    gaps[i] = HUGE_VAL;
  }
}

void Gatherer::move_anchors(Position centre, std::span<const std::uint32_t> listed) {
  const std::size_t depth = anchors_.size();
  if (listed.size() >= depth) anchors_.resize(listed.size());
  for (std::size_t i = 0; i < anchors_.size(); ++i) {
    const std::uint32_t site = listed.size() >= depth ? listed[i] : anchors_[i].site;
    anchors_[i] = {metric_.squared(centre, sites_.at(site)), site};
  }
  std::partial_sort(anchors_.data(), anchors_.data() + depth, anchors_.data() + anchors_.size());
  anchors_.resize(depth);
  std::make_heap(anchors_.begin(), anchors_.end());
}

bool Gatherer::gather(const Bounds& box, std::size_t targets, const Sector& sector,
                      std::size_t depth, std::size_t longest, std::size_t most,
                      std::vector<std::uint32_t>& list) {
  anchors_.clear();
  if (depth > 0) find_anchors(sites_.tree().nodes()[0], box, sector, depth);
  // A piece is little longer than a cell. The points stay clear of the rim, so that the margin for
  // ties there also covers the rounding of the longer distances from inside.
  const double pieces = std::ceil(std::sqrt(static_cast<double>(targets)) / 1.3);
  if (targets < 256 || depth == 0 || !sector.is_everywhere() || metric_.is_sphere() ||
      may_have_point_near(sites_, box, metric_.squared_span(box, box) / 1e4))
    return gather_near(box, sector, depth, longest, most, list);
  if (gather_near(box, sector, depth, longest, std::min(2 * longest, most), list)) return true;

  most = std::min(8 * longest, most);
  const std::array<Bounds, 4> beyond = {{{-HUGE_VAL, -HUGE_VAL, box.west, HUGE_VAL},
                                         {-HUGE_VAL, -HUGE_VAL, HUGE_VAL, box.south},
                                         {box.east, -HUGE_VAL, HUGE_VAL, HUGE_VAL},
                                         {-HUGE_VAL, box.north, HUGE_VAL, HUGE_VAL}}};
  for (std::size_t side = 0; side < beyond.size(); ++side) {
    const auto rim_at = [&](int piece) {
      const double share = piece / pieces;
      return box_at(
          side % 2 == 0
              ? Position{side == 0 ? box.west : box.east, std::lerp(box.south, box.north, share)}
              : Position{std::lerp(box.west, box.east, share), side == 1 ? box.south : box.north});
    };
    std::size_t start = list.size();
    for (int i = 0; i < pieces; ++i) {
      const Bounds piece = joined(rim_at(i), rim_at(i + 1));
      if (i == 0 || anchors_.size() < depth) {
        anchors_.clear();
        find_anchors(sites_.tree().nodes()[0], piece, sector, depth);
      } else {
        move_anchors(centre_of(piece), std::span(list).subspan(start));
      }
      start = list.size();
      // A piece that lies between two tight clusters would list all of one.
      const std::size_t end = std::min(start + longest, most);
      if (!gather_near(piece, sector, depth, end, end, list, &beyond.at(side))) return false;
    }
  }
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return true;
}

bool Gatherer::gather_near(const Bounds& box, const Sector& sector, std::size_t depth,
                           std::size_t longest, std::size_t most, std::vector<std::uint32_t>& list,
                           const Bounds* beyond) {
  const std::array corners = corners_around(box, metric_);
  std::array<double, 4> discs{};
  double reach = selection_.squared_reach();
  // Among the points, the distance from the box leaves out as many as the corners do.
  bool is_far = false;
  if (depth > 0 && anchors_.size() == depth) {
    const double farthest = std::sqrt(anchors_.front().squared);
    const double spread = std::sqrt(metric_.squared_span(box_at(centre_of(box)), box));
    reach = std::min(reach, selection_.past_ties(std::pow(farthest + spread, 2) * (1 + 1e-7)));
    is_far = farthest > spread;
    if (farthest > 4 * spread) longest = std::min(2 * longest, most);
    for (std::size_t i = 0; is_far && i < corners.size(); ++i) {
      for (const Anchor& anchor : anchors_)
        discs[i] = std::max(discs[i], metric_.squared(corners[i], sites_.at(anchor.site)));
      discs[i] = selection_.past_ties(discs[i] * (1 + 1e-11));
    }
  }
  const auto is_wanted = [&](const Bounds& other) {
    bool in_a_disc = !is_far;
    for (std::size_t i = 0; !in_a_disc && i < corners.size(); ++i)
      in_a_disc = metric_.squared_gap(box_at(corners[i]), other) <= discs[i];
    return in_a_disc && metric_.squared_gap(box, other) <= reach &&
           (beyond != nullptr ? boxes_meet(*beyond, other)
                              : sector.may_hold(other, Sector::For::any, box));
  };

  // Trying a node costs as much as vectors take to sift so many points.
  constexpr std::uint32_t few = 32;
  std::size_t length = list.size();
  nodes_.clear();
  sites_.tree().descend([&](const Quadtree::Node& node) {
    if (length > longest || !is_wanted(node.box)) return false;
    if (!node.is_leaf() && node.size() > few) return true;
    nodes_.push_back(&node);
    length += std::min(node.size(), few);
    return false;
  });
  if (length > longest) return false;
  const auto is_in_a_disc = [&](Position at) {
    return !is_far || metric_.squared(corners[0], at) <= discs[0] ||
           metric_.squared(corners[3], at) <= discs[3];
  };
  for (const Quadtree::Node* node : nodes_) {
    sites_.for_each_in(*node, [&](std::uint32_t site) {
      if (beyond == nullptr || is_in_a_disc(sites_.at(site))) list.push_back(site);
    });
  }
  return true;
}

}  // namespace idwgrid::neighbors
