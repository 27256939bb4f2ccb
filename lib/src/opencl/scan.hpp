// Prefix sums of 32-bit unsigned integers on a device: the host's half of kernels/scan.cl.
#pragma once

#include <cstddef>
#include <vector>

#include "opencl/device.hpp"

namespace idwgrid::opencl {

/// Each call queues its work and returns. Sums wrap at 2^32, and a buffer holds fewer values than
/// that. One thread uses a scanner at a time.
class Scanner {
 public:
  /// A work-group's share of a row is this many values for each work-item.
  static constexpr unsigned item_elements = 15;
  /// A work-item's share of a column.
  static constexpr unsigned strip_rows = 64;

  explicit Scanner(Device device);
  [[nodiscard]] static Recipe recipe();

  /// Replaces the first `count` values with their exclusive prefix sums.
  void exclusive(const Buffer& values, std::size_t count);

  /// Inclusive prefix sums along each row, or down each column, in place, of a matrix that lies row
  /// after row.
  void rows(const Buffer& matrix, std::size_t columns, std::size_t rows);
  void columns(const Buffer& matrix, std::size_t columns, std::size_t rows);

 private:
  void scan_rows(const Buffer& matrix, std::size_t columns, std::size_t rows, bool inclusive,
                 std::size_t level);
  void scan_columns(const Buffer& matrix, std::size_t columns, std::size_t rows, std::size_t level);
  [[nodiscard]] Buffer totals_at(std::size_t level, std::size_t count);

  Device device_;
  Program program_;
  /// The totals of a matrix's parts, then the totals of their parts, and so on.
  std::vector<Buffer> totals_;
};

}  // namespace idwgrid::opencl
