#include "methods/series/row.hpp"

#include <algorithm>
#include <utility>

#include "model/options/settings.hpp"
#include "model/plane_fit.hpp"

namespace idwgrid::series {

std::optional<OptionName> unknown_to_rows(const Model& model) {
  OptionNames known = {"power",  "smoothing", "distance", "anisotropy", "min-points", "neighbors",
                       "radius", "ellipse",   "fit",      "sectors",    "per-sector", "barriers"};
  // Otherwise the point that is nearest on the ground need not be a candidate.
  if (!model.anisotropy && !model.ellipse && model.barriers.empty()) known.emplace_back("max-gap");
  return undeclared(model, known);
}

std::size_t Row::select(Nearby& nearby, std::size_t limit) {
  const Selection& selection = stations_.selection();
  terms_.clear();
  room_.assign(selection.sectors(), selection.per_sector());
  std::size_t given = 0;
  for (std::uint32_t i = 0; i < nearby.candidates.size() && given < limit; ++i) {
    const Candidate& candidate = nearby.candidates[i];
    std::size_t& room = room_[candidate.sector];
    if (room == 0) continue;
    const std::size_t first = terms_.size();
    for (const Quadtree::Entry& entry : stations_.points_at(candidate.station)) {
      if (has(nearby, entry.index))
        terms_.push_back({entry.index, i, stations_.weight_of(entry.index)});
    }
    const std::size_t count = terms_.size() - first;
    const std::size_t places = std::min({count, limit - given, room});
    given += places;
    room -= places;
    // A chord is no longer than its distance, but for rounding.
    if (room == 0)
      nearby.sector_reach[candidate.sector] = 1.01 * selection.past_ties(candidate.squared);
    if (places == count) continue;
    for (Term& term : std::span(terms_).subspan(first))
      term.weight *= static_cast<double>(places) / static_cast<double>(count);
  }
  return given;
}

/// Only those that tie with the last place rank by x and y.
void Row::rank_chains(Nearby& nearby, std::size_t limit) const {
  if (!nearby.has_chain || stations_.selection().sectors() > 1) return;
  std::ranges::sort(nearby.candidates, {}, &Candidate::distance);
  double cut = 0;
  std::size_t count = 0;
  for (const Candidate& candidate : nearby.candidates) {
    if (count >= limit) break;
    cut = candidate.distance;
    for (const Quadtree::Entry& entry : stations_.points_at(candidate.station))
      count += has(nearby, entry.index) ? 1 : 0;
  }
  const Metric& metric = stations_.targets().metric();
  const auto rank = [&](const Candidate& candidate) {
    const bool ties = std::abs(candidate.distance - cut) <= stations_.selection().tie_at(cut);
    const Position at = metric.short_way(nearby.at, stations_.position(candidate.station));
    return std::pair(ties ? cut : candidate.distance, offset_between(nearby.at, at));
  };
  std::ranges::sort(nearby.candidates,
                    [&](const Candidate& a, const Candidate& b) { return rank(a) < rank(b); });
}

/// False, with nothing changed, where no point lies on the target.
bool Row::weigh_coincident(const Nearby& nearby) {
  if (stations_.model().smoothing * stations_.model().smoothing > 0 || stations_.model().power == 0)
    return false;
  const Targets& targets = stations_.targets();
  const std::size_t selected = terms_.size();
  for (std::uint32_t i = 0; i < nearby.candidates.size(); ++i) {
    const Candidate& candidate = nearby.candidates[i];
    if (candidate.distance > 4 * stations_.selection().tie_at(0)) break;
    if (targets.metric().squared_on_ground(nearby.at, stations_.position(candidate.station)) >
        targets.coincidence_radius() * targets.coincidence_radius()) {
      continue;
    }
    for (const Quadtree::Entry& entry : stations_.points_at(candidate.station)) {
      if (has(nearby, entry.index))
        terms_.push_back({entry.index, i, stations_.weight_of(entry.index)});
    }
  }
  for (std::size_t i = 0; i < selected && terms_.size() > selected; ++i) terms_[i].weight = 0;
  return terms_.size() > selected;
}

void Row::weigh_by_distance(const Nearby& nearby) {
  const auto squared = [&](const Term& term) { return nearby.candidates[term.candidate].squared; };
  const double nearest = squared(std::ranges::min(terms_, {}, squared));
  for (Term& term : terms_) term.weight *= stations_.relative_weight(squared(term), nearest);
}

/// False where all the points lie on the taper's edge.
bool Row::fit_plane(const Nearby& nearby, bool has_beyond) {
  const auto of = [&](const Term& term) -> const Candidate& {
    return nearby.candidates[term.candidate];
  };
  double farthest = 0;
  for (const Term& term : terms_) farthest = std::max(farthest, of(term).distance);
  const Taper taper(stations_.model(), stations_.selection(), has_beyond ? farthest : HUGE_VAL);
  PlaneFit plane;
  for (Term& term : terms_) {
    const Position heading =
        stations_.selection().needs_offsets()
            ? stations_.targets().metric().heading(nearby.at, stations_.position(of(term).station))
            : Position{};
    term.weight *= taper.at(of(term).distance, heading);
    plane.add(of(term).offset, term.weight);
  }
  plane.solve(taper.radius());
  for (Term& term : terms_) term.weight *= plane.factor(of(term).offset);
  return plane.weight() > 0;
}

std::span<const Row::Term> Row::weigh(Nearby& nearby, std::span<const double> values) {
  values_ = values;
  const Model& model = stations_.model();
  const std::size_t limit = stations_.selection().limit();
  if (nearby.depth == 0) search_.find(nearby, std::min(limit, stations_.size()) + 1);
  std::size_t given = 0;
  for (;; search_.deepen(nearby)) {
    rank_chains(nearby, limit);
    given = select(nearby, limit);
    if (given == limit || nearby.is_whole) break;
  }
  const std::size_t counted = model.neighbors > 0 ? std::min(given, model.neighbors) : given;
  if (given == 0 || counted < model.min_points ||
      nearby.candidates[terms_[0].candidate].distance > stations_.gap()) {
    terms_.clear();
    return terms_;
  }

  if (!weigh_coincident(nearby)) {
    weigh_by_distance(nearby);
    if (model.fit == Fit::plane && !fit_plane(nearby, given == limit)) {
      const std::vector<Term> on_edge = terms_;
      rank_chains(nearby, counted);
      select(nearby, counted);
      weigh_by_distance(nearby);
      terms_.insert(terms_.end(), on_edge.begin(), on_edge.end());
    }
  }
  double total = 0;
  for (const Term& term : terms_) total += term.weight;
  for (Term& term : terms_) term.weight /= total;
  return terms_;
}

}  // namespace idwgrid::series
