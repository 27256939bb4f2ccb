// Distances to weights and their sums, a row for each target. idwgrid/weights.hpp gives the rules.
#pragma once

#include <cstddef>
#include <span>

#include "opencl/reduce.hpp"
#include "task/method.hpp"

namespace idwgrid {

struct RowSummary {
  double sum;
  double scale;
};

/// Writes the weights over one row's distances, on the host. `double_precision` names the type that
/// they must fit.
RowSummary weigh_row(std::span<double> row, double power, bool double_precision,
                     double least_factor = 1);

/// The same for a matrix on a device: the host's half of kernels/weigh.cl.
class Weigher {
 public:
  /// `files` and `defines` add kernels that share the reduction.
  Weigher(const opencl::Device& device, bool double_precision, double power,
          std::vector<std::string> files = {}, opencl::Defines defines = {},
          double least_factor = 1);
  [[nodiscard]] static opencl::Recipe recipe(bool double_precision, double power,
                                             const opencl::Recipe& added);

  /// At most RowReducer::max_rows. Leaves a value for each row in sums() and scales().
  void weigh(const opencl::Buffer& matrix, std::size_t rows, std::size_t length);

  /// Its two steps. The second is the one launch of the weights kernel, and the folds after it.
  void find_nearest(const opencl::Buffer& matrix, std::size_t rows, std::size_t length);
  void write_weights(const opencl::Buffer& matrix, std::size_t rows, std::size_t length);

  [[nodiscard]] const opencl::Buffer& sums() const { return sums_; }
  [[nodiscard]] const opencl::Buffer& scales() const { return scales_; }
  [[nodiscard]] opencl::RowReducer& reducer() { return reducer_; }
  [[nodiscard]] const opencl::RowReducer& reducer() const { return reducer_; }

 private:
  /// The least that the caller will multiply a weight by, which must leave it in range.
  double least_factor_;
  opencl::Device device_;
  bool double_precision_;
  double power_;
  opencl::RowReducer reducer_;
  opencl::Buffer nearest_;
  opencl::Buffer sums_;
  opencl::Buffer scales_;
};

/// The public call's work on one processor, in batches of `memory` bytes.
template <typename Real>
void weigh_matrix(const Processor& processor, std::span<Real> matrix, double power,
                  std::span<Real> sums, std::span<Real> scales, const Engine& engine);

}  // namespace idwgrid
