// Reductions over the rows of a matrix on a device: the host's half of kernels/reduce.cl.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opencl/device.hpp"

namespace idwgrid::opencl {

enum class Reduction : std::int32_t { sum, minimum };

/// Launches over rows by groups, and folds the groups' partial results into one for each row.
class RowReducer {
 public:
  /// Enough for a GPU's reads to overlap.
  static constexpr unsigned item_elements = 8;
  /// NVIDIA's limit on a range's second dimension.
  static constexpr std::size_t max_rows = 65535;

  /// Builds `files` after reduce.cl, for kernels that call its store_partial.
  RowReducer(Device device, bool double_precision, std::vector<std::string> files = {},
             Defines defines = {});
  [[nodiscard]] static Recipe recipe(bool double_precision, Recipe added);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] Range range(std::size_t rows, std::size_t length) const;

  /// The buffer that a kernel launched over range(rows, length) stores its partial results in.
  [[nodiscard]] const Buffer& partials(std::size_t rows, std::size_t length);

  /// Reduces what that kernel stored, by as many launches as it takes, into `results`.
  void fold(Reduction operation, std::size_t rows, std::size_t length, Buffer& results);

  /// The whole reduction of a matrix that lies row after row.
  void reduce(Reduction operation, const Buffer& matrix, std::size_t rows, std::size_t length,
              Buffer& results);

 private:
  [[nodiscard]] std::size_t groups(std::size_t length) const;

  Device device_;
  std::size_t element_bytes_;
  Program program_;
  Buffer partials_;
};

}  // namespace idwgrid::opencl
