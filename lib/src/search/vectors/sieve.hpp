// Shortens a list of candidates for a smaller box of targets, with candidates across the lanes.
// gatherer.hpp explains the anchors and the corners.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_SIEVE_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_SIEVE_HPP
#undef IDWGRID_SIEVE_HPP
#else
#define IDWGRID_SIEVE_HPP
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "search/gatherer.hpp"
#include "search/vectors/frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE::nearby {

/// Some of a block's candidates, in the block's order.
template <typename Real>
struct List {
  /// Makes room for whole vectors.
  void reserve(std::size_t most) {
    for (Aligned<Real>& axis : axes) room_in(axis, most + lanes<Real>);
    room_in(indices, most + lanes<Real>);
  }

  /// Copies those that are kept of the vector at `first` to `place`, and counts them. `from` may be
  /// this list, since only the vector at `place` is overwritten.
  HWY_INLINE std::size_t put(std::size_t place, const List& from, std::size_t first,
                             Mask<Real> keep, std::size_t dimensions) {
#if HWY_TARGET == HWY_AVX3
    // Wide lanes go as two narrow ones each. For them Highway copies a table at every call.
    const hn::Repartition<std::uint32_t, Tag<Real>> narrow;
    const auto kept = hn::MaskFromVec(hn::BitCast(narrow, hn::VecFromMask(Tag<Real>(), keep)));
    const auto copy = [&]<typename T>(const T* source, T* target) HWY_ATTR {
      const Tag<T> d;
      hn::StoreU(hn::BitCast(d, hn::Compress(hn::BitCast(narrow, hn::LoadU(d, source)), kept)), d,
                 target);
    };
    for (std::size_t axis = 0; axis < dimensions; ++axis)
      copy(&from.axes[axis][first], &axes[axis][place]);
    copy(&from.indices[first], &indices[place]);
#else
    // Other processors have no instruction for it.
    for (std::uint64_t bits = bits_of<Real>(keep); bits != 0; bits &= bits - 1, ++place) {
      const std::size_t i = first + static_cast<std::size_t>(std::countr_zero(bits));
      for (std::size_t axis = 0; axis < dimensions; ++axis) axes[axis][place] = from.axes[axis][i];
      indices[place] = from.indices[i];
    }
#endif
    return hn::CountTrue(Tag<Real>(), keep);
  }

  std::size_t size = 0;
  /// The high parts of their coordinates.
  std::array<Aligned<Real>, 3> axes;
  /// They are as wide as the coordinates, so that one mask serves for all.
  Aligned<hwy::MakeUnsigned<Real>> indices;
};

/// A box of targets, in the frame.
template <typename Real>
struct Outline {
  Outline(const Frame<Real>& frame, const Metric& metric, const Bounds& box)
      : centre(frame.split(neighbors::spot_of(centre_of(box), metric)).high),
        half{neighbors::half_sides(box).x * frame.scale,
             neighbors::half_sides(box).y * frame.scale},
        spread(std::sqrt(metric.squared_span(box_at(centre_of(box)), box)) * frame.per_length) {
    const std::array around = neighbors::corners_around(box, metric);
    for (std::size_t i = 0; i < around.size(); ++i)
      corners[i] = frame.split(neighbors::spot_of(around[i], metric)).high;
  }

  std::array<Real, 3> centre;
  std::array<std::array<Real, 3>, 4> corners;
  /// Of its sides, off the sphere.
  Position half;
  /// No target is farther from the centre.
  double spread;
};

template <typename Real>
class Sieve {
 public:
  /// Keeps what Gatherer::gather must. `reach` is a square in the frame. Where `is_final`, a short
  /// list is thinned further.
  void sift(const Frame<Real>& frame, const Outline<Real>& box, const neighbors::Sector& sector,
            std::size_t depth, Real reach, bool is_final, const List<Real>& from, List<Real>& to) {
    frame.kind == Metric::Kind::planar
        ? sift_as<true>(frame, box, sector, depth, reach, is_final, from, to)
        : sift_as<false>(frame, box, sector, depth, reach, is_final, from, to);
  }

 private:
  static constexpr Tag<Real> d{};

  /// Copies stay in registers, and a kind that the compiler knows leaves no branch in the loops.
  template <bool is_planar>
  void sift_as(Frame<Real> frame, const Outline<Real> box, const neighbors::Sector& sector,
               std::size_t depth, Real reach, bool is_final, const List<Real>& from,
               List<Real>& to) {
    if (is_planar) frame.kind = Metric::Kind::planar;
    const std::size_t padded = round_up(from.size, lanes<Real>);
    Real* keys = room_in(keys_, 6 * padded);
    Real* central = keys + padded;
    Real* at_corners = central + padded;
    const std::array<const Real*, 3> axes = {from.axes[0].data(), from.axes[1].data(),
                                             from.axes[2].data()};
    const auto offsets = [&](std::size_t i, const std::array<Real, 3>& place) HWY_ATTR {
      return Offsets<Real>{load(axes[0] + i) - hn::Set(d, place[0]),
                           load(axes[1] + i) - hn::Set(d, place[1]),
                           load(axes[2] + i) - hn::Set(d, place[2])};
    };
    const auto widened = [&](double length) {
      length += frame.coarse_blur + 5 * frame.tie +
                length * (frame.relative_blur + 5 * frame.relative_tie);
      return all<Real>(std::min<double>(length * length, Frame<Real>::highest));
    };

    const auto none = all<Real>(HUGE_VAL);
    const bool is_everywhere = sector.is_everywhere();
    for (std::size_t i = 0; i < padded; i += lanes<Real>) {
      const Offsets<Real> offset = offsets(i, box.centre);
      const auto squared = frame.squared(offset);
      store(
          is_everywhere || depth == 0 ? squared : only_in(sector, -1, frame, box, offset, squared),
          keys + i);
      store(is_everywhere ? squared : only_in(sector, 1, frame, box, offset, squared), central + i);
    }
    if (padded > from.size) {
      const std::size_t last = padded - lanes<Real>;
      for (Real* own : {keys + last, central + last})
        store(hn::IfThenElse(hn::FirstN(d, from.size - last), load(own), none), own);
    }

    const Real anchors = depth > 0 ? bound_on(depth, padded) : infinity<Real>;
    const bool is_ranked = anchors < infinity<Real>;
    std::array<Vector<Real>, 4> discs = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (std::size_t i = 0; is_ranked && i < padded; i += lanes<Real>) {
      const auto is_anchor = load(keys + i) <= hn::Set(d, anchors);
      for (std::size_t corner = 0; corner < 4; ++corner) {
        const auto squared = frame.squared(offsets(i, box.corners[corner]));
        store(squared, at_corners + 4 * i + corner * lanes<Real>);
        discs[corner] = hn::Max(discs[corner], hn::IfThenElseZero(is_anchor, squared));
      }
    }
    for (auto& disc : discs) disc = widened(std::sqrt(greatest<Real>(disc)));
    const auto within = widened(std::sqrt(reach) + box.spread);

    to.reserve(from.size);
    std::size_t size = 0;
    for (std::size_t i = 0; i < padded; i += lanes<Real>) {
      auto keep = load(central + i) <= within;
      if (is_ranked) {
        const auto in_disc = [&](std::size_t corner) HWY_ATTR {
          return load(at_corners + 4 * i + corner * lanes<Real>) <= discs[corner];
        };
        keep =
            hn::And(keep, hn::Or(hn::Or(in_disc(0), in_disc(1)), hn::Or(in_disc(2), in_disc(3))));
      }
      size += to.put(size, from, i, keep, is_planar ? 2 : 3);
    }
    to.size = size;
    if (!is_final || !is_ranked || size <= depth + 4 || size > 192) return;
    const double far = std::pow(std::sqrt(anchors) + 0.6 * box.spread, 2) + box.spread * box.spread;
    thin(frame, box, sector, depth, static_cast<Real>(2 * far), to);
  }

  /// Gives each candidate anchors of its own: it goes if `depth` others are nearer to every corner.
  void thin(const Frame<Real>& frame, const Outline<Real>& box, const neighbors::Sector& sector,
            std::size_t depth, Real far, List<Real>& list) {
    const std::size_t size = list.size;
    const std::size_t padded = round_up(size, lanes<Real>);
    Real* own = room_in(keys_, 8 * padded);
    Real* widened = own + 4 * padded;
    const auto stretch = all<Real>(1 + frame.relative_blur + 5 * frame.relative_tie);
    const auto margin = all<Real>(frame.coarse_blur + 5 * frame.tie);
    const bool is_everywhere = sector.is_everywhere();
    for (std::size_t i = 0; i < padded; i += lanes<Real>) {
      const auto offsets = [&](const std::array<Real, 3>& place) HWY_ATTR {
        return Offsets<Real>{load(&list.axes[0][i]) - hn::Set(d, place[0]),
                             load(&list.axes[1][i]) - hn::Set(d, place[1]),
                             load(&list.axes[2][i]) - hn::Set(d, place[2])};
      };
      const auto least =
          is_everywhere ? margin : only_in(sector, -1, frame, box, offsets(box.centre), margin);
      for (std::size_t corner = 0; corner < 4; ++corner) {
        const auto squared = frame.squared(offsets(box.corners[corner]));
        const auto length = hn::MulAdd(hn::Sqrt(squared), stretch, least);
        store(squared, own + corner * padded + i);
        store(length * length, widened + corner * padded + i);
      }
    }
    // One whose squares from two opposite corners sum to more than `far` beats few others.
    std::array<Real, 4>* rivals = room_in(rivals_, size + 1);
    std::size_t count = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const Real* at = widened + i;
      rivals[count] = {at[0], at[padded], at[2 * padded], at[3 * padded]};
      count += at[0] + at[3 * padded] <= far ? 1 : 0;
    }
    const hn::RebindToSigned<Tag<Real>> whole;
    const hn::RebindToUnsigned<Tag<Real>> bits;
    std::size_t kept = 0;
    for (std::size_t first = 0; first < padded; first += lanes<Real>) {
      const std::array<Vector<Real>, 4> at = {load(own + first), load(own + padded + first),
                                              load(own + 2 * padded + first),
                                              load(own + 3 * padded + first)};
      auto left = hn::Set(whole, static_cast<hwy::MakeSigned<Real>>(depth));
      for (const std::array<Real, 4>& rival : std::span(rivals, count)) {
        // Squares rank as their bits do. So the rival is nearer where the difference has its sign
        // bit set, and those combine sooner than comparisons would.
        const auto beats = [&](std::size_t k) HWY_ATTR {
          return hn::BitCast(bits, hn::Set(d, rival[k])) - hn::BitCast(bits, at[k]);
        };
        const auto always = hn::And(hn::And(beats(0), beats(1)), hn::And(beats(2), beats(3)));
        left = left - hn::BitCast(whole, hn::ShiftRight<8 * sizeof(Real) - 1>(always));
      }
      const auto stays = hn::And(hn::RebindMask(d, left > hn::Zero(whole)),
                                 hn::FirstN(d, std::min(size - first, lanes<Real>)));
      kept += list.put(kept, list, first, stays, 3);
    }
    list.size = kept;
  }

  /// Infinite outside the sector, as Sector::may_hold decides it: for every target at -1, and any
  /// at 1.
  static HWY_INLINE Vector<Real> only_in(const neighbors::Sector& sector, double which,
                                         const Frame<Real>& frame, const Outline<Real>& box,
                                         const Offsets<Real>& offset, Vector<Real> squared) {
    const auto slack = hn::MulAdd(hn::Abs(offset.x) + hn::Abs(offset.y),
                                  all<Real>(16 * Frame<Real>::roundoff + 1e-13),
                                  all<Real>(sector.margin * frame.scale + 2 * frame.coarse_blur));
    const auto of = [&](const neighbors::Form& form) HWY_ATTR {
      return hn::MulAdd(offset.x, all<Real>(form.x), offset.y * all<Real>(form.y));
    };
    const auto leeway = [&](const neighbors::Form& form) HWY_ATTR {
      return hn::MulAdd(slack, all<Real>(which * form.swing({1, 1})),
                        all<Real>(which * form.swing(box.half)));
    };
    auto outside = hn::FirstN(d, 0);
    for (const neighbors::Sector::Side& side : sector.sides)
      outside = hn::Or(outside, of(side.inwards) + leeway(side.inwards) < hn::Zero(d));
    auto sum = hn::Zero(d);
    for (const neighbors::Form& axis : sector.axes) {
      const neighbors::Form scaled = {axis.x / frame.scale, axis.y / frame.scale};
      const auto part = hn::Max(hn::Abs(of(scaled)) - leeway(scaled), hn::Zero(d));
      sum = hn::MulAdd(part, part, sum);
    }
    outside = hn::Or(outside, sum > all<Real>(1 + which * 16 * Frame<Real>::roundoff));
    return hn::IfThenElse(outside, all<Real>(HUGE_VAL), squared);
  }

  /// A key that at least `depth` don't exceed, and few more; infinite where fewer are finite.
  [[nodiscard]] Real bound_on(std::size_t depth, std::size_t padded) const {
    const auto count_up_to = [&](Real bound) HWY_ATTR {
      std::size_t count = 0;
      for (std::size_t i = 0; i < padded; i += lanes<Real>)
        count += hn::CountTrue(d, load(&keys_[i]) <= hn::Set(d, bound));
      return static_cast<Real>(count);
    };
    auto least = all<Real>(HUGE_VAL);
    auto most = hn::Zero(d);
    std::size_t finite = 0;
    for (std::size_t i = 0; i < padded; i += lanes<Real>) {
      const auto key = load(&keys_[i]);
      const auto is_finite = key < all<Real>(HUGE_VAL);
      least = hn::Min(least, key);
      most = hn::Max(most, hn::IfThenElseZero(is_finite, key));
      finite += hn::CountTrue(d, is_finite);
    }
    if (finite < depth) return infinity<Real>;
    const auto wanted = static_cast<Real>(depth);
    const Real spare = std::sqrt(wanted);
    Real low = hn::GetLane(hn::MinOfLanes(d, least));
    Real high = greatest<Real>(most);
    Real below = 0;
    auto above = static_cast<Real>(finite);
    // Beside a void the counts grow slowly at first, so each step that falls short is longer.
    Real least_share = 0;
    for (int step = 0; step < 12 && above > wanted + 2 * spare; ++step) {
      const Real share = std::max((wanted + spare - below) / (above - below), least_share);
      const Real bound = low + (high - low) * share;
      const Real count = count_up_to(bound);
      least_share = count < wanted ? std::min<Real>(4 * share, 0.5) : 0;
      low = count < wanted ? bound : low;
      high = count < wanted ? high : bound;
      below = count < wanted ? count : below;
      above = count < wanted ? above : count;
    }
    return high;
  }

  /// The squares from the centre of those that may be anchors and of all, then from the corners.
  Aligned<Real> keys_;
  std::vector<std::array<Real, 4>> rivals_;
};

}  // namespace idwgrid::HWY_NAMESPACE::nearby
HWY_AFTER_NAMESPACE();

#endif
