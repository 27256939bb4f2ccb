#include "opencl/scan.hpp"

#include <algorithm>
#include <numeric>

#include "catch.hpp"
#include "support/scenes.hpp"
#include "support/ways.hpp"

namespace idwgrid::test {
namespace {

/// Compares one scanner, used again and again, with the standard library.
class ScanChecker {
 public:
  explicit ScanChecker(unsigned group) : device_(grouped_by(group)), scanner_(device_) {}

  void exclusive(std::size_t count) {
    INFO("exclusive, " << count);
    fill(count);
    std::exclusive_scan(values_.data(), &values_[count], values_.data(), 0U);
    scanner_.exclusive(buffer_, count);
    compare();
  }

  void matrix(std::size_t columns, std::size_t rows) {
    along_rows(columns, rows);
    down_columns(columns, rows);
  }

 private:
  static opencl::Device grouped_by(unsigned group) {
    opencl::Traits traits = first_device().traits();
    traits.group_size = group;
    return first_device().imitating(traits);
  }

  void along_rows(std::size_t columns, std::size_t rows) {
    INFO("rows, " << columns << " x " << rows);
    fill(columns * rows);
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint32_t* first = &values_[row * columns];
      std::inclusive_scan(first, first + columns, first);
    }
    scanner_.rows(buffer_, columns, rows);
    compare();
  }

  void down_columns(std::size_t columns, std::size_t rows) {
    INFO("columns, " << columns << " x " << rows);
    fill(columns * rows);
    std::vector<std::uint32_t> line(rows);
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = 0; row < rows; ++row) line[row] = values_[row * columns + column];
      std::inclusive_scan(line.begin(), line.end(), line.begin());
      for (std::size_t row = 0; row < rows; ++row) values_[row * columns + column] = line[row];
    }
    scanner_.columns(buffer_, columns, rows);
    compare();
  }

  /// The values use all 32 bits, so the sums wrap. One more follows them, which must not change.
  void fill(std::size_t count) {
    values_.resize(count + 1);
    for (std::uint32_t& value : values_) value = static_cast<std::uint32_t>(random_.below(~0U));
    buffer_ = {};
    device_.upload(buffer_, values_);
  }

  void compare() const {
    CAPTURE(device_.traits().group_size);
    const auto found = device_.download<std::uint32_t>(buffer_, values_.size());
    const auto first_wrong = std::ranges::mismatch(found, values_).in1 - found.begin();
    CHECK(first_wrong == std::ssize(found));
  }

  opencl::Device device_;
  opencl::Scanner scanner_;
  opencl::Buffer buffer_;
  std::vector<std::uint32_t> values_;
  Random random_{1};
};

using ScanSizes = std::initializer_list<std::size_t>;

TEST_CASE("scans of any size match the standard library's at any group size") {
  const unsigned group = GENERATE(1U, 7U, 64U, 256U);
  const std::size_t share = std::size_t{group} * opencl::Scanner::item_elements;
  const std::size_t strip = opencl::Scanner::strip_rows;
  ScanChecker check(group);
  for (const std::size_t length : ScanSizes{0, 1, 2, 3, 97, group - 1, group + 1, share / 2,
                                            share - 1, share, share + 1, 2 * share, 10007}) {
    check.exclusive(length);
    for (const std::size_t rows : ScanSizes{0, 1, 2, 3, 41}) check.matrix(length, rows);
  }
  for (const std::size_t rows : ScanSizes{strip - 1, strip, strip + 1, 2 * strip, 2 * strip + 1,
                                          strip * (strip + 1), strip * (strip + 1) + 1}) {
    for (const std::size_t columns : ScanSizes{1, 2, 13}) check.matrix(columns, rows);
  }
  check.exclusive(1000003);
}

TEST_CASE("matrices of millions of values scan, however thin") {
  ScanChecker check(first_device().traits().group_size);
  check.matrix(1, 4'000'000);
  check.matrix(4'000'000, 1);
  check.matrix(2, 600'011);
  check.matrix(600'011, 2);
  check.matrix(1009, 1013);
}

TEST_CASE("scans of several launches are right", "[oclgrind]") {
  ScanChecker check(7);
  check.exclusive(250);
  check.matrix(107, 3);
  check.matrix(3, 139);
}

}  // namespace
}  // namespace idwgrid::test
