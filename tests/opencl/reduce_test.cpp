#include "opencl/reduce.hpp"

#include <algorithm>
#include <numeric>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

opencl::Device with_groups_of(unsigned size) {
  opencl::Traits traits = first_device().traits();
  traits.group_size = size;
  return first_device().imitating(traits);
}

/// Small whole numbers sum exactly in any order, so one lost or doubled element shows.
void check_reductions(const opencl::Device& device, std::size_t length) {
  CAPTURE(device.traits().group_size, length);
  constexpr std::size_t rows = 3;
  Random random(length);
  std::vector<float> matrix(rows * length);
  for (float& element : matrix) element = static_cast<float>(5 + random.below(5));
  matrix[0] = 1;
  matrix[length + length / 2] = 2;
  matrix.back() = 3;
  opencl::Buffer buffer;
  opencl::Buffer results;
  device.upload(buffer, matrix);
  opencl::RowReducer reducer(device, false);

  reducer.reduce(opencl::Reduction::minimum, buffer, rows, length, results);
  CHECK(device.download<float>(results, rows) == std::vector<float>{1, 2, 3});
  reducer.reduce(opencl::Reduction::sum, buffer, rows, length, results);
  const auto sums = device.download<float>(results, rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const float* first = &matrix[row * length];
    CHECK(sums[row] == std::accumulate(first, first + length, 0.0));
  }
}

TEST_CASE("rows of any length reduce at any group size") {
  const unsigned group = GENERATE(1U, 2U, 7U, 48U, 64U, 256U);
  const std::size_t share = std::size_t{group} * opencl::RowReducer::item_elements;
  for (const std::size_t length : std::initializer_list<std::size_t>{
           1, 2, 3, group - 1, group, group + 1, share - 1, share, share + 1, 97, 10007, 1000003}) {
    if (length > 0) check_reductions(with_groups_of(group), length);
  }
}

TEST_CASE("a reduction of several launches is right", "[oclgrind]") {
  check_reductions(with_groups_of(7), 3200);
}

}  // namespace
}  // namespace idwgrid::test
