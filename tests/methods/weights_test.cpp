#include "idwgrid/weights.hpp"

#include <cmath>
#include <limits>

#include "catch.hpp"
#include "sums/weigher.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <typename Real>
std::vector<double> row_of(const Weights<Real>& result, Eigen::Index row) {
  const Real* first = &result.weights(row, 0);
  return {first, first + result.weights.cols()};
}

auto is_close(const std::vector<double>& values) {
  return Catch::Matchers::Approx(values).epsilon(1e-6);
}

TEMPLATE_TEST_CASE("weights follow the documented rules", "[oclgrind]", float, double) {
  const Engine engine = {.device = GENERATE(as<std::string>{}, "host", first_device_name())};
  CAPTURE(engine.device);
  const auto far = static_cast<TestType>(infinity);
  Eigen::Matrix<TestType, 4, 3> distances;
  distances << 1, 2, 4, 0, 5, 0, 2, far, 2, far, far, far;

  const auto result = inverse_distance_weights(distances, 2, engine);
  CHECK_THAT(row_of(result, 0), is_close({1, 0.25, 0.0625}));
  CHECK(row_of(result, 1) == std::vector<double>{1, 0, 1});
  CHECK_THAT(row_of(result, 2), is_close({0.25, 0, 0.25}));
  CHECK(row_of(result, 3) == std::vector<double>{0, 0, 0});
  CHECK_THAT(std::vector<double>(result.sums.begin(), result.sums.end()),
             is_close({1.3125, 2, 0.5, 0}));
  CHECK(std::vector<double>(result.scales.begin(), result.scales.end()) ==
        std::vector<double>{1, 0, 1, 1});

  const auto flat = inverse_distance_weights(distances, 0, engine);
  CHECK(std::vector<double>(flat.sums.begin(), flat.sums.end()) == std::vector<double>{3, 3, 2, 0});
}

TEST_CASE("a row whose weights would leave the range is scaled by its nearest distance") {
  const Engine engine = {.device = GENERATE(as<std::string>{}, "host", first_device_name())};
  Eigen::Matrix2d distances;
  distances << 2000, 1000, 1e-5, 1e-5;
  const auto result = inverse_distance_weights(distances, 120, engine);
  CHECK(result.scales(0) == 1000);
  CHECK_THAT(row_of(result, 0), is_close({0x1p-120, 1}));
  CHECK(result.scales(1) == 1e-5);
  CHECK(result.sums(1) == 2);
}

TEST_CASE("bad distances are refused, and none at all are not") {
  CHECK_THROWS_AS(inverse_distance_weights(Eigen::Vector2d(1, -1)), InputError);
  CHECK_THROWS_AS(inverse_distance_weights(Eigen::Vector2d(1, std::nan(""))), InputError);
  CHECK_THROWS_AS(inverse_distance_weights(Eigen::Vector2d(1, 1), -1), UsageError);
  CHECK(inverse_distance_weights(Eigen::MatrixXd(3, 0)).sums == Eigen::Vector3d::Zero());
}

TEST_CASE("every weight and sum is right for any row length, group size and batch") {
  opencl::Traits traits = first_device().traits();
  traits.group_size = GENERATE(3U, 64U, 256U);
  const std::size_t group = traits.group_size;
  const std::size_t share = group * opencl::RowReducer::item_elements;
  for (const std::size_t length : std::initializer_list<std::size_t>{
           1, 2, 3, group - 1, group, group + 1, share - 1, share + 1, 101, 7919, 1000003}) {
    CAPTURE(group, length);
    constexpr std::size_t rows = 3;
    Random random(length);
    std::vector<double> distances(rows * length);
    for (double& distance : distances) distance = random.between(1, 2);
    std::vector<double> weights = distances;
    std::vector<double> sums(rows);
    std::vector<double> scales(rows);
    // Room for two of the longest rows.
    weigh_matrix<double>(first_device().imitating(traits), weights, 2.3, sums, scales,
                         {.memory = 32U << 20U});
    for (std::size_t row = 0; row < rows; ++row) {
      long double sum = 0;
      double worst = 0;
      for (std::size_t i = row * length; i < (row + 1) * length; ++i) {
        const double exact = std::pow(distances[i], -2.3);
        sum += exact;
        worst = std::max(worst, std::abs(weights[i] / exact - 1));
      }
      CHECK(worst < 2e-15);
      CHECK_THAT(sums[row], Catch::Matchers::WithinRel(static_cast<double>(sum), 1e-14));
    }
  }
}

}  // namespace
}  // namespace idwgrid::test
