// The coordinates that vectors measure in, for one block of targets, and how far they may be off.
// Lengths on the sphere are chords, in diameters: they rank as arcs do.
//
// Highway's guard, which lets a header in once for each kind of vector.
#if defined(IDWGRID_FRAME_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef IDWGRID_FRAME_HPP
#undef IDWGRID_FRAME_HPP
#else
#define IDWGRID_FRAME_HPP
#endif

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <new>
#include <numbers>
#include <vector>

#include "search/sites.hpp"
#include "task/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE::nearby {

using neighbors::Spot;

template <typename Real>
using Mask = hn::Mask<Tag<Real>>;

template <typename Real>
inline constexpr Real infinity = std::numeric_limits<Real>::infinity();

template <typename Real>
HWY_INLINE Vector<Real> all(double value) {
  return hn::Set(Tag<Real>(), static_cast<Real>(value));
}

template <typename Real>
HWY_INLINE Vector<Real> load(const Real* from) {
  return hn::LoadU(Tag<Real>(), from);
}

template <typename Real>
HWY_INLINE void store(Vector<Real> vector, Real* to) {
  hn::StoreU(vector, Tag<Real>(), to);
}

/// The first lane is the lowest bit.
template <typename Real>
HWY_INLINE std::uint64_t bits_of(Mask<Real> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Tag<Real>(), mask, bytes.data());
  return lanes<Real> > 8 ? bytes[0] + 256U * bytes[1] : bytes[0];
}

template <typename Real>
HWY_INLINE Real greatest(Vector<Real> vector) {
  return hn::GetLane(hn::MaxOfLanes(Tag<Real>(), vector));
}

/// A vector that lies across two lines of the cache takes twice as long to load or to store.
template <typename T>
struct LineAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)
  static constexpr std::align_val_t line{64};

  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), line)); }
  void deallocate(T* memory, std::size_t /*count*/) { operator delete(memory, line); }
  bool operator==(const LineAllocator&) const = default;
};

template <typename T>
using Aligned = std::vector<T, LineAllocator<T>>;

/// Room for at least this many, which it never gives back.
template <typename T, typename Allocator>
T* room_in(std::vector<T, Allocator>& items, std::size_t count) {
  if (items.size() < count) items.resize(2 * count);
  return items.data();
}

/// In single precision each coordinate is the sum of two parts, so that differences lose nothing.
template <typename Real>
struct Split {
  std::array<Real, 3> high;
  std::array<Real, 3> low;
};

template <typename Real>
struct Offsets {
  Vector<Real> x;
  Vector<Real> y;
  Vector<Real> z;
};

template <typename Real>
struct Frame {
  static constexpr bool is_single = sizeof(Real) == sizeof(float);
  static constexpr double roundoff = std::numeric_limits<Real>::epsilon() / 2;

  Frame() = default;

  /// For targets within `spread` of `centre` and points within `extent`, along each axis.
  Frame(const Metric& metric, const Selection& selection, const Spot& centre, double spread,
        double extent)
      : kind(metric.kind()),
        stretch{static_cast<Real>(metric.stretch().x), static_cast<Real>(metric.stretch().shear),
                static_cast<Real>(metric.stretch().y)} {
    const double elongation = is_sphere() ? 2 : metric.elongation();
    if constexpr (is_single) {
      origin = centre;
      if (!is_sphere()) scale = std::exp2(-std::ceil(std::log2(std::max(extent, 1e-100))));
      blur = 0x1p-45 * spread * scale * elongation;
      coarse_blur = 8 * roundoff * spread * scale * elongation;
    }
    // Of the sines and cosines, and of their angles.
    if (is_sphere()) blur += 0x1p-49;
    // The square of anything less isn't a normal number.
    blur += is_single ? 0x1p-62 : 0x1p-500;
    coarse_blur += blur;
    per_length = is_sphere() ? 0.5 / Metric::earth_radius : scale;
    relative_blur = 16 * roundoff * elongation;
    tie = selection.tie_at(0) * per_length;
    relative_tie = selection.tie_at(1e100) / 1e100;
  }

  [[nodiscard]] bool is_sphere() const { return kind == Metric::Kind::sphere; }

  /// For targets and points that all lie on one square lattice. Its squared distances are whole
  /// numbers of steps, so short ones that single precision can't tell apart are equal.
  void tie_on_lattice(double step) {
    relative_tie = 4 * relative_blur;
    longest_tie = step * scale / std::sqrt(4 * relative_tie);
  }

  [[nodiscard]] Split<Real> split(const Spot& spot) const {
    Split<Real> parts;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double offset = (spot[axis] - origin[axis]) * scale;
      parts.high[axis] = static_cast<Real>(offset);
      parts.low[axis] = static_cast<Real>(offset - parts.high[axis]);
    }
    return parts;
  }

  /// Offsets whose plain length is the metric's.
  [[nodiscard]] HWY_INLINE Offsets<Real> stretched(const Offsets<Real>& to) const {
    if (kind != Metric::Kind::stretched) return to;
    const Tag<Real> d;
    return {hn::MulAdd(to.x, hn::Set(d, stretch[0]), to.y * hn::Set(d, stretch[1])),
            to.y * hn::Set(d, stretch[2]), to.z};
  }

  [[nodiscard]] HWY_INLINE Vector<Real> squared(const Offsets<Real>& offsets) const {
    const Offsets<Real> to = stretched(offsets);
    const auto flat = hn::MulAdd(to.x, to.x, to.y * to.y);
    return is_sphere() ? hn::MulAdd(to.z, to.z, flat) : flat;
  }

  /// The squares, here, that are surely within the metric's square and surely beyond it.
  [[nodiscard]] std::array<Real, 2> either_side(double square) const {
    if (std::isinf(square)) return {infinity<Real>, infinity<Real>};
    double length = std::sqrt(square) * per_length;
    if (is_sphere()) length = length < std::numbers::pi / 2 ? std::sin(length) : 2;
    const double off = blur + relative_blur * length;
    const auto squared_of = [](double side) {
      return static_cast<Real>(std::min<double>(side * std::abs(side), highest));
    };
    return {squared_of(length - off), squared_of(length + off)};
  }

  static constexpr Real highest = std::numeric_limits<Real>::max();

  Metric::Kind kind = Metric::Kind::planar;
  std::array<Real, 3> stretch{};
  Spot origin{};
  /// A power of two that keeps squares in range.
  double scale = 1;
  /// For lengths in the model's units.
  double per_length = 1;
  /// A difference of two lengths is off by less than the blur plus the relative blur times either.
  double blur = 0;
  double relative_blur = 0;
  /// The blur without the low parts.
  double coarse_blur = 0;
  /// Selection::tie_at, in the same two parts.
  double tie = 0;
  double relative_tie = 0;
  /// Past this length, they may join lengths that don't tie.
  double longest_tie = HUGE_VAL;
};

}  // namespace idwgrid::HWY_NAMESPACE::nearby
HWY_AFTER_NAMESPACE();

#endif
