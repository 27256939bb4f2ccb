#include "methods/tree/products.hpp"

#include <algorithm>
#include <cmath>

namespace idwgrid::tree {

Matrix transposed(const Matrix& matrix, std::size_t columns) {
  Matrix turned(matrix.columns, std::max(matrix.rows, columns));
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t i = 0; i < matrix.columns; ++i) turned.at(i, row) = matrix.at(row, i);
  }
  return turned;
}

Matrix product(const Matrix& left, const Matrix& right, std::size_t inner) {
  Matrix result(left.rows, right.columns);
  add_product(left, right.values.data(), inner, right.columns, result.values.data());
  return result;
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

}  // namespace idwgrid::tree
