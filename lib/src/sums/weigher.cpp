#include "sums/weigher.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.hpp"
#include "task/device_task.hpp"
#include "task/host_sums.hpp"

namespace idwgrid {
namespace {

/// The nearest distances whose weights, and sums of them, are safely inside the type's range.
std::array<double, 2> safe_distances(double power, bool double_precision, double least_factor) {
  if (power == 0) return {0, std::numeric_limits<double>::infinity()};
  const double log2_range = safe_log2_range(double_precision) + std::log2(least_factor);
  const double farthest = std::exp2(std::min(log2_range, log2_range / power));
  return {1 / farthest, farthest};
}

std::vector<std::string> after_weigh(std::vector<std::string> files) {
  files.insert(files.begin(), {"power", "weigh"});
  return files;
}

opencl::Defines with_power(opencl::Defines defines, double power) {
  defines["HALVES"] = whole_halves(power);
  return defines;
}

}  // namespace

RowSummary weigh_row(std::span<double> row, double power, bool double_precision,
                     double least_factor) {
  const double zero =
      double_precision ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
  const double nearest = std::ranges::min(row);
  const double least = nearest < zero ? 0 : nearest;
  const auto [low, high] = safe_distances(power, double_precision, least_factor);
  const double scale = std::isinf(least) || (least >= low && least <= high) ? 1 : least;
  if (scale == 0) {
    for (double& distance : row) distance = distance < zero ? 1 : 0;
  } else {
    for (double& distance : row) distance /= scale;
    inverse_powers(row, power);
  }
  long double sum = 0;
  for (const double weight : row) sum += weight;
  return {static_cast<double>(sum), scale};
}

Weigher::Weigher(const opencl::Device& device, bool double_precision, double power,
                 std::vector<std::string> files, opencl::Defines defines, double least_factor)
    : least_factor_(least_factor),
      device_(device),
      double_precision_(double_precision),
      power_(power),
      reducer_(device, double_precision, after_weigh(std::move(files)),
               with_power(std::move(defines), power)) {}

opencl::Recipe Weigher::recipe(bool double_precision, double power, const opencl::Recipe& added) {
  return opencl::RowReducer::recipe(double_precision,
                                    {after_weigh(added.files), with_power(added.defines, power)});
}

void Weigher::weigh(const opencl::Buffer& matrix, std::size_t rows, std::size_t length) {
  find_nearest(matrix, rows, length);
  write_weights(matrix, rows, length);
}

void Weigher::find_nearest(const opencl::Buffer& matrix, std::size_t rows, std::size_t length) {
  reducer_.reduce(opencl::Reduction::minimum, matrix, rows, length, nearest_);
}

void Weigher::write_weights(const opencl::Buffer& matrix, std::size_t rows, std::size_t length) {
  with_real({.double_precision = double_precision_}, [&]<typename Real>(Real) {
    const auto [low, high] = safe_distances(power_, double_precision_, least_factor_);
    device_.reserve(scales_, rows * sizeof(Real));
    device_.launch(reducer_.program(), "weigh", reducer_.range(rows, length),
                   {matrix, static_cast<std::uint32_t>(length), static_cast<Real>(power_),
                    std::array{static_cast<Real>(low), static_cast<Real>(high)}, nearest_, scales_,
                    reducer_.partials(rows, length)});
  });
  reducer_.fold(opencl::Reduction::sum, rows, length, sums_);
}

template <typename Real>
void weigh_matrix(const Processor& processor, std::span<Real> matrix, double power,
                  std::span<Real> sums, std::span<Real> scales, const Engine& engine) {
  constexpr bool double_precision = sizeof(Real) == sizeof(double);
  const std::size_t length = matrix.size() / sums.size();
  if (!processor) {
    parallel_for(sums.size(), divide_up(1U << 16U, length), engine.threads,
                 [&](std::size_t first, std::size_t last) {
                   std::vector<double> wide(length);
                   for (std::size_t row = first; row < last; ++row) {
                     std::copy_n(&matrix[row * length], length, wide.begin());
                     const RowSummary summary = weigh_row(wide, power, double_precision);
                     std::ranges::transform(wide, &matrix[row * length], [](double weight) {
                       return static_cast<Real>(weight);
                     });
                     sums[row] = static_cast<Real>(summary.sum);
                     scales[row] = static_cast<Real>(summary.scale);
                   }
                 });
    return;
  }
  const std::size_t bytes = std::min(engine.memory, processor->traits().largest_buffer) / 2;
  const std::size_t batch =
      std::clamp<std::size_t>(bytes / (length * sizeof(Real)), 1, opencl::RowReducer::max_rows);
  Weigher weigher(*processor, double_precision, power);
  opencl::Buffer buffer;
  for (std::size_t first = 0; first < sums.size(); first += batch) {
    const std::size_t rows = std::min(batch, sums.size() - first);
    const std::span<Real> part = matrix.subspan(first * length, rows * length);
    processor->upload(buffer, part);
    weigher.weigh(buffer, rows, length);
    processor->read(buffer, 0, std::as_writable_bytes(part));
    processor->read(weigher.sums(), 0, std::as_writable_bytes(sums.subspan(first, rows)));
    processor->read(weigher.scales(), 0, std::as_writable_bytes(scales.subspan(first, rows)));
  }
}

template void weigh_matrix(const Processor&, std::span<float>, double, std::span<float>,
                           std::span<float>, const Engine&);
template void weigh_matrix(const Processor&, std::span<double>, double, std::span<double>,
                           std::span<double>, const Engine&);

}  // namespace idwgrid
