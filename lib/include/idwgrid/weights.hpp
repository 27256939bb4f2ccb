// Weights from any distances: travel costs, say, or one geometry that serves many value columns.
//
//   Eigen::MatrixXd cost(targets, points);
//   const auto result = idwgrid::inverse_distance_weights(cost, 2);
//   const Eigen::VectorXd values = (result.weights * z).cwiseQuotient(result.sums);
//
// A row is a target and a column a point. Each weight is (scale / distance)^power.
//
// - A row's scale is 1, unless 1 / distance^power would come near the ends of the type's range at
//   its nearest point. Then the scale is that point's distance, and its weight is 1.
// - A row with a distance of 0 (or a subnormal one) has scale 0: each such point weighs 1 and the
//   others 0, which gives their mean. At power 0 the scale stays 1 and every finite distance
//   weighs 1.
// - An infinite distance weighs 0 at any power. A row with no finite distance sums to 0.
// - A negative or NaN distance is an InputError.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <span>

#include "idwgrid/engine.hpp"
#include "idwgrid/errors.hpp"

namespace idwgrid {

template <typename Real>
struct Weights {
  Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> weights;
  /// Of each row.
  Eigen::Matrix<Real, Eigen::Dynamic, 1> sums;
  Eigen::Matrix<Real, Eigen::Dynamic, 1> scales;
};

namespace detail {

// No Eigen type crosses into the library, whose Eigen may be another or align its memory otherwise.
template <typename Real>
void weigh_in_place(std::span<Real> distances, std::span<Real> sums, std::span<Real> scales,
                    double power, const Engine& engine);

}  // namespace detail

/// Computes in the matrix's own type, float or double. Of the engine, the device, the threads and
/// the memory count.
template <typename Matrix>
[[nodiscard]] Weights<typename Matrix::Scalar> inverse_distance_weights(
    const Eigen::MatrixBase<Matrix>& distances, double power = 2, const Engine& engine = {}) {
  Weights<typename Matrix::Scalar> result;
  result.weights = distances;
  result.sums.setZero(distances.rows());
  result.scales.setOnes(distances.rows());
  const auto span_of = [](auto& matrix) {
    return std::span(matrix.data(), static_cast<std::size_t>(matrix.size()));
  };
  detail::weigh_in_place(span_of(result.weights), span_of(result.sums), span_of(result.scales),
                         power, engine);
  return result;
}

}  // namespace idwgrid
