// The oracle's lines: every segment is tried against every other, and integrated in tiny steps.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "model/lines.hpp"
#include "model/plane_fit.hpp"

namespace idwgrid {

/// One band's lines, as one target sees them.
class ReferenceLines {
 public:
  struct Point {
    Position position;
    double squared;
    double value;
    double weight;
  };

  /// What the points alone give the target.
  struct OfPoints {
    double value = std::nan("");
    /// Those within the limit.
    std::vector<Point> selected;
    /// Where their weights taper to nothing.
    double reach = HUGE_VAL;
  };

  ReferenceLines(const PointSet& points, std::size_t band, const Model& model,
                 const Targets& targets, std::size_t column, std::size_t row);

  /// To the nearest line of any kind, on the ground.
  [[nodiscard]] double squared_gap() const;

  /// `is_hidden` says whether a barrier hides a position in the frame.
  [[nodiscard]] double value(const OfPoints& points,
                             const std::function<bool(Position)>& is_hidden);

 private:
  /// A place that enters a fit. Its weight still lacks the power of its distance.
  struct Sample {
    Position offset;
    /// With the smoothing, where that applies.
    double squared;
    double value;
    double weight;
    double ridge = plane_ridge;
  };

  struct Nearest {
    Position position;
    double squared = HUGE_VAL;
  };

  struct Stroke {
    Position start;
    Position end;
    std::array<double, 2> values = {};
    double weight = 1;

    [[nodiscard]] Position at(double share) const;
    [[nodiscard]] Stroke between(double from, double to) const;
    [[nodiscard]] double length() const;
    /// The share of the length at which it comes nearest to a position, and that distance.
    [[nodiscard]] double foot(Position position) const;
    [[nodiscard]] double gap(Position position) const;
    /// Above 0 to the left of its line.
    [[nodiscard]] double side(Position position) const;
    [[nodiscard]] std::optional<Stroke> within(double reach) const;
  };
  using Strokes = std::vector<Stroke>;

  void add_stroke(Stroke given, Strokes& strokes) const;
  [[nodiscard]] Strokes strokes_of(const std::vector<Line>& lines) const;
  [[nodiscard]] Strokes on_map(const Strokes& strokes, double reach = HUGE_VAL) const;
  [[nodiscard]] Nearest nearest_of(const Strokes& strokes, const Metric& metric) const;
  [[nodiscard]] Strokes visible(const Strokes& strokes) const;
  [[nodiscard]] double taper(double distance) const;
  [[nodiscard]] double clearance(Position offset) const;
  void integrate(const Stroke& stroke, bool is_breakline, std::vector<Sample>& samples) const;
  [[nodiscard]] std::optional<double> value_on_line() const;
  /// Keeps only what the target sees within `reach`, or within the lines' own reach if that is
  /// less.
  void look(double reach);
  /// None where no line is in sight.
  [[nodiscard]] std::vector<Sample> samples() const;
  [[nodiscard]] double fitted(const std::vector<Sample>& samples, Fit fit) const;
  [[nodiscard]] double with_integrated(const OfPoints& points);

  const Model& model_;
  const Targets& targets_;
  double power_;
  std::array<double, 2> range_;
  Position target_;
  LocalMap map_;
  double rounding_;
  /// In the frame.
  Strokes contours_;
  Strokes breaklines_;
  // From look(), on the map.
  double reach_ = HUGE_VAL;
  Strokes walls_;
  Strokes seen_contours_;
  Strokes seen_breaklines_;
};

}  // namespace idwgrid
