// Values at the same places under one model after another.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "idwgrid/validation.hpp"
#include "model/stages.hpp"
#include "search/kept_search.hpp"

namespace idwgrid {

class Predictor {
 public:
  /// The places' arrays outlive this object.
  Predictor(const Interpolator& surface, const Places& places, bool is_reused);

  /// Without statistics, for any model that the surface's own serves. A point that a place leaves
  /// out has no bearing on its value, not even through the range that a plane is clamped to.
  [[nodiscard]] std::vector<double> values(const Model& model, const Progress& progress) const;

 private:
  Interpolator surface_;
  Places places_;
  std::unique_ptr<neighbors::KeptSearch> kept_;
};

[[nodiscard]] std::vector<std::size_t> each_point(const PointSet& points);

/// Sets the values of the points of weight 0 to NaN, in each band.
void drop_weightless(const PointSet& points, std::span<double> values);

/// As the public one, with the errors of bearings by the shorter angle.
[[nodiscard]] Score score(std::span<const double> observed, std::span<const double> predicted,
                          Transform transform);

}  // namespace idwgrid
