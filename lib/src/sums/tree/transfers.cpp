// The weight between two boxes is sampled at the Chebyshev roots of all four coordinates, which
// gives its series. The eigenvectors of the nearest boxes' series make a basis in which most terms
// are tiny. Each series is then thinned for as long as the weights keep their error. Only boxes to
// the right and below are worked out, since mirroring a box just changes signs.
#include "sums/tree/transfers.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"

namespace idwgrid::tree {
namespace {

/// The product of the first `inner` columns of `left` and as many rows of `right`.
Matrix product(const Matrix& left, const Matrix& right, std::size_t inner) {
  Matrix result(left.rows, right.columns);
  add_product(left, right.values.data(), inner, right.columns, result.values.data());
  return result;
}

/// Two boxes of a level that don't touch. The points' lies to the right and down.
struct BoxPair {
  std::size_t level;
  int right;
  int down;
  /// Rows are the targets' polynomials, and columns the points'.
  Matrix series;
  /// The rows and columns of the series that aren't all 0, once it is thinned.
  std::size_t rank = 0;
};

/// The roots of the polynomial of this degree, or its peaks.
std::vector<double> roots_of(std::size_t degree, bool peaks = false) {
  std::vector<double> places(degree + (peaks ? 1 : 0));
  for (std::size_t i = 0; i < places.size(); ++i) {
    places[i] = std::cos(std::numbers::pi * (static_cast<double>(i) + (peaks ? 0 : 0.5)) /
                         static_cast<double>(degree));
  }
  return places;
}

/// Each product of a polynomial in y and one in x (across), at each crossing of the places (down).
Matrix polynomials_at_crossings(std::span<const double> places, std::size_t order) {
  const Matrix along = polynomials_at(places, order);
  Matrix values(places.size() * places.size(), order * order);
  for (std::size_t at = 0; at < places.size() * places.size(); ++at) {
    for (std::size_t k = 0; k < order * order; ++k) {
      values.at(at, k) =
          along.at(at / places.size(), k / order) * along.at(at % places.size(), k % order);
    }
  }
  return values;
}

/// The weights between the crossings of the places in the targets' box (down) and in the points'
/// (across).
Matrix weights_between(const TransferTerms& terms, const BoxPair& pair,
                       std::span<const double> places) {
  const std::size_t n = places.size();
  const double smoothing = std::ldexp(terms.smoothing, -static_cast<int>(pair.level));
  // What the squared distance owes to each pair of places in x, and in y. See mercator.hpp.
  const double half_angle = std::ldexp(terms.radians / 2, static_cast<int>(pair.level));
  std::vector<Position> squares(n * n);
  for (std::size_t i = 0; i < n * n; ++i) {
    const double apart = places[i % n] - places[i / n];
    Position offset = {2 * pair.right + apart, terms.half_height * (2 * pair.down + apart)};
    if (half_angle > 0) {
      offset = {std::sin(half_angle * offset.x) / half_angle,
                std::sinh(half_angle * offset.y) / half_angle};
    }
    squares[i] = {offset.x * offset.x, offset.y * offset.y + smoothing * smoothing};
  }
  Matrix weights(n * n, n * n);
  for (std::size_t target = 0; target < n * n; ++target) {
    const Position* across = &squares[target % n * n];
    for (std::size_t y = 0; y < n; ++y) {
      const double down = squares[target / n * n + y].y;
      for (std::size_t x = 0; x < n; ++x) weights.at(target, y * n + x) = across[x].x + down;
    }
    inverse_powers({&weights.at(target, 0), n * n}, terms.power / 2);
  }
  return weights;
}

/// Turns values at the crossings of the roots into the coefficients of the series through them.
Matrix series_from_values(std::size_t order) {
  Matrix series = transposed(polynomials_at_crossings(roots_of(order), order));
  for (std::size_t k = 0; k < order * order; ++k) {
    const double scale =
        (k / order > 0 ? 2 : 1) * (k % order > 0 ? 2 : 1) / static_cast<double>(order * order);
    for (std::size_t at = 0; at < order * order; ++at) series.at(k, at) *= scale;
  }
  return series;
}

/// Whether the polynomial is odd in x, and in y, as two bits.
unsigned parity_of(std::size_t polynomial, std::size_t order) {
  return polynomial / order % 2 * 2 + polynomial % order % 2;
}

struct Basis {
  /// One in each row, the most telling first.
  Matrix vectors;
  std::vector<unsigned> parities;
};

/// The eigenvectors of a symmetric matrix, by Jacobi's rotations, which keep the digits of small
/// ones. Mirroring a box only changes signs in a basis that never mixes parities, so the entries
/// between those are passed over.
Basis eigenvectors(Matrix gram, std::size_t order) {
  const std::size_t size = order * order;
  Matrix vectors(size, size);
  for (std::size_t i = 0; i < size; ++i) vectors.at(i, i) = 1;
  for (unsigned parity = 0; parity < 4; ++parity) {
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < size; ++i) {
      if (parity_of(i, order) == parity) own.push_back(i);
    }
    // Any rotations leave a true basis, so a rough one will do.
    for (std::size_t step = 0; step < 4 * own.size() * own.size(); ++step) {
      const std::size_t p = own[step / own.size() % own.size()];
      const std::size_t q = own[step % own.size()];
      if (p >= q || std::pow(gram.at(p, q), 2) <= 1e-3 * gram.at(p, p) * gram.at(q, q)) continue;
      const double angle = std::atan2(2 * gram.at(p, q), gram.at(p, p) - gram.at(q, q)) / 2;
      const auto rotate = [c = std::cos(angle), s = std::sin(angle)](double& a, double& b) {
        b = c * b - s * std::exchange(a, c * a + s * b);
      };
      for (const std::size_t k : own) rotate(gram.at(p, k), gram.at(q, k));
      for (const std::size_t k : own) rotate(gram.at(k, p), gram.at(k, q));
      for (const std::size_t k : own) rotate(vectors.at(p, k), vectors.at(q, k));
    }
  }
  std::vector<std::size_t> ranking(size);
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, {}, [&](std::size_t i) { return -gram.at(i, i); });
  Basis basis = {Matrix(size, size)};
  for (const std::size_t i : ranking) {
    std::copy_n(&vectors.at(i, 0), size, &basis.vectors.at(basis.parities.size(), 0));
    basis.parities.push_back(parity_of(i, order));
  }
  return basis;
}

/// Zeroes the series' smallest terms, as far as the weights keep their error where that peaks.
/// `at_peaks` holds the basis there. False where even the whole series errs too much.
bool thin(const TransferTerms& terms, const Matrix& at_peaks, BoxPair& pair) {
  const std::vector<double> peaks = roots_of(terms.order, true);
  const std::size_t count = peaks.size() * peaks.size();
  const std::size_t size = terms.order * terms.order;
  const Matrix exact = weights_between(terms, pair, peaks);
  const Matrix turned = transposed(at_peaks);
  const double least_weight = exact.at(count - 1, 0);
  // The rest of the error is for what lies between the peaks.
  const double allowed = 0.8 * terms.error;
  for (int halvings = 1; halvings < 12; ++halvings) {
    const double least = std::ldexp(allowed * least_weight, -halvings);
    pair.rank = 0;
    Matrix kept(size, size);
    for (std::size_t row = 0; row < size; ++row) {
      for (std::size_t column = 0; column < size; ++column) {
        if (std::abs(pair.series.at(row, column)) <= least) continue;
        kept.at(row, column) = pair.series.at(row, column);
        pair.rank = std::max({pair.rank, row + 1, column + 1});
      }
    }
    const Matrix found = product(at_peaks, product(kept, turned, pair.rank), pair.rank);
    bool is_close = true;
    for (std::size_t i = 0; is_close && i < found.values.size(); ++i) {
      is_close = std::abs(found.values[i] - exact.values[i]) <= allowed * exact.values[i];
    }
    if (!is_close) continue;
    pair.series = std::move(kept);
    return true;
  }
  return false;
}

template <typename ValueAt>
SparseMatrix sparse_of(const TransferTerms& terms, std::size_t rows, std::size_t columns,
                       const ValueAt& value_at) {
  SparseMatrix matrix = {.inputs = columns};
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const double value = value_at(row, column);
      if (value == 0) continue;
      matrix.columns.push_back(static_cast<std::uint16_t>(column));
      matrix.values.push_back(value);
    }
    matrix.ends.push_back(static_cast<std::uint32_t>(matrix.values.size()));
  }
  if (!terms.double_precision) matrix.singles.assign(matrix.values.begin(), matrix.values.end());
  return matrix;
}

}  // namespace

Matrix transposed(const Matrix& matrix, std::size_t columns) {
  Matrix turned(matrix.columns, std::max(matrix.rows, columns));
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t i = 0; i < matrix.columns; ++i) turned.at(i, row) = matrix.at(row, i);
  }
  return turned;
}

Matrix polynomials_at(std::span<const double> places, std::size_t order) {
  Matrix values(places.size(), order);
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t k = 0; k < order; ++k) {
      values.at(i, k) = std::cos(static_cast<double>(k) * std::acos(places[i]));
    }
  }
  return values;
}

std::optional<Transfers> Transfers::find(const TransferTerms& terms, unsigned threads) {
  const std::size_t size = terms.order * terms.order;
  const std::size_t levels = terms.has_one_set() ? 1 : terms.levels;
  std::vector<BoxPair> pairs;
  for (std::size_t level = 0; level < levels; ++level) {
    for (int box = 0; box < 16; ++box) {
      if (box % 4 > 1 || box / 4 > 1) pairs.push_back({level, box % 4, box / 4});
    }
  }
  const auto for_each_pair = [&](const auto& work) {
    parallel_for(pairs.size(), 1, threads, [&](std::size_t i, std::size_t) { work(pairs[i]); });
  };
  for_each_pair(
      [&](BoxPair& pair) { pair.series = weights_between(terms, pair, roots_of(terms.order)); });

  // The nearest boxes, of the first level and the last, ask the most of the basis.
  const Matrix to_series = series_from_values(terms.order);
  Matrix gram(size, size);
  for (const BoxPair& pair : pairs) {
    if (std::max(pair.right, pair.down) > 2 || (pair.level > 0 && pair.level + 1 < levels))
      continue;
    Matrix series = product(to_series, pair.series, size);
    for (double& value : series.values) value /= pair.series.at(size - 1, 0);
    add_product(series, transposed(series).values.data(), size, gram.columns, gram.values.data());
  }
  const Basis basis = eigenvectors(std::move(gram), terms.order);
  const Matrix to_basis = product(basis.vectors, to_series, size);
  const Matrix to_basis_turned = transposed(to_basis);
  const Matrix at_peaks =
      product(polynomials_at_crossings(roots_of(terms.order, true), terms.order),
              transposed(basis.vectors), size);
  for_each_pair([&](BoxPair& pair) {
    pair.series = product(to_basis, product(pair.series, to_basis_turned, size), size);
    if (!thin(terms, at_peaks, pair)) pair.rank = 0;
  });
  if (std::ranges::min_element(pairs, {}, &BoxPair::rank)->rank == 0) return std::nullopt;

  const std::size_t rank = std::ranges::max_element(pairs, {}, &BoxPair::rank)->rank;
  Transfers transfers;
  transfers.terms_ = terms;
  transfers.into_basis_ = sparse_of(terms, rank, size, [&](std::size_t row, std::size_t column) {
    return basis.vectors.at(row, column);
  });
  transfers.out_of_basis_ = sparse_of(terms, size, rank, [&](std::size_t row, std::size_t column) {
    return basis.vectors.at(column, row);
  });
  transfers.matrices_.resize(levels);
  for (const BoxPair& pair : pairs) {
    for (unsigned mirror = 0; mirror < 4; ++mirror) {
      const int right = mirror % 2 == 1 ? -pair.right : pair.right;
      const int down = mirror / 2 == 1 ? -pair.down : pair.down;
      transfers.matrices_[pair.level][(down + 3) * 7 + right + 3] =
          sparse_of(terms, pair.rank, pair.rank, [&](std::size_t row, std::size_t column) {
            const int flips =
                std::popcount((basis.parities[row] ^ basis.parities[column]) & mirror);
            return (flips % 2 == 1 ? -1 : 1) * pair.series.at(row, column);
          });
    }
  }
  return transfers;
}

}  // namespace idwgrid::tree
