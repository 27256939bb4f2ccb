// The values of one vector of targets, from the points that they have selected. This is the fused
// form of the mean and the plane, whose scalar forms are in estimators/.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_FITTER_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_FITTER_HPP
#undef IDWGRID_FITTER_HPP
#else
#define IDWGRID_FITTER_HPP
#endif

#include <algorithm>
#include <array>
#include <vector>

#include "model/plane_fit.hpp"
#include "search/vectors/selector.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE::nearby {

template <typename Real>
class Fitter {
 public:
  using V = Vector<Real>;

  Fitter(const neighbors::Sites& sites, Selector<Real>& selected)
      : sites_(sites),
        task_(sites.task()),
        selected_(selected),
        exponent_(task_.model.power / 2),
        radius_(Taper(task_.model, task_.selection, HUGE_VAL).radius()) {}

  /// Call it whenever the selector has a new frame.
  void take_frame() {
    const Frame<Real>& frame = selected_.frame;
    const Model& model = task_.model;
    smoothing_ = std::pow(model.smoothing * frame.per_length, 2);
    const double on = task_.coincident.closest() * frame.per_length / 2 - frame.blur;
    on_ = static_cast<Real>(CoincidentPoints::count_in(model) && on > 0 ? on * on : 0);
    share_ = Frame<Real>::is_single ? 2 * Frame<Real>::roundoff
                                    : task_.tolerance() / 16 / std::max(model.power, 1.0);
  }

  /// Puts in doubt the lanes whose distances may be off by more than this share. `floor` is added
  /// to their squares.
  void require_digits(double share, double floor, Mask<Real> exempt) {
    const Frame<Real>& frame = selected_.frame;
    const double least = frame.blur / share;
    auto unsure = selected_.nearest < all<Real>(least * least - floor);
    if (frame.is_sphere()) {
      V most = hn::Zero(d);
      for (std::size_t i = 0; i < selected_.size; ++i)
        most = hn::Max(most, hn::IfThenElseZero(is_taken(i), selected_.square(i)));
      terms_ = arc_terms<Real>(greatest<Real>(most));
      // Near the antipode, an arc has fewer digits than its chord.
      const double longest = Frame<Real>::is_single ? 0.9 : 1 - std::pow(2 * least, 2);
      unsure = hn::Or(unsure, most > all<Real>(longest));
    }
    selected_.doubt = hn::Or(selected_.doubt, hn::AndNot(exempt, unsure));
  }

  /// The metric's square in the frame's unit, once require_digits has seen the selection.
  [[nodiscard]] HWY_INLINE V along_ground(V squared) const {
    return selected_.frame.is_sphere() ? squared_arc(d, squared, terms_) : squared;
  }

  /// Stores a vector for each band, `stride` apart.
  void fit(Real* values, std::size_t stride) {
    const Model& model = task_.model;
    // Such a target needs only to have a value, which CoincidentPoints replaces.
    const auto is_on = selected_.nearest < hn::Set(d, on_);
    const auto is_empty =
        selected_.count < all<Real>(std::max(1.0, static_cast<double>(model.min_points)));
    const auto exempt = hn::Or(is_on, is_empty);
    require_digits(share_, smoothing_, exempt);

    Real* weights = room_in(weights_, 3 * (selected_.size + 1) * lanes<Real>);
    const V floor = all<Real>(smoothing_ + std::numeric_limits<Real>::min());
    const V nearest = selected_.nearest;
    const V least = along_ground(nearest) + floor;
    const bool is_flat_square = exponent_.halves == 2 && !selected_.frame.is_sphere();
    const auto chosen = selected_.all_chosen();
    const auto weigh = [&](std::size_t i, V by_distance) HWY_ATTR {
      const V own = by_distance * (chosen.taken(i) * hn::Set(d, chosen.candidate(i).weight));
      store(own, weights + i * lanes<Real>);
      return own;
    };
    Sums sums = is_flat_square
                    ? sum(0,
                          [&](std::size_t i) HWY_ATTR {
                            return weigh(i, hn::IfThenElseZero(
                                                chosen.taken(i) > hn::Zero(d),
                                                least * reciprocal(chosen.square(i) + floor)));
                          })
                    : sum(0, [&](std::size_t i) HWY_ATTR {
                        const V squared =
                            along_ground(hn::IfThenElse(is_taken(i), selected_.square(i), nearest));
                        // Rounding must not put a ratio under 1, which a steep power would blow up.
                        const V ratio = hn::Max((squared + floor) / least, all<Real>(1));
                        return weigh(i, inverse_power(d, ratio, exponent_));
                      });
    const bool is_plane = model.fit == Fit::plane;
    if (is_plane) place_plane();
    auto is_sure = sums.weight > hn::Zero(d);
    for (std::size_t band = 0; band < task_.bands(); ++band) {
      if (band > 0 || is_plane) sums = sum(band, [&](std::size_t i) HWY_ATTR { return weight(i); });
      if (band == 0 && is_plane) solve_plane(sums.weight);
      V value = sums.weighted / sums.weight;
      if (is_plane) value = tilted(value, band, is_sure);
      is_sure = hn::And(is_sure, hn::Abs(value) < all<Real>(HUGE_VAL));
      store(hn::IfThenElse(is_empty, all<Real>(std::nan("")), hn::IfThenZeroElse(is_on, value)),
            values + band * stride);
    }
    selected_.doubt = hn::Or(selected_.doubt, hn::Not(hn::Or(is_sure, exempt)));
  }

 private:
  static constexpr Tag<Real> d{};

  [[nodiscard]] HWY_INLINE Mask<Real> is_taken(std::size_t i) const {
    return selected_.taken(i) > hn::Zero(d);
  }
  [[nodiscard]] HWY_INLINE V weight(std::size_t i) const {
    return load(&weights_[i * lanes<Real>]);
  }
  [[nodiscard]] HWY_INLINE V value_of(const Candidate<Real>& own, std::size_t band) const {
    return band == 0 ? hn::Set(d, own.value)
                     : all<Real>(sites_.means(own.site, band, no_point).mean);
  }

  struct Sums {
    V weight;
    V weighted;
  };

  /// Each block's rounding is carried into the next.
  template <typename WeightOf>
  [[nodiscard]] HWY_INLINE Sums sum(std::size_t band, const WeightOf& weight_of) const {
    const std::size_t size = selected_.size;
    Sums total = {hn::Zero(d), hn::Zero(d)};
    Sums block = total;
    const auto chosen = selected_.all_chosen();
    for (std::size_t first = 0; first < size; first += 64) {
      for (std::size_t i = first; i < std::min(first + 64, size); ++i) {
        const V own = weight_of(i);
        block = {block.weight + own,
                 hn::MulAdd(own, value_of(chosen.candidate(i), band), block.weighted)};
      }
      const Sums next = {total.weight + block.weight, total.weighted + block.weighted};
      block = {block.weight - (next.weight - total.weight),
               block.weighted - (next.weighted - total.weighted)};
      total = next;
    }
    return total;
  }

  /// For a plane, each point's offset follows the weights.
  [[nodiscard]] HWY_INLINE Real* offset_of(std::size_t i, std::size_t axis) {
    return weights_.data() + (selected_.size + 2 * i + axis) * lanes<Real>;
  }

  /// Tapers the weights as Taper does, and finds the offsets as Metric::offset does.
  void place_plane() {
    const Frame<Real>& frame = selected_.frame;
    const auto from = selected_.measure_from();
    const V one = all<Real>(1);
    const std::optional<Ellipse>& ellipse = task_.selection.ellipse();
    const auto has_beyond = selected_.last < all<Real>(HUGE_VAL);
    const V per_beyond =
        hn::IfThenElseZero(has_beyond, one / hn::Sqrt(along_ground(selected_.last)));
    per_radius_ = hn::Max(per_beyond, all<Real>(1 / (radius_ * frame.per_length)));
    double elongation = task_.metric().elongation();
    if (ellipse)
      elongation *= std::max(ellipse->along / ellipse->across, ellipse->across / ellipse->along);
    const V blur = hn::MulAdd(per_radius_, all<Real>(2 * frame.tie + frame.blur),
                              all<Real>(2 * frame.relative_tie + 8 * Frame<Real>::roundoff)) *
                   all<Real>(elongation);

    // Any two directions along the ground will do, since turning the plane changes nothing.
    const V up_x = from.high.x + all<Real>(frame.origin[0]);
    const V up_y = from.high.y + all<Real>(frame.origin[1]);
    const V up_z = from.high.z + all<Real>(frame.origin[2]);
    const V parallel = hn::MulAdd(up_x, up_x, up_y * up_y);
    V widest = one;
    V untapered = hn::Zero(d);
    V farthest = hn::Zero(d);
    V sum_x = hn::Zero(d);
    V sum_y = hn::Zero(d);
    for (std::size_t i = 0; i < selected_.size; ++i) {
      const Offsets<Real> plain = from.offsets(selected_.chosen(i));
      Offsets<Real> to = from.frame.stretched(plain);
      const V squared = along_ground(hn::IfThenElseZero(is_taken(i), selected_.square(i)));
      if (frame.is_sphere()) {
        const V east = hn::MulSub(to.y, up_x, to.x * up_y);
        const V north =
            all<Real>(2) * (to.z * parallel - up_z * hn::MulAdd(to.x, up_x, to.y * up_y));
        const V flat = hn::MulAdd(east, east, north * north);
        const V scale =
            hn::Sqrt(squared / hn::Max(flat, all<Real>(std::numeric_limits<Real>::min())));
        widest = hn::Max(widest, scale);
        to = {east * scale, north * scale, to.z};
      }
      V way = hn::Sqrt(squared) * (ellipse ? per_beyond : per_radius_);
      if (ellipse) way = hn::Max(way, hn::Sqrt(selected_.in_ellipse(plain)));
      const V taper = hn::Max(one - way, hn::Zero(d));
      untapered = untapered + weight(i);
      farthest = hn::Max(farthest, squared);
      const V tapered = weight(i) * taper * taper;
      sum_x = hn::MulAdd(tapered, to.x, sum_x);
      sum_y = hn::MulAdd(tapered, to.y, sum_y);
      store(tapered, &weights_[i * lanes<Real>]);
      store(to.x, offset_of(i, 0));
      store(to.y, offset_of(i, 1));
    }
    reach_ = hn::Sqrt(farthest);
    mean_x_ = sum_x;
    mean_y_ = sum_y;
    slack_ = hn::Sqrt(untapered) * (blur + blur);
    const double of_weights = (4 + 3 * task_.model.power) * task_.metric().elongation();
    rounding_ = hn::MulAdd(selected_.count, all<Real>(0.25), all<Real>(of_weights)) * widest *
                all<Real>(2 * Frame<Real>::roundoff);
    if (frame.is_sphere() && !Frame<Real>::is_single) {
      const V nearest = hn::Sqrt(selected_.nearest);
      rounding_ = rounding_ + hn::Min(all<Real>(frame.blur) / nearest, all<Real>(share_)) *
                                  all<Real>(task_.model.power + 2);
    }
  }

  /// As PlaneFit::solve does, with the estimate of its rounding that kernels/plane.cl explains.
  void solve_plane(V total) {
    per_weight_ = all<Real>(1) / total;
    mean_x_ = mean_x_ * per_weight_;
    mean_y_ = mean_y_ * per_weight_;
    V xx = hn::Zero(d);
    V xy = xx;
    V yy = xx;
    for (std::size_t i = 0; i < selected_.size; ++i) {
      const V x = load(offset_of(i, 0)) - mean_x_;
      const V y = load(offset_of(i, 1)) - mean_y_;
      xx = hn::MulAdd(weight(i) * x, x, xx);
      xy = hn::MulAdd(weight(i) * x, y, xy);
      yy = hn::MulAdd(weight(i) * y, y, yy);
    }
    const V scatter = (xx + yy) * per_weight_;
    const V off_centre = hn::MulAdd(mean_x_, mean_x_, mean_y_ * mean_y_);
    const V spread = scatter + off_centre;
    const V per_spread = all<Real>(1) / spread;
    const auto [ridge, sensitivity] =
        ridge_of(d, off_centre * per_spread, spread * per_radius_ * per_radius_);
    xx = hn::MulAdd(xx * per_weight_, per_spread, ridge);
    xy = xy * per_weight_ * per_spread;
    yy = hn::MulAdd(yy * per_weight_, per_spread, ridge);
    const V scale = per_spread / (xx * yy - xy * xy);
    inverse_ = {yy * scale, hn::Neg(xy * scale), xx * scale};
    const V tilt = length_of_solution(mean_x_, mean_y_);
    gain_ = hn::MulAdd(tilt, hn::Sqrt(scatter), all<Real>(1));
    lever_ = hn::MulAdd(tilt, hn::MulAdd(sensitivity, spread, scatter), hn::Sqrt(spread));
    slack_ = slack_ * hn::Sqrt(per_weight_);
    rounding_ = rounding_ + slack_;
    at_edge_ = slack_ * tilt * reach_;
  }

  [[nodiscard]] HWY_INLINE std::array<V, 2> solution(V x, V y) const {
    return {hn::MulAdd(inverse_[0], x, inverse_[1] * y),
            hn::MulAdd(inverse_[1], x, inverse_[2] * y)};
  }
  [[nodiscard]] HWY_INLINE V length_of_solution(V x, V y) const {
    const std::array<V, 2> own = solution(x, y);
    return hn::Sqrt(hn::MulAdd(own[0], own[0], own[1] * own[1]));
  }

  /// The plane's value, from the weighted mean. Clears the lanes that may miss the tolerance.
  V tilted(V mean, std::size_t band, Mask<Real>& is_sure) {
    V z = hn::Zero(d);
    V xz = z;
    V yz = z;
    V zz = z;
    for (std::size_t i = 0; i < selected_.size; ++i) {
      const V rise = value_of(selected_.chosen(i), band) - mean;
      const V weighted = weight(i) * rise;
      z = z + weighted;
      xz = hn::MulAdd(weighted, load(offset_of(i, 0)) - mean_x_, xz);
      yz = hn::MulAdd(weighted, load(offset_of(i, 1)) - mean_y_, yz);
      zz = hn::MulAdd(weighted, rise, zz);
    }
    const std::array<V, 2> slope = solution(xz * per_weight_, yz * per_weight_);
    const V steepness = length_of_solution(xz * per_weight_, yz * per_weight_);
    const V deviation = hn::Sqrt(zz * per_weight_);
    const V error = hn::MulAdd(
        rounding_, hn::MulAdd(deviation, gain_, steepness * lever_),
        hn::MulAdd(all<Real>(6 * Frame<Real>::roundoff), hn::Abs(mean), slack_ * slack_) * gain_);
    is_sure = hn::And(
        is_sure, hn::MulAdd(at_edge_, deviation + slack_, error) <= all<Real>(task_.tolerance()));
    return mean + (z * per_weight_ - hn::MulAdd(slope[0], mean_x_, slope[1] * mean_y_));
  }

  // Of the plane in hand.
  V per_radius_{};
  V per_weight_{};
  V mean_x_{};
  V mean_y_{};
  /// Of the offsets' covariance plus the ridge: xx, xy and yy.
  std::array<V, 3> inverse_{};
  /// The weights' relative error from the tapers' rounding. Its square bounds the share of points
  /// whose taper may be 0, whatever their values.
  V slack_{};
  /// The weights' relative error, and what it is multiplied by for the values and for the slope.
  V rounding_{};
  V gain_{};
  V lever_{};
  /// The distance to the farthest point, and what a taper's rounding there does to the value.
  V reach_{};
  V at_edge_{};

  const neighbors::Sites& sites_;
  const Task& task_;
  Selector<Real>& selected_;
  Exponent<Real> exponent_;
  /// The area's, where the taper reaches 0.
  double radius_;
  /// Squares in the frame: the smoothing's, and one under which a point is on its target.
  double smoothing_ = 0;
  Real on_ = 0;
  /// What a distance may be off by.
  double share_ = 0;
  std::size_t terms_ = 0;
  Aligned<Real> weights_;
};

}  // namespace idwgrid::HWY_NAMESPACE::nearby
HWY_AFTER_NAMESPACE();

#endif
