// The caller's cells, as a place to put values that were computed in [-1, 1].
#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <span>
#include <variant>
#include <vector>

#include "idwgrid/errors.hpp"
#include "task/sources.hpp"

namespace idwgrid {

using Cells = std::variant<std::span<float>, std::span<double>>;

/// Some of a task's bands.
struct BandRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// Columns and rows count from the grid's corner, and bands within `bands`. Threads may store
/// different cells at once.
class Output {
 public:
  /// `log_weights` is empty, or has room for the window. It receives the natural logarithm of each
  /// target's sum of weights, in the points' own weights and the metric's lengths, since the sum
  /// itself may be beyond a double. That is infinite for a target with points on it.
  Output(Cells cells, const Window& window, const std::vector<SourceBand>& bands,
         std::span<double> log_weights = {});

  /// Ends a method's work on all of its threads: each throws as it next stores a single value, or
  /// calls throw_if_cancelled.
  void cancel() { is_cancelled_ = true; }
  void throw_if_cancelled() const {
    if (is_cancelled_) throw Cancelled();
  }

  /// Stores a run of a row. Each value lands within its band's range, and NaN stays NaN.
  template <typename Real>
  void store(std::size_t band, std::size_t column, std::size_t row,
             std::span<const Real> values) const;

  /// Stores `sums` over `weights` in the same way. Their rows lie `pitch` apart.
  void store_ratios(std::size_t band, const Window& cells, const double* sums,
                    const double* weights, std::size_t pitch) const;

  void store(std::size_t band, std::size_t column, std::size_t row, double value) const {
    const Scale& scale = scales_[band];
    value = scale.centre + scale.half_range * value;
    store_as_is(scale.index, column, row, std::min(std::max(value, scale.lowest), scale.highest));
  }

  void store_weight(std::size_t column, std::size_t row, double log_weight) const {
    if (!log_weights_.empty()) log_weights_[offset(0, column, row)] = log_weight;
  }

  /// `index` counts all the caller's bands.
  void store_as_is(std::size_t index, std::size_t column, std::size_t row, double value) const {
    throw_if_cancelled();
    std::visit(
        [&]<typename Cell>(std::span<Cell> cells) {
          cells[offset(index, column, row)] = static_cast<Cell>(value);
        },
        cells_);
  }

  /// The same for a run of a row.
  void store_as_is(std::size_t index, std::size_t column, std::size_t row,
                   std::span<const double> values) const {
    std::visit(
        [&]<typename Cell>(std::span<Cell> cells) {
          std::ranges::transform(values, &cells[offset(index, column, row)],
                                 [](double value) { return static_cast<Cell>(value); });
        },
        cells_);
  }

  /// Stores a part of the window in all the caller's bands. Each of `bands` lands within its range.
  void store_all_as_is(const Window& part, std::span<const double> values) const;

  /// The same for every cell of a part of the window.
  void fill(std::size_t index, const Window& part, double value) const {
    std::visit(
        [&]<typename Cell>(std::span<Cell> cells) {
          for (std::size_t row = part.row; row < part.row + part.rows; ++row)
            std::fill_n(&cells[offset(index, part.column, row)], part.columns,
                        static_cast<Cell>(value));
        },
        cells_);
  }

  [[nodiscard]] bool has_value(std::size_t band, std::size_t column, std::size_t row) const {
    return std::visit(
        [&](auto cells) { return !std::isnan(cells[offset(scales_[band].index, column, row)]); },
        cells_);
  }

 private:
  struct Scale {
    std::size_t index;
    double centre;
    double half_range;
    /// As the cells' type holds them.
    double lowest;
    double highest;
  };

  template <typename ValueAt>
  void store_each(std::size_t band, const Window& cells, const ValueAt& value_at) const;

  [[nodiscard]] std::size_t offset(std::size_t index, std::size_t column, std::size_t row) const {
    return (index * window_.rows + row - window_.row) * window_.columns + column - window_.column;
  }

  Cells cells_;
  Window window_;
  std::span<double> log_weights_;
  std::vector<Scale> scales_;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace idwgrid
