// Models put to the test, and how they did.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/validation.hpp"

namespace idwgrid {

struct Ranked {
  std::size_t model = 0;
  Score score;
};

struct Trial {
  Interpolator surface;
  /// The points to predict. Without them, the surface's own are predicted from each other.
  std::optional<PointSet> checks;
  Folds folds;
  std::vector<Model> models;
  /// From run(): the values under each model, and for each band the models from best to worst.
  std::vector<std::vector<double>> predicted;
  std::vector<std::vector<Ranked>> rankings;

  /// Throws InputError where nothing could be predicted.
  void run(const Progress& progress);

  [[nodiscard]] const PointSet& scored() const { return checks ? *checks : surface.points(); }
  [[nodiscard]] std::string scheme() const;
  /// What makes the figures mean less than they seem to.
  [[nodiscard]] std::vector<Prose> caveats() const;

  /// A band's values under its best model.
  [[nodiscard]] std::span<const double> best_values(std::size_t band) const;

  /// The points that a band's best model misses by most, the worst first.
  [[nodiscard]] std::vector<std::size_t> worst_points(std::size_t band) const;
};

/// `surface` with the best power for each band.
[[nodiscard]] Interpolator with_best_powers(const Interpolator& surface, const Progress& progress);

/// Of fitted powers that are only the end of the range searched.
[[nodiscard]] std::vector<Prose> power_caveats(const Interpolator& fitted);

}  // namespace idwgrid
