#define HWY_TARGET_INCLUDE "sums/tree/products_simd.cpp"
#include "task/simd_targets.hpp"
// Then, once for each kind:
#include <hwy/foreach_target.h>

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "base/compiler.hpp"
#include "sums/tree/products.hpp"
#include "task/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace idwgrid::HWY_NAMESPACE {
namespace {

/// Row after row, `pitch` apart.
template <typename Number>
struct Rows {
  Number* first;
  std::size_t pitch;

  Number& operator()(std::size_t row, std::size_t column) const {
    return first[row * pitch + column];
  }
};

using Quad = hn::CappedTag<double, 4>;
constexpr std::size_t quad = hn::MaxLanes(Quad());

template <std::size_t Vectors, bool adds, class D = Quad>
HWY_INLINE void multiply_block(Rows<const double> left, Rows<const double> right, std::size_t inner,
                               Rows<double> sums) {
  const D d;
  constexpr std::size_t step = hn::MaxLanes(D());
  std::array<hn::Vec<D>, 4 * Vectors> block;
  IDWGRID_UNROLL(12)
  for (std::size_t i = 0; i < 4 * Vectors; ++i) block[i] = hn::Zero(d);
  for (std::size_t k = 0; k < inner; ++k) {
    IDWGRID_UNROLL(12)
    for (std::size_t i = 0; i < 4 * Vectors; ++i) {
      block[i] = hn::MulAdd(hn::Set(d, left(i / Vectors, k)),
                            hn::LoadU(d, &right(k, i % Vectors * step)), block[i]);
    }
  }
  IDWGRID_UNROLL(12)
  for (std::size_t i = 0; i < 4 * Vectors; ++i) {
    double* sum = &sums(i / Vectors, i % Vectors * step);
    hn::StoreU(adds ? hn::Add(hn::LoadU(d, sum), block[i]) : block[i], d, sum);
  }
}

template <bool adds>
HWY_NOINLINE void multiply(Rows<const double> left, Rows<const double> right, std::size_t rows,
                           std::size_t inner, std::size_t columns, Rows<double> sums) {
  for (std::size_t column = 0; column < columns;) {
    const std::size_t rest = (columns - column) / quad;
    const bool is_wide = lanes<double> == 2 * quad && rest >= 4;
    const std::size_t vectors = is_wide ? 4 : rest == 3 ? 3 : std::min<std::size_t>(rest, 2);
    for (std::size_t row = 0; row < rows; row += 4) {
      const Rows<const double> a = {&left(row, 0), left.pitch};
      const Rows<const double> b = {&right(0, column), right.pitch};
      const Rows<double> c = {&sums(row, column), sums.pitch};
      if (vectors == 1) multiply_block<1, adds>(a, b, inner, c);
      if (vectors == 2) multiply_block<2, adds>(a, b, inner, c);
      if (vectors == 3) multiply_block<3, adds>(a, b, inner, c);
      if (is_wide) multiply_block<2, adds, Tag<double>>(a, b, inner, c);
    }
    column += vectors * quad;
  }
}

/// Points go by in blocks, whose polynomials are then multiplied out.
template <typename Real>
void moments_in(const HostPoints<Real>& points, Run run, const tree::NodeBox& box,
                std::size_t order, double* squares) {
  constexpr std::size_t block_size = 32;
  const Quad d;
  const std::size_t padded = round_up(order, 4);
  const std::size_t channels = points.task->channels();
  const Position scale = {1 / box.half.x, 1 / box.half.y};
  using Table = std::array<std::array<double, block_size>, tree::Chebyshev::max_nodes>;
  alignas(64) Table across;
  alignas(64) Table down;
  alignas(64) Table weighted;
  alignas(64) std::array<std::array<double, tree::Chebyshev::max_nodes>, block_size> turned;
  for (std::size_t first = run.first; first < run.last; first += block_size) {
    const std::size_t count = std::min(block_size, run.last - first);
    const std::size_t filled = round_up(count, quad);
    for (std::size_t i = 0; i < filled; ++i) {
      const PackedPosition<Real>& at = points.positions[first + std::min(i, count - 1)];
      across[0][i] = down[0][i] = 1;
      across[1][i] = ((at[0] - box.centre.x) + at[1]) * scale.x;
      down[1][i] = ((at[2] - box.centre.y) + at[3]) * scale.y;
    }
    for (std::size_t k = 2; k < padded; ++k) {
      for (std::size_t i = 0; i < filled; i += quad) {
        for (Table* table : {&across, &down}) {
          const auto u = hn::Load(d, &(*table)[1][i]);
          hn::Store(hn::MulSub(hn::Add(u, u), hn::Load(d, &(*table)[k - 1][i]),
                               hn::Load(d, &(*table)[k - 2][i])),
                    d, &(*table)[k][i]);
        }
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < padded; k += 4) {
        IDWGRID_UNROLL(4)
        for (std::size_t j = 0; j < 4; ++j) turned[i][k + j] = across[k + j][i];
      }
    }
    for (std::size_t c = 0; c < channels; ++c) {
      for (std::size_t i = 0; i < filled; ++i) {
        weighted[0][i] = points.channels[(first + std::min(i, count - 1)) * channels + c];
      }
      for (std::size_t i = 0; i < filled; i += quad) {
        const auto amount = hn::Load(d, &weighted[0][i]);
        for (std::size_t k = 1; k < padded; ++k) {
          hn::Store(hn::Mul(amount, hn::Load(d, &down[k][i])), d, &weighted[k][i]);
        }
      }
      multiply<true>({weighted[0].data(), block_size},
                     {turned[0].data(), tree::Chebyshev::max_nodes}, padded, count, padded,
                     {squares + c * padded * padded, padded});
    }
  }
}

/// Adds the terms' products to `totals`, for as many columns from `first` on as fill the vectors.
template <std::size_t Vectors, typename Real>
void add_sparse_block(std::span<const tree::SparseTerm> terms, std::size_t first, std::size_t pitch,
                      std::size_t rows, Real* totals) {
  const Tag<Real> d;
  const Tag<double> wide;
  constexpr std::size_t width = Vectors * lanes<Real>;
  // Side by side and aligned, they stay in the first cache.
  alignas(64) std::array<Real, tree::Chebyshev::max_nodes * tree::Chebyshev::max_nodes * width>
      packed;
  for (const auto& [lines, matrices] : terms) {
    std::size_t inputs = 0;
    for (const tree::SparseMatrix* matrix : matrices)
      inputs = std::max(inputs, matrix != nullptr ? matrix->inputs : 0);
    auto seen = hn::Zero(wide);
    for (std::size_t row = 0; row < inputs; ++row) {
      for (std::size_t k = 0; k < width; k += lanes<double>) {
        const auto value = hn::LoadU(wide, lines + row * pitch + first + k);
        seen = hn::Or(seen, value);
        if constexpr (std::is_same_v<Real, double>) {
          hn::Store(value, d, &packed[row * width + k]);
        } else {
          const hn::Rebind<float, Tag<double>> narrow;
          hn::Store(hn::DemoteTo(narrow, value), narrow, &packed[row * width + k]);
        }
      }
    }
    if (hn::AllTrue(wide, hn::Eq(seen, hn::Zero(wide)))) continue;
    for (std::size_t which = 0; which < matrices.size(); ++which) {
      if (matrices[which] == nullptr) continue;
      const auto& [columns_in_all, ends, columns, doubles, singles] = *matrices[which];
      const std::uint16_t* const column_of = columns.data();
      const Real* const values = std::get<const Real*>(std::pair(doubles.data(), singles.data()));
      Real* total = totals + which * rows * width;
      std::size_t entry = 0;
      for (const std::size_t end : ends) {
        std::array<Vector<Real>, Vectors> line;
        IDWGRID_UNROLL(8)
        for (std::size_t k = 0; k < Vectors; ++k) line[k] = hn::Zero(d);
        for (; entry < end; ++entry) {
          const auto value = hn::Set(d, values[entry]);
          const Real* const from = &packed[column_of[entry] * width];
          IDWGRID_UNROLL(8)
          for (std::size_t k = 0; k < Vectors; ++k)
            line[k] = hn::MulAdd(value, hn::Load(d, from + k * lanes<Real>), line[k]);
        }
        IDWGRID_UNROLL(8)
        for (std::size_t k = 0; k < Vectors; ++k, total += lanes<Real>)
          hn::Store(hn::Add(hn::Load(d, total), line[k]), d, total);
      }
    }
  }
}

template <typename Real>
void sparse_sums_in(std::span<const tree::SparseTerm> terms, double factor, GridSize size,
                    std::size_t pitch, std::span<double* const> sums) {
  constexpr std::size_t most = std::min<std::size_t>(8, 64 / lanes<Real>);
  const auto totals = hwy::AllocateAligned<Real>(sums.size() * size.rows * most * lanes<Real>);
  if (!totals) throw std::bad_alloc();
  for (std::size_t first = 0, width = 0; first < size.columns; first += width) {
    const bool is_wide = first + most * lanes<Real> <= round_up(size.columns, tree::sparse_step);
    width = (is_wide ? most : 1) * lanes<Real>;
    std::fill_n(totals.get(), sums.size() * size.rows * width, 0);
    (is_wide ? add_sparse_block<most, Real> : add_sparse_block<1, Real>)(terms, first, pitch,
                                                                         size.rows, totals.get());
    const Real* total = totals.get();
    for (double* const sum : sums) {
      for (std::size_t row = 0; row < size.rows; ++row, total += width) {
        for (std::size_t k = 0; k < width; ++k) sum[row * pitch + first + k] = factor * total[k];
      }
    }
  }
}

}  // namespace

void dense_product(const tree::Matrix& left, const double* right, std::size_t inner,
                   std::size_t columns, double* sums) {
  multiply<true>({left.values.data(), left.columns}, {right, columns}, left.rows, inner, columns,
                 {sums, columns});
}

void between(const tree::Matrix& left, const double* squares, const tree::Matrix& right,
             std::size_t order, std::size_t channels, double* sums) {
  constexpr std::size_t most = 32;
  const std::size_t padded = round_up(order, 4);
  alignas(64) std::array<double, tree::Chebyshev::max_nodes * most> half_way;
  for (std::size_t c = 0; c < channels; ++c) {
    for (std::size_t first = 0; first < right.columns; first += most) {
      const std::size_t columns = std::min(most, right.columns - first);
      multiply<false>({squares + c * padded * padded, padded},
                      {&right.values[first], right.columns}, padded, order, columns,
                      {half_way.data(), most});
      multiply<true>({left.values.data(), left.columns}, {half_way.data(), most}, left.rows, order,
                     columns, {sums + c * left.rows * right.columns + first, right.columns});
    }
  }
}

void moments(const HostSums& points, Run run, const tree::NodeBox& box, std::size_t order,
             double* squares) {
  if (const auto* single = std::get_if<HostPoints<float>>(&points.packed())) {
    moments_in(*single, run, box, order, squares);
  } else {
    moments_in(std::get<HostPoints<double>>(points.packed()), run, box, order, squares);
  }
}

void sparse_sums(std::span<const tree::SparseTerm> terms, double factor, GridSize size,
                 std::size_t pitch, std::span<double* const> sums) {
  const bool is_single = !terms[0].matrices[0]->singles.empty();
  (is_single ? sparse_sums_in<float> : sparse_sums_in<double>)(terms, factor, size, pitch, sums);
}

}  // namespace idwgrid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace idwgrid {

HWY_EXPORT(dense_product);
HWY_EXPORT(between);
HWY_EXPORT(moments);
HWY_EXPORT(sparse_sums);

void tree::add_product(const Matrix& left, const double* right, std::size_t inner,
                       std::size_t columns, double* sums) {
  HWY_DYNAMIC_DISPATCH(dense_product)(left, right, inner, columns, sums);
}

void tree::add_between(const Matrix& left, const double* squares, const Matrix& right,
                       std::size_t order, std::size_t channels, double* sums) {
  HWY_DYNAMIC_DISPATCH(between)(left, squares, right, order, channels, sums);
}

void tree::add_moments(const HostSums& points, Run run, const NodeBox& box, std::size_t order,
                       double* squares) {
  HWY_DYNAMIC_DISPATCH(moments)(points, run, box, order, squares);
}

void tree::set_sparse_sums(std::span<const SparseTerm> terms, double factor, GridSize size,
                           std::size_t pitch, std::span<double* const> sums) {
  HWY_DYNAMIC_DISPATCH(sparse_sums)(terms, factor, size, pitch, sums);
}

}  // namespace idwgrid
#endif
