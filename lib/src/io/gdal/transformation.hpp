// The one way from one CRS to another, for points, places, lines and masks. Heights stay as they
// are.
#pragma once

#include <ogr_spatialref.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid {

struct Vertex {
  double x = 0;
  double y = 0;
};

/// A vertex of the curve that a straight edge becomes.
struct CurveVertex {
  Vertex place;
  /// Of the way along the edge.
  double share = 0;
  /// The curve leaves one edge of the map before it, and returns here at another.
  bool follows_gap = false;
};

/// Heeds the coordinates' epoch. It serves one thread, and its errors are InputErrors about `file`.
class Transformation {
 public:
  /// `remedy` is the way out where `from` is wrong.
  Transformation(Crs from, Crs to, std::string file, Prose remedy);

  /// Moves the points that have a place in the new system, and sets `placed` to 0 for the others.
  void try_to_move(std::span<double> x, std::span<double> y, std::span<int> placed) const;

  void move(std::span<double> x, std::span<double> y) const;
  [[nodiscard]] Vertex moved(Vertex vertex) const;

  /// Nothing where they can't be found.
  [[nodiscard]] std::optional<Bounds> moved_bounds(const Bounds& bounds) const;

  /// Visits the curve from `start`, which is where `from` went, to where `to` goes, in steps that
  /// keep within `tolerance` of it on each axis. Longitudes run on from `start` without a jump.
  void follow(Vertex from, Vertex to, Vertex start, Vertex tolerance,
              const std::function<void(const CurveVertex&)>& visit) const;

  /// A warning where PROJ knows no shift between the datums at these points, of which it tries a
  /// few, and so leaves the shift out.
  [[nodiscard]] std::optional<Prose> doubt(std::span<const double> x,
                                           std::span<const double> y) const;

 private:
  using Operation = std::unique_ptr<OGRCoordinateTransformation>;

  [[nodiscard]] Operation operation(bool may_guess) const;
  void apply(const Operation& way, std::span<double> x, std::span<double> y,
             std::span<int> placed) const;
  [[noreturn]] void refuse(Vertex vertex) const;

  Crs from_;
  Crs to_;
  std::string file_;
  Prose remedy_;
  Operation operation_;
};

/// Moves an input's points, on several threads, and adds any doubt to `warnings`.
void reproject(std::span<double> x, std::span<double> y, const Crs& from, const Crs& to,
               const std::string& file, unsigned threads, std::vector<Prose>* warnings);

}  // namespace idwgrid
