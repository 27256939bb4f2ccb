// The segments of lines with values, and an index of them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "geometry/quadtree.hpp"
#include "model/lines.hpp"

namespace idwgrid::lines {

/// In the targets' frame.
struct Edge {
  Position start;
  Position end;
  /// At the start and the end.
  std::array<double, 2> values = {};
  double weight = 1;
  /// The points that it joins, where it comes from any.
  std::array<std::size_t, 2> points = {no_point, no_point};

  [[nodiscard]] bool needs(std::size_t point) const {
    return point != no_point && (points[0] == point || points[1] == point);
  }
};

[[nodiscard]] std::vector<Edge> edges_of(const std::vector<Line>& lines, const Targets& targets);
/// Those between points that both take part in the band.
[[nodiscard]] std::vector<Edge> edges_of(const PointSet& points, const Band& band,
                                         const Targets& targets);

class EdgeIndex {
 public:
  struct Nearest {
    double squared = HUGE_VAL;
    Position position;
  };

  explicit EdgeIndex(std::vector<Edge> edges);

  [[nodiscard]] const std::vector<Edge>& edges() const { return edges_; }

  /// Replaces `found` with runs of edges, in the order of their lines, that hold all those within
  /// `reach` on the map. Returns whether they are all the edges that there are.
  bool find(const LocalMap& map, double reach, std::vector<std::span<const Edge>>& found) const;

  /// Of the edges that don't need the point `left_out`. It is infinitely far where none is within
  /// the squared reach.
  [[nodiscard]] Nearest nearest(const Metric& metric, Position target, double squared_reach,
                                std::size_t left_out = no_point) const;

 private:
  [[nodiscard]] std::span<const Edge> run(std::uint32_t index) const {
    return {edges_.data() + starts_[index], edges_.data() + starts_[index + 1]};
  }

  std::vector<Edge> edges_;
  /// Of each short run of joined edges, and the end of the last.
  std::vector<std::size_t> starts_;
  /// Of the runs' centres; nothing where there are none.
  std::optional<Quadtree> tree_;
  std::vector<Bounds> run_boxes_;
  std::vector<Bounds> node_boxes_;
};

}  // namespace idwgrid::lines
