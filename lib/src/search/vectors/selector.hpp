// Selects the points of one vector of targets from a short list of candidates. A lane whose margin
// is within the frame's blur is left in doubt, so the others select exactly what a query does.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_SELECTOR_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_SELECTOR_HPP
#undef IDWGRID_SELECTOR_HPP
#else
#define IDWGRID_SELECTOR_HPP
#endif

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/compiler.hpp"
#include "search/gatherer.hpp"
#include "search/vectors/ranking.hpp"
#include "search/vectors/shadows.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE::nearby {

template <typename Real>
struct Candidate {
  Split<Real> at;
  /// Its points, their mean weight, and their mean value in the first band.
  Real count;
  Real weight;
  Real value;
  std::uint32_t site;
};

/// The targets of a patch, in an order in which neighbours lie together. The last is repeated to
/// fill a vector.
template <typename Real>
struct Group {
  static constexpr std::size_t room = 64;

  std::size_t size = 0;
  std::array<std::uint8_t, room> slots;
  std::array<Position, room> positions;
  std::array<std::size_t, room> left_out;
  alignas(64) std::array<std::array<Real, room>, 3> high;
  std::array<std::array<Real, room>, 3> low;
};

/// The candidates of a few targets.
template <typename Real>
struct Choices {
  /// Sector after sector, with the end of each.
  std::vector<Candidate<Real>> candidates;
  std::vector<std::size_t> ends;
  /// Each sector holds this many of a target's nearest points, whether it sees them or not.
  std::size_t depth = 0;
  bool has_repeats = false;
  /// Each sector's come in the order in which ties are settled.
  bool is_ordered = false;
};

template <typename Real>
class Selector {
 public:
  using V = Vector<Real>;

  Selector(const neighbors::Sites& sites, const Selection& selection)
      : sectors(neighbors::Sector::all_of(selection)), sites_(sites), selection_(selection) {}

  void set_frame(const Frame<Real>& next) {
    frame = next;
    reach_ = frame.either_side(selection_.ellipse() ? HUGE_VAL : selection_.squared_reach());
  }

  /// Finds `nearest` for the vector of targets that starts at `first`.
  void measure(const Choices<Real>& choices, const Group<Real>& group, std::size_t first) {
    const std::size_t listed = choices.candidates.size();
    choices_ = &choices;
    high_ = {load(&group.high[0][first]), load(&group.high[1][first]), load(&group.high[2][first])};
    low_ = {load(&group.low[0][first]), load(&group.low[1][first]), load(&group.low[2][first])};
    doubt = hn::FirstN(d, 0);
    Real* out = room_in(squares_, (listed + 1) * lanes<Real>);
    V least = all<Real>(HUGE_VAL);
    V most = hn::Zero(d);
    const auto measure_as = [&](Metric::Kind kind) HWY_ATTR IDWGRID_ALWAYS_INLINE {
      Measure from = measure_from();
      from.frame.kind = kind;
      for (const Candidate<Real>& candidate : choices.candidates) {
        const V squared = from.frame.squared(from.offsets(candidate));
        least = hn::Min(least, squared);
        most = hn::Max(most, squared);
        store(squared, out);
        out += lanes<Real>;
      }
    };
    // A kind that the compiler knows leaves no branch in the loop.
    frame.kind == Metric::Kind::planar ? measure_as(Metric::Kind::planar) : measure_as(frame.kind);
    nearest = least;
    farthest_ = most;

    const bool leaves_out = sites_.task().targets.leave_out();
    is_masked_ =
        leaves_out || !sectors[0].is_everywhere() || reach_[1] < infinity<Real> || !shadows.empty();
    if (!is_masked_) return;
    if (leaves_out) leave_out(std::span(group.left_out).subspan(first, lanes<Real>));
    if (reach_[1] < infinity<Real>) keep_in_circle();
    for (std::size_t sector = 0; !sectors[0].is_everywhere() && sector < sectors.size(); ++sector)
      keep_in_sector(sector);
    if (!shadows.empty()) {
      std::copy_n(squares_.data(), listed * lanes<Real>, room_in(unhidden_, listed * lanes<Real>));
      doubt = hn::Or(doubt, shadows.hide(std::span(group.positions).subspan(first, lanes<Real>),
                                         squares_.data()));
    }
    least = all<Real>(HUGE_VAL);
    for (std::size_t i = 0; i < listed; ++i) least = hn::Min(least, listed_square(i));
    nearest = least;
  }

  /// Keeps the candidates that any lane selects. Unless `settles_ties`, all that tie are taken.
  void select(bool settles_ties) {
    const std::size_t listed = choices_->candidates.size();
    Real* counts = room_in(taken_, (listed + 1) * lanes<Real>);
    room_in(chosen_, listed + 1);
    for (std::size_t i = 0; choices_->has_repeats && i < listed; ++i)
      store(hn::Set(d, choices_->candidates[i].count), counts + i * lanes<Real>);
    size = 0;
    count = hn::Zero(d);
    const std::size_t places = sectors.size() > 1 ? selection_.per_sector() : selection_.limit();
    std::size_t first = 0;
    for (const std::size_t end : choices_->ends) {
      const Real* own = choices_->has_repeats ? counts + first * lanes<Real> : nullptr;
      const Ranking<Real> ranking = {squares_.data() + first * lanes<Real>, own, end - first};
      take(ranking, first, places, settles_ties, choices_->is_ordered);
      if (!shadows.empty() && choices_->depth > 0) {
        const Ranking<Real> any = {unhidden_.data() + first * lanes<Real>, nullptr, end - first};
        // The list counts a point that is left out, and the squares don't.
        const V depth = all<Real>(static_cast<double>(choices_->depth) -
                                  (sites_.task().targets.leave_out() ? 1 : 0));
        doubt = hn::Or(doubt, any.count_up_to(past_ties(last)) >= depth);
      }
      first = end;
    }
    if (sectors.size() > 1 && selection_.limit() < places * sectors.size()) {
      for (std::size_t i = 0; i < listed; ++i)
        keep_where(i, load(counts + i * lanes<Real>) > hn::Zero(d));
      size = 0;
      count = hn::Zero(d);
      take({squares_.data(), counts, listed}, 0, selection_.limit(), true, false);
    }
  }

  /// A copy of what measuring needs, which stays in registers.
  struct Measure {
    [[nodiscard]] HWY_INLINE Offsets<Real> offsets(const Candidate<Real>& to) const {
      const auto along = [&](std::size_t axis, V own_high, V own_low) HWY_ATTR {
        const V whole = hn::Set(d, to.at.high[axis]) - own_high;
        return Frame<Real>::is_single ? whole + (hn::Set(d, to.at.low[axis]) - own_low) : whole;
      };
      return {along(0, high.x, low.x), along(1, high.y, low.y),
              frame.is_sphere() ? along(2, high.z, low.z) : hn::Zero(d)};
    }

    Offsets<Real> high;
    Offsets<Real> low;
    Frame<Real> frame;
  };
  [[nodiscard]] HWY_INLINE Measure measure_from() const { return {high_, low_, frame}; }

  /// The square of the share of the way to the ellipse's edge.
  [[nodiscard]] HWY_INLINE V in_ellipse(const Offsets<Real>& offset) const {
    V sum = hn::Zero(d);
    for (const neighbors::Form& axis : sectors[0].axes) {
      const V part = hn::MulAdd(offset.x, all<Real>(axis.x / frame.scale),
                                offset.y * all<Real>(axis.y / frame.scale));
      sum = hn::MulAdd(part, part, sum);
    }
    return sum;
  }

  /// Of each chosen candidate: itself, its squares, and how many of its points each lane takes.
  [[nodiscard]] const Candidate<Real>& chosen(std::size_t i) const {
    return choices_->candidates[chosen_[i]];
  }
  [[nodiscard]] HWY_INLINE V square(std::size_t i) const { return listed_square(chosen_[i]); }
  [[nodiscard]] HWY_INLINE V taken(std::size_t i) const {
    return load(&taken_[chosen_[i] * lanes<Real>]);
  }

  /// The same three, in a copy that a loop's stores don't make it read again.
  struct Chosen {
    [[nodiscard]] HWY_INLINE const Candidate<Real>& candidate(std::size_t i) const {
      return candidates[indices[i]];
    }
    [[nodiscard]] HWY_INLINE V square(std::size_t i) const {
      return load(squares + indices[i] * lanes<Real>);
    }
    [[nodiscard]] HWY_INLINE V taken(std::size_t i) const {
      return load(counts + indices[i] * lanes<Real>);
    }

    const std::size_t* indices;
    const Candidate<Real>* candidates;
    const Real* squares;
    const Real* counts;
  };
  [[nodiscard]] HWY_INLINE Chosen all_chosen() const {
    return {chosen_.data(), choices_->candidates.data(), squares_.data(), taken_.data()};
  }

  /// No square beyond the result may tie with this one. It is finite.
  [[nodiscard]] HWY_INLINE V past_ties(V squared) const {
    const V length =
        hn::MulAdd(hn::Sqrt(squared), all<Real>(1 + frame.relative_blur + frame.relative_tie),
                   all<Real>(frame.blur + frame.tie));
    return hn::Min(length * length, all<Real>(Frame<Real>::highest));
  }

  /// The least square, that of the last place under the limit, and the points selected.
  V nearest = hn::Zero(d);
  V last = hn::Zero(d);
  V count = hn::Zero(d);
  Mask<Real> doubt = hn::FirstN(d, 0);
  /// How many candidates were chosen.
  std::size_t size = 0;
  Frame<Real> frame;
  std::vector<neighbors::Sector> sectors;
  /// For the same candidates as the choices.
  Shadows<Real> shadows;

 private:
  static constexpr Tag<Real> d{};

  [[nodiscard]] HWY_INLINE V listed_square(std::size_t i) const {
    return load(&squares_[i * lanes<Real>]);
  }

  HWY_INLINE void keep_where(std::size_t i, Mask<Real> keep) {
    store(hn::IfThenElse(keep, listed_square(i), all<Real>(HUGE_VAL)), &squares_[i * lanes<Real>]);
  }

  void leave_out(std::span<const std::size_t> points) {
    const auto [lowest, highest] = std::ranges::minmax(points);
    for (std::size_t i = 0; i < choices_->candidates.size(); ++i) {
      const Candidate<Real>& candidate = choices_->candidates[i];
      if (candidate.site > highest || (candidate.count == 1 && candidate.site < lowest)) continue;
      std::array<Real, lanes<Real>> holds;
      for (std::size_t lane = 0; lane < lanes<Real>; ++lane)
        holds[lane] = sites_.holds(candidate.site, points[lane]) ? 1 : 0;
      keep_where(i, load(holds.data()) == hn::Zero(d));
      // The site's other points have a mean of their own.
      if (candidate.count > 1) doubt = hn::Or(doubt, load(holds.data()) > hn::Zero(d));
    }
  }

  void keep_in_circle() {
    auto unsure = doubt;
    const V inner = hn::Set(d, reach_[0]);
    const V outer = hn::Set(d, reach_[1]);
    for (std::size_t i = 0; i < choices_->candidates.size(); ++i) {
      const auto is_inside = listed_square(i) <= inner;
      unsure = hn::Or(unsure, hn::AndNot(is_inside, listed_square(i) <= outer));
      keep_where(i, is_inside);
    }
    doubt = unsure;
  }

  /// As Selection::in_area and Selection::sector_of decide.
  void keep_in_sector(std::size_t index) {
    const neighbors::Sector& sector = sectors[index];
    const Measure from = measure_from();
    const std::size_t first = index > 0 ? choices_->ends[index - 1] : 0;
    const std::size_t end = choices_->ends[index];
    auto unsure = doubt;
    if (!sector.axes.empty()) {
      const auto [minor, major] =
          std::minmax(selection_.ellipse()->along, selection_.ellipse()->across);
      const V blur =
          all<Real>(2 * (frame.blur / frame.scale + 8 * Frame<Real>::roundoff * major) / minor);
      for (std::size_t i = first; i < end; ++i) {
        const V share = in_ellipse(from.offsets(choices_->candidates[i]));
        unsure = hn::Or(unsure, hn::Not(hn::Abs(share - all<Real>(1)) > blur));
        keep_where(i, share <= all<Real>(1));
      }
    }
    if (!sector.sides.empty()) {
      std::array<std::array<V, 3>, 2> sides;
      for (std::size_t k = 0; k < sides.size(); ++k) {
        sides[k] = {all<Real>(sector.sides[k].inwards.x), all<Real>(sector.sides[k].inwards.y),
                    all<Real>(sector.sides[k].owns_boundary ? 1 : -1)};
      }
      const double rounding = selection_.rounding_at(0) * frame.scale;
      const V least_slack = all<Real>(rounding);
      const V relative_slack = all<Real>(selection_.rounding_at(1e100) / 1e100);
      const V blur = all<Real>(frame.blur);
      // Between these, an offset may be within rounding of some boundaries and not of others.
      const V on_target = all<Real>(rounding / 2 - frame.blur);
      const V off_target = all<Real>(sector.margin * frame.scale + frame.blur);
      for (std::size_t i = first; i < end; ++i) {
        const Offsets<Real> to = from.offsets(choices_->candidates[i]);
        const V length = hn::Abs(to.x) + hn::Abs(to.y);
        const V slack = hn::MulAdd(length, relative_slack, least_slack);
        const auto within = [&](const std::array<V, 3>& side) HWY_ATTR {
          return hn::MulAdd(to.x, side[0], hn::MulAdd(to.y, side[1], slack * side[2]));
        };
        const V inside = hn::Min(within(sides[0]), within(sides[1]));
        const V off = hn::MulAdd(length, all<Real>(8 * Frame<Real>::roundoff), blur);
        unsure = hn::Or(unsure, hn::Or(hn::Abs(inside) <= off,
                                       hn::And(length > on_target, length < off_target)));
        keep_where(i, inside > hn::Zero(d));
      }
    }
    doubt = unsure;
  }

  /// Adds the nearest to the chosen. The ranking's candidates start at `start`.
  void take(const Ranking<Real> ranking, std::size_t start, std::size_t places, bool settles_ties,
            bool is_ordered) {
    const bool is_limited =
        ranking.counts == nullptr ? places <= ranking.size : places != Selection::unlimited;
    if (is_limited && ranking.suits_network(places)) {
      last = ranking.last_by_network(places);
    } else if (is_limited) {
      const V total = is_masked_ || ranking.counts != nullptr
                          ? ranking.count_up_to(farthest_)
                          : all<Real>(static_cast<double>(ranking.size));
      last = ranking.last_of(places, hn::Min(nearest, farthest_), farthest_, total, last);
    } else {
      last = all<Real>(HUGE_VAL);
    }
    const V bound = past_ties(last);
    const std::size_t first = size;
    std::size_t end = size;
    Real* counts = taken_.data() + start * lanes<Real>;
    std::size_t* out = chosen_.data();
    V total = hn::Zero(d);
    for (std::size_t i = 0; i < ranking.size; ++i) {
      const auto is_taken = ranking.square(i) <= bound;
      const V points = hn::IfThenElseZero(is_taken, ranking.points(i));
      store(points, counts + i * lanes<Real>);
      total = total + points;
      out[end] = start + i;
      end += hn::AllFalse(d, is_taken) ? 0 : 1;
    }
    size = end;
    // Past this, a count may have been rounded.
    doubt = hn::Or(doubt, total >= all<Real>(1 / Frame<Real>::roundoff));
    const V wanted = all<Real>(static_cast<double>(places));
    const auto is_over = total > wanted;
    count = count + hn::Min(total, wanted);
    if (!settles_ties || hn::AllFalse(d, is_over)) return;
    if (is_ordered) {
      settle_ties(first, wanted, is_over);
    } else {
      doubt = hn::Or(doubt, is_over);
    }
  }

  /// As keep_nearest does.
  void settle_ties(std::size_t first, V places, Mask<Real> is_over) {
    const V cut = hn::Sqrt(last);
    V tie = hn::MulAdd(cut, all<Real>(frame.relative_tie), all<Real>(frame.tie));
    if (frame.is_sphere()) tie = tie * hn::Sqrt(hn::Max(all<Real>(1) - last, hn::Zero(d)));
    const V blur = hn::MulAdd(cut, all<Real>(frame.relative_blur), all<Real>(frame.blur));
    const auto square_at = [&](V step) HWY_ATTR { return (cut + step) * hn::Abs(cut + step); };
    const V nearer = square_at(hn::Neg(tie + blur));
    const V least_tied = square_at(blur - tie);
    const V most_tied = square_at(tie - blur);
    V left = places;
    for (std::size_t i = first; i < size; ++i)
      left = left - hn::IfThenElseZero(square(i) < nearer, taken(i));
    auto unsure = hn::And(is_over, cut > all<Real>(frame.longest_tie));
    for (std::size_t i = first; i < size; ++i) {
      const auto is_tied = hn::And(is_over, square(i) >= nearer);
      const auto is_off = hn::Or(square(i) < least_tied, square(i) > most_tied);
      unsure = hn::Or(unsure, hn::And(hn::And(is_tied, is_off), taken(i) > hn::Zero(d)));
      const V share = hn::IfThenElse(is_tied, hn::Min(taken(i), left), taken(i));
      left = left - hn::IfThenElseZero(is_tied, share);
      store(share, &taken_[chosen_[i] * lanes<Real>]);
    }
    doubt = hn::Or(doubt, unsure);
  }

  Offsets<Real> high_{};
  Offsets<Real> low_{};
  V farthest_ = hn::Zero(d);
  const neighbors::Sites& sites_;
  const Selection& selection_;
  const Choices<Real>* choices_ = nullptr;
  /// Either side of the circle.
  std::array<Real, 2> reach_{};
  /// Some squares may be infinite.
  bool is_masked_ = false;
  /// A vector for each candidate.
  Aligned<Real> squares_;
  Aligned<Real> unhidden_;
  Aligned<Real> taken_;
  std::vector<std::size_t> chosen_;
};

}  // namespace idwgrid::HWY_NAMESPACE::nearby
HWY_AFTER_NAMESPACE();

#endif
