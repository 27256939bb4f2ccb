// The sites of model/patches.hpp in Z order, in which those of any block follow one another. So a
// block's sites are a run. The blocks with many sites are kept as a tree, and smaller ones are
// found in their runs as they are needed.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/big_vector.hpp"
#include "model/patches.hpp"

namespace idwgrid::kriging {

/// A point or a target, and its number.
struct Entry {
  Spot spot;
  std::uint64_t index;
};

struct Box {
  Spot low = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Spot high = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void add(const Spot& spot) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], spot[axis]);
      high[axis] = std::max(high[axis], spot[axis]);
    }
  }
  [[nodiscard]] double magnitude() const {
    return std::max(kriging::magnitude(low), kriging::magnitude(high));
  }
  /// The widest gap between the two along any axis; 0 or less where they meet.
  [[nodiscard]] double gap(const Box& other) const {
    double widest = -HUGE_VAL;
    for (unsigned axis = 0; axis < 3; ++axis)
      widest = std::max({widest, low[axis] - other.high[axis], other.low[axis] - high[axis]});
    return widest;
  }
};

/// Returns the box around them. Their spots must have been rounded by site_at.
Box sort_in_z_order(std::span<Entry> entries, unsigned dimensions, unsigned threads);

/// Holds the spot of every location within the bounds.
[[nodiscard]] Box box_around(const Bounds& bounds, bool on_sphere);

/// A block that holds the sites from `first` up to `last`.
struct Cell {
  Spot centre;
  std::uint32_t first;
  std::uint32_t last;
  /// The one that it offers.
  std::uint32_t offered;
  /// The first of its children, which follow one another, where Sites keeps them.
  const Cell* children;
};

class Sites {
 public:
  static constexpr std::uint32_t none = UINT32_MAX;

  /// Of the points that take part in the first of `bands`; the others have the same gaps. Only with
  /// `may_leave_out` does it keep what `left_out` needs.
  Sites(const PointSet& points, std::span<const std::size_t> bands, bool on_sphere,
        unsigned threads, bool may_leave_out = false);
  Sites(const Sites&) = delete;
  Sites& operator=(const Sites&) = delete;

  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] unsigned dimensions() const { return dimensions_; }
  [[nodiscard]] const Box& box() const { return box_; }

  /// These three go on past size(), with the remainders of LeftOut.
  [[nodiscard]] std::span<const Spot> spots() const { return spots_; }
  /// Empty where all weigh 1.
  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  /// Divided by unit(band).
  [[nodiscard]] std::span<const double> values(std::size_t band) const { return values_[band]; }
  /// A power of two that keeps the values' squares within a double's range.
  [[nodiscard]] double unit(std::size_t band) const { return units_[band]; }

  /// Those with the least lots, in the order of their lots.
  [[nodiscard]] std::span<const std::uint32_t> reserve() const { return reserve_; }

  struct LeftOut {
    std::uint32_t site = none;
    /// What the site's other readings make of it.
    std::uint32_t remainder = none;
  };
  [[nodiscard]] LeftOut left_out(std::size_t point) const {
    return point < left_out_.size() ? left_out_[point] : LeftOut{};
  }

  /// The cells of this side that have a corner at the origin. It is no less than a cell of the
  /// root.
  [[nodiscard]] BigVector<Cell> quadrants(double side) const;
  /// Replaces `children` with those of all the cells, which have this side.
  void split(std::span<const Cell> cells, double side, BigVector<Cell>& children) const;

  /// The points that the patches over some targets may depend on, in rising order. Any set that has
  /// them gives those targets the same values as all the points do. That also holds where these
  /// are only some of a job's points, and the others are pruned likewise. `gap_to` gives no more
  /// than Box::gap from a block to the nearest target. It needs `may_leave_out`.
  [[nodiscard]] std::vector<std::uint32_t> points_needed(
      const std::function<double(const Box&)>& gap_to) const;

 private:
  void add_remainders(const PointSet& points, std::span<const std::size_t> bands,
                      std::span<const Entry> readings);
  /// Appends those children of a cell that hold sites, without what they offer.
  void bisect(const Cell& cell, double side, std::vector<Cell>& children) const;
  /// Appends the cells of this side that a run of sites fills.
  void add_cells(std::uint32_t first, std::uint32_t last, double side,
                 BigVector<Cell>& cells) const;
  [[nodiscard]] std::uint32_t most_central(const Cell& cell, double side) const;
  /// Replaces `best` and its squared distance `least` where the cell has a nearer site, or an
  /// earlier one as near.
  void find_nearest(const Spot& to, const Cell& cell, double side, std::uint32_t& best,
                    double& least) const;
  void keep_large_cells(unsigned threads);

  unsigned dimensions_;
  std::uint32_t size_ = 0;
  Box box_;
  BigVector<Spot> spots_;
  BigVector<double> weights_;
  std::vector<BigVector<double>> values_;
  std::vector<double> units_;
  std::vector<std::uint32_t> reserve_;
  std::vector<LeftOut> left_out_;
  /// Of the quadrants, which come first among the kept cells.
  double top_side_ = 0;
  std::vector<std::vector<Cell>> kept_;
};

}  // namespace idwgrid::kriging
