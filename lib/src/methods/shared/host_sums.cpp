#include "methods/shared/host_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace idwgrid {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// As in kernels/accumulator.cl.
constexpr std::size_t block_size = 64;

void close_block(std::span<double> totals, std::span<double> block) {
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const double total = totals[i] + block[i];
    block[i] -= total - totals[i];
    totals[i] = total;
  }
}

}  // namespace

void inverse_powers(std::span<double> values, double exponent) {
  const int halves = whole_halves(exponent);
  if (halves < 0) {
    for (double& value : values) value = std::pow(value, -exponent);
    return;
  }
  if (halves == 0) {
    for (double& value : values) value = value < infinity ? 1 : 0;
    return;
  }
  if (halves % 2 == 1) {
    for (double& value : values) value = std::sqrt(value);
  }
  for (double& value : values) value = 1 / value;
  int count = halves % 2 == 1 ? halves : halves / 2;
  for (; count % 2 == 0; count /= 2) {
    for (double& value : values) value *= value;
  }
  if (count == 3) {
    for (double& value : values) value *= value * value;
  } else if (count > 3) {
    for (double& value : values) {
      double factor = value;
      for (int left = count / 2; left > 0; left /= 2) {
        factor *= factor;
        if (left % 2 == 1) value *= factor;
      }
    }
  }
}

void HostPatch::store(const Output& output, const Window& window, std::size_t first) const {
  output.throw_if_cancelled();
  std::vector<double> values(size());
  for (std::size_t band = 0; (band + 1) * size() < sums.size(); ++band) {
    for (std::size_t i = 0; i < size(); ++i) values[i] = value(band, i);
    for (std::size_t done = 0; done < size();) {
      const std::size_t column = (first + done) % window.columns;
      const std::size_t count = std::min(size() - done, window.columns - column);
      output.store<double>(band, window.column + column,
                           window.row + (first + done) / window.columns, {&values[done], count});
      done += count;
    }
  }
}

HostSums::HostSums(const PointList& points, const Arithmetic& arithmetic)
    : points_(&points),
      scaled_(arithmetic.scaled),
      unit_(arithmetic.unit),
      packer_(points.task(), arithmetic),
      frame_(packer_.frame()),
      positions_(points.size()),
      channels_(points.size() * points.task().channels()) {
  points.pack_positions<double>(packer_, 0, positions_);
  points.pack_channels<double>(0, channels_);
}

void HostSums::add_target(HostPatch& patch, std::size_t column, std::size_t row) const {
  const Targets& targets = points_->task().targets;
  const auto position = packer_.pack(targets.position(column, row));
  patch.x.push_back(position[0]);
  patch.y.push_back(position[2]);
  if (targets.leave_out()) patch.left_out.push_back(points_->left_out(column));
}

void HostSums::find_squares(const HostPatch& patch, std::size_t point,
                            std::span<double> squares) const {
  const auto& position = positions_[point];
  const Position from = {(position[0] - patch.centre.x) + position[1],
                         (position[2] - patch.centre.y) + position[3]};
  const double smoothing = frame_.squared_smoothing;
  const Metric& metric = points_->task().metric();
  if (metric.is_planar()) {
    for (std::size_t i = 0; i < squares.size(); ++i) {
      squares[i] = squared_distance({patch.x[i], patch.y[i]}, from) + smoothing;
    }
  } else {
    const double per_unit = 1 / unit_;
    for (std::size_t i = 0; i < squares.size(); ++i) {
      const double squared = metric.squared(
          {(from.x - patch.x[i]) * unit_, (from.y - patch.y[i]) * unit_},
          (patch.centre.y + patch.y[i]) * unit_, (position[2] + position[3]) * unit_);
      squares[i] = squared * per_unit * per_unit + smoothing;
    }
  }
  for (std::size_t i = 0; i < patch.left_out.size(); ++i) {
    if (patch.left_out[i] == point) squares[i] = infinity;
  }
}

void HostSums::sum(HostPatch& patch, std::span<const Run> runs) const {
  const std::size_t size = patch.size();
  const std::size_t channels = points_->task().channels();
  std::vector<double> weights(size);
  std::vector<double> nearest(scaled_ ? size : 0, infinity);
  for (const Run& run : scaled_ ? runs : runs.first(0)) {
    for (std::size_t point = run.first; point < run.last; ++point) {
      find_squares(patch, point, weights);
      for (std::size_t i = 0; i < size; ++i) nearest[i] = std::min(nearest[i], weights[i]);
    }
  }

  patch.sums.assign(channels * size, 0);
  std::vector<double> block(channels * size);
  std::size_t terms = 0;
  for (const Run& run : runs) {
    for (std::size_t point = run.first; point < run.last; ++point) {
      find_squares(patch, point, weights);
      for (std::size_t i = 0; i < nearest.size(); ++i) weights[i] /= nearest[i];
      inverse_powers(weights, frame_.exponent);
      for (std::size_t c = 0; c < channels; ++c) {
        const double channel = channels_[point * channels + c];
        double* sums = &block[c * size];
        for (std::size_t i = 0; i < size; ++i) sums[i] += weights[i] * channel;
      }
      if (++terms % block_size == 0) close_block(patch.sums, block);
    }
  }
  close_block(patch.sums, block);
}

}  // namespace idwgrid
