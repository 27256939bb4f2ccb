// Weights from your own distances, applied to several columns of values.
#include <cstdio>
#include <idwgrid/weights.hpp>
#include <limits>

int main() {
  // Minutes of travel from each of two villages to each of three markets.
  constexpr double no_road = std::numeric_limits<double>::infinity();
  const Eigen::MatrixXd minutes{{10, 20, 20}, {no_road, 30, 10}};
  // The prices of rice and of beans at each market.
  const Eigen::MatrixXd prices{{3, 6}, {6, 2}, {9, 4}};

  const auto result = idwgrid::inverse_distance_weights(minutes, 2);
  for (Eigen::Index village = 0; village < minutes.rows(); ++village) {
    const auto price = [&](Eigen::Index good) {
      return result.weights.row(village).dot(prices.col(good)) / result.sums(village);
    };
    std::printf("rice %.2f, beans %.2f\n", price(0), price(1));
  }
}
