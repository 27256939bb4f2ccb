// The one way from one CRS to another, for points, places, lines and masks. Heights stay as they
// are.
#pragma once

#include <ogr_spatialref.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "geometry/plane.hpp"
#include "io/gdal/crs.hpp"
#include "pipeline/reprojection.hpp"

namespace idwgrid {

/// One of the ways that PROJ knows from one system to another.
struct CrsOperation {
  /// Of its steps between datums, such as "OSGB36 to WGS 84 (6)". Empty where it has none.
  std::string name;
  /// A PROJ string, for coordinates in the systems' own order of axes.
  std::string pipeline;
  /// In metres; negative where it is unknown.
  double accuracy = -1;
  /// It leaves out a shift between the datums, because none is known.
  bool is_ballpark = false;
  /// The files of the grids that it needs, and of those among them that PROJ can't get.
  std::vector<std::string> grids;
  std::vector<std::string> missing_grids;
};

/// Where a job's points lie. It decides which of the operations between two datums is used.
struct SurveyArea {
  Crs crs;
  Bounds bounds;
};

/// Throws as crs_of_points does.
[[nodiscard]] SurveyArea area_of(const PointSet& points);

/// One operation for all that it moves, which heeds the coordinates' epoch. It serves one thread,
/// and its errors are InputErrors about `file`. Any call throws one for a grid that can't be
/// fetched.
class Transformation final : public Reprojection {
 public:
  /// Throws where no shift between the datums is known at the site. `remedy` is the way out where
  /// `from` is wrong.
  Transformation(Crs from, Crs to, std::string file, Prose remedy, const SurveyArea& site);

  /// For the summary, after "reprojected from X": the operation, its accuracy, and any better one
  /// whose grid is missing.
  [[nodiscard]] const std::string& method() const { return method_; }
  /// Those words in full.
  [[nodiscard]] std::string description() const;

  /// Moves the points that have a place in the new system, and sets `placed` to 0 for the others.
  void try_to_move(std::span<double> x, std::span<double> y, std::span<int> placed) const;

  /// For the centres of a row of cells, of which only enough are moved to keep the others within
  /// `error`. x becomes NaN for those that have no place.
  void move_row(std::span<double> x, std::span<double> y, double error);

  /// On up to this many threads; 0 for all.
  void move(std::span<double> x, std::span<double> y, unsigned threads = 1) const;

  using Reprojection::moved;
  [[nodiscard]] Position moved(Position vertex) const override;
  [[nodiscard]] std::optional<Bounds> moved_bounds(const Bounds& bounds) const override;
  [[nodiscard]] bool takes_degrees() const override { return from_.in_degrees; }
  [[nodiscard]] bool gives_degrees() const override { return to_.geographic; }

 private:
  using Operation = std::unique_ptr<OGRCoordinateTransformation>;

  void choose(const std::optional<Bounds>& degrees);
  [[nodiscard]] Operation instance() const;
  void apply(const Operation& way, std::span<double> x, std::span<double> y,
             std::span<int> placed) const;
  [[noreturn]] void refuse(Position vertex) const;
  [[noreturn]] void refuse_grids() const;

  Crs from_;
  Crs to_;
  std::string file_;
  Prose remedy_;
  CrsOperation chosen_;
  Operation operation_;
  std::string method_;
};

}  // namespace idwgrid
