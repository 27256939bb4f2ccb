// What KeptWeights holds, without Eigen. idwgrid/kept_weights.hpp gives the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "search/sites.hpp"

namespace idwgrid {

class KeptRows {
 public:
  KeptRows(const Interpolator& surface, const Grid& grid, const Progress& progress);
  KeptRows(const Interpolator& surface, const Places& places, const Progress& progress);
  // The members refer to each other.
  KeptRows(const KeptRows&) = delete;
  KeptRows& operator=(const KeptRows&) = delete;

  [[nodiscard]] std::size_t targets() const { return targets_.size(); }
  [[nodiscard]] std::size_t points() const { return surface_.points().size(); }

  /// Each band has `points()` values.
  void apply(const std::vector<std::span<const double>>& bands, std::span<double> results) const;

  /// The number of weights other than 0. Throws where 32 bits can't index them or the targets.
  [[nodiscard]] std::size_t entries() const;
  /// Writes the weights as compressed sparse rows, each in the order of the points.
  void copy_rows(int* starts, int* columns, double* weights) const;

 private:
  /// The rows of some consecutive targets.
  struct Part {
    struct Row {
      /// It is counted from the part's first target.
      std::uint32_t target;
      std::uint32_t terms;
    };
    std::size_t first = 0;
    std::size_t count = 0;
    /// Only the targets that have a value have a row.
    std::vector<Row> rows;
    std::vector<std::uint32_t> points;
    std::vector<double> weights;
  };
  struct Range {
    double lowest = HUGE_VAL;
    double highest = -HUGE_VAL;
    bool has_gap = false;
  };

  void find_rows(const Progress& progress);
  [[nodiscard]] Range range_of(std::span<const double> values) const;
  void apply_part(const Part& part, std::span<const double> values, Range range,
                  std::span<double> results) const;

  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<std::size_t> leave_out_;
  Interpolator surface_;
  Targets targets_;
  /// It has all the points that have a weight, whichever of them have values.
  Task task_;
  neighbors::Sites sites_{task_};
  std::vector<Part> parts_;
};

}  // namespace idwgrid
