#define HWY_TARGET_INCLUDE "estimators/kriging/system_simd.cpp"
#include "task/simd_targets.hpp"
// Then, once for each kind:
#include <hwy/foreach_target.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "base/compiler.hpp"
#include "estimators/kriging/system.hpp"
#include "task/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE {
namespace {

using kriging::FloatPower;
using kriging::Kernel;
using kriging::most_members;
using kriging::Solution;
using kriging::TargetBatch;

/// The columns of L that are worked on together.
constexpr std::size_t panel = 4;
/// The numbers of each column that are, which fill two vectors.
template <typename Real>
constexpr std::size_t strip = 2 * lanes<Real>;

template <typename Real>
using Spots = std::array<Vector<Real>, 3>;

/// The kernel from one member to some locations.
template <typename Real, unsigned Dimensions>
class KernelFrom {
 public:
  /// Only floats need the `power`.
  KernelFrom(const Solution& solution, const Kernel& kernel, const FloatPower* power = nullptr)
      : power_(power),
        exponent_(-kernel.half_exponent),
        smoothing_(static_cast<Real>(kernel.squared_smoothing)) {
    for (unsigned axis = 0; axis < Dimensions; ++axis) {
      for (std::size_t i = 0; i < most_members; ++i)
        members_[axis][i] = static_cast<Real>(solution.offsets[axis][i]);
    }
  }

  HWY_INLINE Vector<Real> operator()(std::size_t member, const Spots<Real>& to) const {
    const Tag<Real> d;
    auto squared = hn::Set(d, smoothing_);
    IDWGRID_UNROLL(3)
    for (unsigned axis = 0; axis < Dimensions; ++axis) {
      const auto offset = hn::Sub(to[axis], hn::Set(d, members_[axis][member]));
      squared = hn::MulAdd(offset, offset, squared);
    }
    if constexpr (std::is_same_v<Real, float> && lanes<Real> >= 8) {
      const hn::RebindToUnsigned<Tag<Real>> bits;
      const auto factor = [&](const auto& table, auto index) HWY_ATTR {
        const auto lane = hn::And(index, hn::Set(bits, lanes<Real> - 1));
        return hn::TableLookupLanes(hn::Load(d, table.data()), hn::IndicesFromVec(d, lane));
      };
      const auto all = hn::BitCast(bits, squared);
      const auto mantissa =
          hn::Or(hn::BitCast(d, hn::And(all, hn::Set(bits, 0x7fffff))), hn::Set(d, 1));
      const auto offset = hn::Sub(mantissa, hn::Set(d, 1.5F));
      auto sum = hn::Set(d, power_->coefficients.back());
      IDWGRID_UNROLL(6)
      for (std::size_t k = power_->coefficients.size() - 1; k > 0; --k)
        sum = hn::MulAdd(sum, offset, hn::Set(d, power_->coefficients[k - 1]));
      return hn::Mul(sum, hn::Mul(factor(power_->low, hn::ShiftRight<23>(all)),
                                  factor(power_->high, hn::ShiftRight<26>(all))));
    } else {
      return real_power(d, squared, exponent_);
    }
  }

 private:
  const FloatPower* power_;
  Exponent<Real> exponent_;
  Real smoothing_;
  std::array<std::array<Real, most_members>, Dimensions> members_;
};

template <typename Real, typename Columns>
HWY_INLINE Spots<Real> spots_from(const Columns& columns, std::size_t first) {
  Spots<Real> spots;
  for (unsigned axis = 0; axis < 3; ++axis) {
    std::array<Real, lanes<Real>> own;
    for (std::size_t i = 0; i < own.size(); ++i)
      own[i] = static_cast<Real>(columns[axis][first + i]);
    spots[axis] = hn::LoadU(Tag<Real>(), own.data());
  }
  return spots;
}

/// A strip of a panel's columns, in registers.
template <typename Real>
using Tile = std::array<std::array<Vector<Real>, 2>, panel>;

template <typename Real>
HWY_INLINE Vector<Real> entry_of(const Solution& solution, std::size_t row, std::size_t column) {
  if constexpr (std::is_same_v<Real, float>) {
    return hn::Set(Tag<Real>(), solution.single_factor[column][row]);
  } else {
    return hn::Set(Tag<Real>(), solution.factor[column][row]);
  }
}

/// Forward substitution works alike on the rest of M and on the targets' b. `numbers` is a strip of
/// either, whose columns lie `pitch` apart. This takes the columns before `first` off the panel.
template <typename Real>
HWY_INLINE Tile<Real> reduced(const Solution& solution, const Real* numbers, std::size_t pitch,
                              std::size_t first) {
  const Tag<Real> d;
  Tile<Real> tile;
  IDWGRID_UNROLL(8)
  for (std::size_t i = 0; i < 2 * panel; ++i)
    tile[i / 2][i % 2] = hn::Load(d, numbers + (first + i / 2) * pitch + i % 2 * lanes<Real>);
  for (std::size_t k = 0; k < first; ++k) {
    const auto left = hn::Load(d, numbers + k * pitch);
    const auto right = hn::Load(d, numbers + k * pitch + lanes<Real>);
    IDWGRID_UNROLL(4)
    for (std::size_t j = 0; j < panel; ++j) {
      const auto entry = entry_of<Real>(solution, first + j, k);
      tile[j][0] = hn::NegMulAdd(entry, left, tile[j][0]);
      tile[j][1] = hn::NegMulAdd(entry, right, tile[j][1]);
    }
  }
  return tile;
}

template <typename Real>
HWY_INLINE void store_tile(const Tile<Real>& tile, Real* numbers, std::size_t pitch) {
  IDWGRID_UNROLL(8)
  for (std::size_t i = 0; i < 2 * panel; ++i)
    hn::Store(tile[i / 2][i % 2], Tag<Real>(), numbers + i / 2 * pitch + i % 2 * lanes<Real>);
}

/// Finishes the substitution within the panel, whose corner of L must be known.
template <typename Real>
HWY_INLINE Tile<Real> substituted(const Solution& solution, Tile<Real> tile, std::size_t first) {
  IDWGRID_UNROLL(4)
  for (std::size_t k = 0; k < panel; ++k) {
    const auto inverse = hn::Set(Tag<Real>(), static_cast<Real>(solution.inverses[first + k]));
    tile[k][0] = hn::Mul(tile[k][0], inverse);
    tile[k][1] = hn::Mul(tile[k][1], inverse);
    IDWGRID_UNROLL(4)
    for (std::size_t j = k + 1; j < panel; ++j) {
      const auto entry = entry_of<Real>(solution, first + j, first + k);
      tile[j][0] = hn::NegMulAdd(entry, tile[k][0], tile[j][0]);
      tile[j][1] = hn::NegMulAdd(entry, tile[k][1], tile[j][1]);
    }
  }
  return tile;
}

/// Fills in the lower half of M, with z - z(last) as a further row.
template <unsigned Dimensions>
void build_matrix(Solution& solution, const Kernel& kernel) {
  const Tag<double> d;
  const KernelFrom<double, Dimensions> kernel_from(solution, kernel);
  const std::size_t last = solution.count - 1;
  const auto shared = hn::Set(d, solution.noise[last] - kernel.on_site);
  for (std::size_t first = 0; first < solution.count; first += lanes<double>) {
    const Spots<double> rows = spots_from<double>(solution.offsets, first);
    const auto to_last = kernel_from(last, rows);
    hn::Store(hn::Add(to_last, shared), d, &solution.to_base[first]);
    for (std::size_t left = 0; left < std::min(first + lanes<double>, last); left += panel) {
      // The steps of one power wait for each other, so several go side by side.
      std::array<Vector<double>, panel> between;
      IDWGRID_UNROLL(4)
      for (std::size_t j = 0; j < panel; ++j) between[j] = kernel_from(left + j, rows);
      IDWGRID_UNROLL(4)
      for (std::size_t j = 0; j < panel; ++j) {
        hn::Store(hn::Sub(hn::Add(to_last, hn::Set(d, solution.to_base[left + j])), between[j]), d,
                  &solution.factor[left + j][first]);
      }
    }
  }
  for (std::size_t j = 0; j < last; ++j) {
    solution.factor[j][j] += solution.noise[j];
    solution.factor[j][last] = solution.values[j] - solution.values[last];
  }
}

/// Cholesky's method, a panel at a time. Numbers above the diagonal and past the last row are
/// computed along with the others, and never used.
void factor_matrix(Solution& solution) {
  auto& factor = solution.factor;
  const std::size_t last = solution.count - 1;
  for (std::size_t first = 0; first < last; first += panel) {
    const std::size_t top = first / strip<double> * strip<double>;
    for (std::size_t row = top; row < std::max(last + 1, first + panel); row += strip<double>)
      store_tile(reduced(solution, &factor[0][row], most_members, first), &factor[first][row],
                 most_members);

    // The panel's corner is factored on its own, since all its strips need it.
    std::array<std::array<double, panel>, panel> corner;
    IDWGRID_UNROLL(4)
    for (std::size_t j = 0; j < panel; ++j) {
      std::copy_n(&factor[first + j][first], panel, corner[j].begin());
      for (std::size_t k = 0; k < j; ++k) {
        for (std::size_t row = j; row < panel; ++row)
          corner[j][row] -= corner[k][j] * corner[k][row];
      }
      // No pivot is below the noise, but for rounding.
      const double pivot = std::max(corner[j][j], solution.noise[first + j]);
      solution.inverses[first + j] = first + j < last ? 1 / std::sqrt(pivot) : 0;
      for (double& entry : corner[j]) entry *= solution.inverses[first + j];
    }
    const auto put_corner = [&] {
      for (std::size_t j = 0; j < panel; ++j)
        std::ranges::copy(corner[j], &factor[first + j][first]);
    };
    put_corner();
    for (std::size_t row = (first + panel) / strip<double> * strip<double>; row <= last;
         row += strip<double>) {
      double* numbers = &factor[first][row];
      store_tile(substituted<double>(solution, reduced(solution, numbers, most_members, 0), first),
                 numbers, most_members);
      if (row == top) put_corner();
    }
  }
}

void solve_system(Solution& solution, const Kernel& kernel) {
  static_assert(most_members % strip<double> == 0 && most_members % panel == 0);
  // What the system doesn't fill must at least be finite.
  solution.factor = {};
  (solution.dimensions == 2 ? build_matrix<2> : build_matrix<3>)(solution, kernel);
  factor_matrix(solution);

  const std::size_t last = solution.count - 1;
  Solution::Column rest;
  solution.squares = 0;
  for (std::size_t j = 0; j < last; ++j) {
    rest[j] = solution.factor[j][last];
    solution.squares += rest[j] * rest[j];
  }
  solution.constant = solution.values[last];
  solution.multiples[last] = 0;
  for (std::size_t j = last; j-- > 0;) {
    const double unknown = rest[j] * solution.inverses[j];
    for (std::size_t k = 0; k < j; ++k) rest[k] -= solution.factor[k][j] * unknown;
    solution.multiples[j] = -unknown;
    solution.multiples[last] += unknown;
    solution.constant += unknown * solution.to_base[j];
  }
}

/// Stores the first `Count` vectors as doubles, with `base` added.
template <typename Real, std::size_t Count>
HWY_INLINE void store_results(const std::array<Vector<Real>, Count>& results, double base,
                              double* to) {
  std::array<Real, Count * lanes<Real>> found;
  for (std::size_t i = 0; i < Count; ++i)
    hn::StoreU(results[i], Tag<Real>(), &found[i * lanes<Real>]);
  for (std::size_t i = 0; i < found.size(); ++i) to[i] = base + found[i];
}

template <typename Real>
std::array<Real, most_members> rounded(const Solution::Column& column) {
  std::array<Real, most_members> own;
  for (std::size_t i = 0; i < most_members; ++i) own[i] = static_cast<Real>(column[i]);
  return own;
}

template <typename Real, unsigned Dimensions>
void sum_members(const Solution& solution, const Kernel& kernel, const FloatPower& power,
                 TargetBatch& targets) {
  using Pair = std::array<Vector<Real>, 2>;
  const Tag<Real> d;
  const KernelFrom<Real, Dimensions> kernel_from(solution, kernel, &power);
  const auto multiples = rounded<Real>(solution.multiples);
  const auto to_base = rounded<Real>(solution.to_base);
  const std::size_t last = solution.count - 1;
  const bool has_errors = solution.has_errors;
  alignas(64) std::array<Real, most_members * strip<Real>> shared;
  std::fill(&shared[last * strip<Real>], shared.data() + shared.size(), Real{0});
  for (std::size_t first = 0; first < targets.count; first += strip<Real>) {
    const std::array spots = {spots_from<Real>(targets.offsets, first),
                              spots_from<Real>(targets.offsets, first + lanes<Real>)};
    const Pair to_last = {kernel_from(last, spots[0]), kernel_from(last, spots[1])};
    const auto of_last = hn::Set(d, multiples[last]);
    Pair sums = {hn::Mul(of_last, to_last[0]), hn::Mul(of_last, to_last[1])};
    for (std::size_t i = 0; i < last; ++i) {
      const Pair to_member = {kernel_from(i, spots[0]), kernel_from(i, spots[1])};
      IDWGRID_UNROLL(2)
      for (std::size_t half = 0; half < 2; ++half) {
        sums[half] = hn::MulAdd(hn::Set(d, multiples[i]), to_member[half], sums[half]);
        if (!has_errors) continue;
        hn::Store(hn::Add(hn::Sub(hn::Set(d, to_base[i]), to_member[half]), to_last[half]), d,
                  &shared[i * strip<Real> + half * lanes<Real>]);
      }
    }
    store_results<Real>(sums, solution.constant, &targets.values[first]);
    if (has_errors) {
      Pair variances = {hn::Add(to_last[0], to_last[0]), hn::Add(to_last[1], to_last[1])};
      for (std::size_t row = 0; row < last; row += panel) {
        const Tile<Real> tile =
            substituted<Real>(solution, reduced(solution, shared.data(), strip<Real>, row), row);
        store_tile(tile, &shared[row * strip<Real>], strip<Real>);
        IDWGRID_UNROLL(8)
        for (std::size_t i = 0; i < 2 * panel; ++i)
          variances[i % 2] =
              hn::NegMulAdd(tile[i / 2][i % 2], tile[i / 2][i % 2], variances[i % 2]);
      }
      store_results<Real>(variances, solution.noise[last] + kernel.nugget - 2 * kernel.on_site,
                          &targets.errors[first]);
    }
  }
  for (std::size_t i = 0; has_errors && i < targets.count; ++i)
    targets.errors[i] = std::sqrt(std::max(targets.errors[i], 0.0) * solution.variance_factor);
}

void evaluate_system(const Solution& solution, const Kernel& kernel, const FloatPower& power,
                     TargetBatch& targets) {
  const bool is_flat = solution.dimensions == 2;
  const auto sum = solution.is_single ? (is_flat ? sum_members<float, 2> : sum_members<float, 3>)
                                      : (is_flat ? sum_members<double, 2> : sum_members<double, 3>);
  sum(solution, kernel, power, targets);
}

/// The sum over the members of |multiple| times the greatest kernel that they have with any
/// location within `reach` of the origin.
double greatest_terms(const Solution& solution, const Kernel& kernel, double reach) {
  const Tag<double> d;
  const Exponent<double> exponent(-kernel.half_exponent);
  auto sum = hn::Zero(d);
  for (std::size_t first = 0; first < most_members; first += lanes<double>) {
    const auto [x, y, z] = spots_from<double>(solution.offsets, first);
    const auto far =
        hn::Add(hn::Sqrt(hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)))), hn::Set(d, reach));
    const auto term =
        real_power(d, hn::MulAdd(far, far, hn::Set(d, kernel.squared_smoothing)), exponent);
    sum = hn::MulAdd(hn::Abs(hn::Load(d, &solution.multiples[first])), term, sum);
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

}  // namespace
}  // namespace idwgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace idwgrid {

HWY_EXPORT(solve_system);
HWY_EXPORT(evaluate_system);
HWY_EXPORT(greatest_terms);

void kriging::Solution::solve(const Sites& sites, const System& system, std::size_t band,
                              const Kernel& kernel) {
  count = system.count;
  dimensions = sites.dimensions();
  jitter = kernel.jitter(system.sides);
  for (std::size_t i = 0; i < most_members; ++i) {
    const std::uint32_t site = system.members[std::min(i, count - 1)];
    const Spot offset = kernel.scaled(system.origin, sites.spots()[site]);
    for (unsigned axis = 0; axis < 3; ++axis) offsets[axis][i] = offset[axis];
    noise[i] = jitter + (sites.weights().empty()
                             ? kernel.nugget
                             : kernel.noise(sites.weights()[site], system.usual_weight));
    values[i] = sites.values(band)[site];
  }
  multiples = {};
  HWY_DYNAMIC_DISPATCH(solve_system)(*this, kernel);
}

void kriging::Solution::damp(const System& system, const Kernel& kernel) {
  const double more = kernel.damping(jitter, squares, count, system.range);
  if (more == 0) return;
  for (double& own : noise) own += more;
  HWY_DYNAMIC_DISPATCH(solve_system)(*this, kernel);
}

void kriging::Solution::choose_precision(const Block& block, const System& system,
                                         const Kernel& kernel, bool with_errors, double allowed) {
  Spot corner{};
  for (unsigned axis = 0; axis < dimensions; ++axis)
    corner[axis] = std::abs(block.centre[axis] - system.origin[axis]) + block.side;
  const double reach = std::sqrt(kernel.squared_diagonal(corner));
  const double farthest = reach + std::sqrt(kernel.squared_diagonal(system.sides));
  // What a term is off by, as a share of the greatest that it gets. A rough kernel is steepest at
  // the distance of the smoothing, where rounding an offset counts most.
  const double steepness =
      std::pow(std::max(reach * reach / kernel.squared_smoothing, 1.0), 0.5 - kernel.half_exponent);
  const double rounding =
      std::numeric_limits<float>::epsilon() * (1 + std::max(steepness, 1.0) / 8);
  has_errors = with_errors;
  variance_factor = squares / system.degrees_of_freedom;
  is_single = FloatPower::covers(kernel.squared_smoothing,
                                 farthest * farthest + kernel.squared_smoothing) &&
              rounding * HWY_DYNAMIC_DISPATCH(greatest_terms)(*this, kernel, reach) <= allowed;
  if (!is_single || !has_errors) return;
  // A variance is off by a few roundings of the greatest kernel, and is no less than the nugget.
  const double off = 8 * rounding * kernel.at({farthest, 0, 0});
  is_single =
      off < 0.01 * kernel.nugget && off * std::sqrt(variance_factor / kernel.nugget) <= 2 * allowed;
  for (std::size_t j = 0; is_single && j < most_members; ++j) {
    std::ranges::transform(factor[j], single_factor[j].begin(),
                           [](double entry) { return static_cast<float>(entry); });
  }
}

void kriging::Solution::evaluate(const Kernel& kernel, const FloatPower& power,
                                 TargetBatch& targets) const {
  HWY_DYNAMIC_DISPATCH(evaluate_system)(*this, kernel, power, targets);
}

}  // namespace idwgrid
#endif
