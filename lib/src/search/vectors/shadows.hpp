// The candidates that barriers hide from a vector of targets, as Segment::blocks decides.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_SHADOWS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_SHADOWS_HPP
#undef IDWGRID_SHADOWS_HPP
#else
#define IDWGRID_SHADOWS_HPP
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "search/vectors/frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE::nearby {

template <typename Real>
class Shadows {
 public:
  using V = Vector<Real>;

  /// No segment comes between the targets and their candidates.
  [[nodiscard]] bool empty() const { return segments_.empty(); }
  void clear() {
    segments_.clear();
    candidates_.clear();
  }

  /// `at` is Metric::short_way from the targets.
  void add_candidate(Position at) { candidates_.push_back(at); }

  /// For targets in this box. False where more than `most` segments lie among the candidates.
  bool find(const neighbors::Barriers& barriers, const Bounds& box, std::size_t most) {
    Bounds around = box;
    for (const Position at : candidates_) around = joined(around, box_at(at));
    origin_ = centre_of(box);
    scale_ = 1 / std::max(longer_side(around), 1e-100);
    if (!barriers.find_in(around, most, segments_)) return false;
    for (Aligned<Real>& axis : shares_) room_in(axis, candidates_.size() + lanes<Real>);
    for (std::size_t i = 0; !empty() && i < candidates_.size(); ++i) {
      shares_[0][i] = static_cast<Real>(share_of(candidates_[i]).x);
      shares_[1][i] = static_cast<Real>(share_of(candidates_[i]).y);
    }
    return true;
  }

  /// `squares` has a vector for each candidate, and the hidden lanes become infinite. Returns the
  /// lanes in doubt, whose line of sight grazes a vertex.
  Mask<Real> hide(std::span<const Position> targets, Real* squares) {
    const auto of_targets = [&](const auto& function) HWY_ATTR {
      std::array<Real, lanes<Real>> values;
      for (std::size_t lane = 0; lane < lanes<Real>; ++lane)
        values[lane] = static_cast<Real>(function(targets[lane]));
      return load(values.data());
    };
    const V x = of_targets([&](Position at) { return share_of(at).x; });
    const V y = of_targets([&](Position at) { return share_of(at).y; });
    Bounds among = no_box;
    for (const Position at : targets) among = joined(among, box_at(at));
    auto unsure = hn::FirstN(d, 0);
    for (const Segment& segment : segments_) {
      const std::span<const std::uint32_t> behind = behind_box(segment.box(), among);
      if (behind.empty()) continue;
      // Most segments have all the targets on one side, which two corners of their box show.
      const bool rises = segment.end.y > segment.start.y;
      const bool runs_east = segment.end.x > segment.start.x;
      const int most =
          segment.side_of({rises ? among.west : among.east, runs_east ? among.north : among.south});
      const int least =
          segment.side_of({rises ? among.east : among.west, runs_east ? among.south : among.north});
      const V side = most == least ? all<Real>(most)
                                   : of_targets([&](Position at) { return segment.side_of(at); });
      struct End {
        V x, y, blur;
      };
      const auto end_at = [&](Position end) HWY_ATTR {
        const Position to = share_of(end);
        const double length = std::abs(to.x) + std::abs(to.y);
        return End{
            all<Real>(to.x) - x, all<Real>(to.y) - y,
            all<Real>(16 * Frame<Real>::roundoff * (length + 2) + 4 * segment.rounding * scale_)};
      };
      const End start = end_at(segment.start);
      const End end = end_at(segment.end);
      for (const std::uint32_t i : behind) {
        const V east = hn::Set(d, shares_[0][i]) - x;
        const V north = hn::Set(d, shares_[1][i]) - y;
        const V to_start = hn::MulSub(east, start.y, north * start.x);
        const V to_end = hn::MulSub(east, end.y, north * end.x);
        const auto is_across = side * all<Real>(segment.side_of(candidates_[i])) < hn::Zero(d);
        const auto is_clear = hn::And(hn::Abs(to_start) > start.blur, hn::Abs(to_end) > end.blur);
        unsure = hn::Or(unsure, hn::AndNot(is_clear, is_across));
        const auto is_hidden = hn::And(is_across, to_start * to_end < hn::Zero(d));
        Real* own = squares + i * lanes<Real>;
        store(hn::IfThenElse(is_hidden, all<Real>(HUGE_VAL), load(own)), own);
      }
    }
    return unsure;
  }

 private:
  static constexpr Tag<Real> d{};

  /// Within 1 of 0 for the targets and the candidates.
  [[nodiscard]] Position share_of(Position at) const {
    return {(at.x - origin_.x) * scale_, (at.y - origin_.y) * scale_};
  }

  /// The candidates whose lines of sight from `targets` may meet the box.
  std::span<const std::uint32_t> behind_box(const Bounds& box, const Bounds& targets) {
    const auto edge = [&](bool limits, double share, double outwards) HWY_ATTR {
      return all<Real>(limits ? share + 4 * Frame<Real>::roundoff * outwards : HUGE_VAL * outwards);
    };
    const Position low = share_of({box.west, box.south});
    const Position high = share_of({box.east, box.north});
    const V west = edge(box.west > targets.east, low.x, -1);
    const V east = edge(box.east < targets.west, high.x, 1);
    const V south = edge(box.south > targets.north, low.y, -1);
    const V north = edge(box.north < targets.south, high.y, 1);
    const std::size_t listed = candidates_.size();
    std::uint32_t* found = room_in(behind_, listed + 1);
    std::size_t count = 0;
    for (std::size_t first = 0; first < listed; first += lanes<Real>) {
      const V x = load(&shares_[0][first]);
      const V y = load(&shares_[1][first]);
      const auto meets = hn::And(hn::And(x >= west, x <= east), hn::And(y >= south, y <= north));
      const auto is_listed = hn::FirstN(d, std::min(listed - first, lanes<Real>));
      for (auto bits = bits_of<Real>(hn::And(meets, is_listed)); bits != 0; bits &= bits - 1)
        found[count++] = static_cast<std::uint32_t>(first + std::countr_zero(bits));
    }
    return {found, count};
  }

  std::vector<Segment> segments_;
  std::vector<Position> candidates_;
  /// The candidates' share_of, along each axis.
  std::array<Aligned<Real>, 2> shares_;
  Position origin_;
  double scale_ = 1;
  std::vector<std::uint32_t> behind_;
};

}  // namespace idwgrid::HWY_NAMESPACE::nearby
HWY_AFTER_NAMESPACE();

#endif
