// Points in the layout that sums read, on the host and in kernels/metric.cl.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>

#include "base/big_vector.hpp"
#include "task/arithmetic.hpp"

namespace idwgrid {

/// Consecutive packed points.
struct Run {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

/// x whole, x part, y whole, y part.
template <typename Real>
using PackedPosition = std::array<Real, 4>;

/// The kernels' struct of the same name.
template <typename Real>
struct Frame {
  Real cell_width;
  Real cell_height;
  Real aspect;
  Real squared_smoothing;
  Real exponent;
  std::array<Real, 3> stretch;
  Real degrees;
  Real north;
  Real diameter;
};

/// Turns lengths in the targets' frame into the arithmetic's unit.
template <typename Real>
class Packer {
 public:
  static constexpr bool counts_cells = sizeof(Real) < sizeof(double);

  Packer(const Task& task, const Arithmetic& arithmetic)
      : task_(&task),
        cell_(task.targets.grid() ? task.targets.grid()->cell() : CellSize{1, 1}),
        unit_(arithmetic.unit),
        step_(counts_cells ? cell_.width / unit_ : 1 / unit_),
        scale_{counts_cells ? step_ / cell_.width : step_,
               counts_cells ? step_ / cell_.height : step_} {}

  [[nodiscard]] Frame<Real> frame() const {
    const Metric::Stretch map = task_->metric().stretch();
    return {static_cast<Real>(counts_cells ? step_ : cell_.width * step_),
            static_cast<Real>(counts_cells ? step_ : cell_.height * step_),
            static_cast<Real>(counts_cells ? cell_.height / cell_.width : 1),
            static_cast<Real>(std::pow(task_->model.smoothing / unit_, 2)),
            static_cast<Real>(task_->model.power / 2),
            {static_cast<Real>(map.x), static_cast<Real>(map.shear), static_cast<Real>(map.y)},
            static_cast<Real>(unit_),
            static_cast<Real>(task_->metric().north()),
            static_cast<Real>(2 * Metric::earth_radius / unit_)};
  }

  /// `offset` is added without rounding it to the position's last place.
  [[nodiscard]] PackedPosition<Real> pack(Position position, Position offset = {}) const {
    const auto [x_whole, x_part] = split(position.x, offset.x, cell_.width, scale_.x);
    const auto [y_whole, y_part] = split(position.y, offset.y, cell_.height, scale_.y);
    return {x_whole, x_part, y_whole, y_part};
  }

  /// In the unit of wholes, without splitting.
  [[nodiscard]] Position scaled(Position position) const {
    return {position.x * scale_.x, position.y * scale_.y};
  }

 private:
  [[nodiscard]] std::array<Real, 2> split(double at, double offset, double cell,
                                          double scale) const {
    if constexpr (counts_cells) {
      const double cells = (at + offset) / cell;
      // std::floor is a call on a plain x86-64; past 2^24 a float is whole anyway.
      const double below =
          std::abs(cells) < 0x1p30
              ? static_cast<double>(static_cast<std::int64_t>(cells + 0x1p30)) - 0x1p30
              : cells;
      const double whole = static_cast<Real>(below + 0.5);
      return {static_cast<Real>(whole * step_),
              static_cast<Real>((at - whole * cell + offset) * scale)};
    } else {
      return {at * scale, offset * scale};
    }
  }

  const Task* task_;
  CellSize cell_;
  double unit_;
  /// A power of two: what one whole is in the unit.
  double step_;
  Position scale_;
};

/// Points in the order that a method wants them. The sources in their own order are the default.
class PointList {
 public:
  explicit PointList(const Task& task) : task_(&task) {}
  virtual ~PointList() = default;

  [[nodiscard]] const Task& task() const { return *task_; }
  [[nodiscard]] virtual std::size_t size() const { return task_->sources.size(); }

  /// The index in this list of the point that a target must not use; no_point for none.
  [[nodiscard]] virtual std::size_t left_out(std::size_t column) const {
    return task_->sources.left_out(column);
  }

  /// The point's position, and its offset from that; see Packer::pack.
  [[nodiscard]] virtual std::array<Position, 2> position(std::size_t point) const {
    return {task_->sources.position(point), {}};
  }

  /// The point's weight, then its weight times each band's value.
  virtual void channels(std::size_t point, double* channels) const {
    channels[0] = task_->sources.weight(point);
    for (std::size_t band = 0; band < task_->bands(); ++band) {
      channels[band + 1] = channels[0] * task_->sources.value(point, band);
    }
  }

  /// Each packs as many points as the span holds, starting at `first`.
  template <typename Real>
  void pack_positions(const Packer<Real>& packer, std::size_t first,
                      std::span<PackedPosition<Real>> positions) const;
  /// `padding` zeros follow each point's channels.
  template <typename Real>
  void pack_channels(std::size_t first, std::span<Real> packed, std::size_t padding = 0) const;

 private:
  const Task* task_;
};

/// The points in the order of their quadtree, so that those near each other lie together.
class SortedPoints : public PointList {
 public:
  SortedPoints(const Task& task, Indexes::Kind kind);

  [[nodiscard]] const Quadtree& tree() const { return *tree_; }
  [[nodiscard]] double weight(std::size_t point) const {
    return weights_.empty() ? 1 : weights_[point];
  }
  [[nodiscard]] double value(std::size_t point, std::size_t band) const {
    return values_[point * bands_ + band];
  }

  [[nodiscard]] std::size_t left_out(std::size_t column) const final;
  [[nodiscard]] std::array<Position, 2> position(std::size_t point) const override;
  void channels(std::size_t point, double* channels) const override;

 private:
  std::shared_ptr<const Quadtree> tree_;
  std::size_t bands_;
  BigVector<double> values_;
  BigVector<double> weights_;
  /// Each source's place in the tree, where targets leave points out.
  BigVector<std::uint32_t> ranks_;
};

}  // namespace idwgrid
