// Breaklines and the lines among the points, integrated into the same fit as the points.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "estimators/lines/quadrature.hpp"
#include "estimators/lines/view.hpp"

namespace idwgrid::lines {

/// The points at one location that a target uses.
struct NearPoint {
  Position at;
  double squared;
  double value;
  double weight;
};

/// Those of one band.
class AlongLines {
 public:
  /// The model and the targets outlive it.
  AlongLines(const PointSet& points, std::size_t band, const Model& model, const Targets& targets,
             double tolerance);

  /// As EdgeIndex::nearest gives it.
  [[nodiscard]] double squared_gap(const Metric& metric, Position target, double squared_reach,
                                   std::size_t left_out = no_point) const;

  /// The working memory of one thread.
  class Fitter {
   public:
    explicit Fitter(const AlongLines& lines) : lines_(&lines), view_(lines.rounding_) {}

    /// `reach` is where the points' weights taper to nothing. There is no result where the lines
    /// leave the points' own value as it is.
    [[nodiscard]] std::optional<double> value(Position target, std::size_t left_out,
                                              std::span<const NearPoint> points, double reach);

   private:
    /// Fills the parts, and returns the reach, which the lines may shorten.
    double look(const LocalMap& map, std::size_t left_out, double reach);
    [[nodiscard]] std::optional<double> value_on_line() const;
    [[nodiscard]] double fit(Position target, const LocalMap& map,
                             std::span<const NearPoint> points, double reach) const;

    const AlongLines* lines_;
    Gatherer gatherer_;
    View view_;
    std::vector<Piece> contours_;
    /// Breaklines, then barriers.
    std::vector<Piece> walls_;
    std::size_t breaklines_ = 0;
    std::vector<Part> contour_parts_;
    std::vector<Part> breakline_parts_;
  };

 private:
  const Model& model_;
  const Targets& targets_;
  double power_;
  std::array<double, 2> range_;
  double rounding_;
  double error_;
  Quadrature quadrature_;
  /// The lines among the points, whether or not they are level.
  EdgeIndex contours_;
  EdgeIndex breaklines_;
  EdgeIndex barriers_;
  /// For the start and the end of each edge of the breaklines, whether it touches no other.
  std::vector<std::array<bool, 2>> is_free_;
};

}  // namespace idwgrid::lines
