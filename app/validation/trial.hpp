// Models put to the test, and how they did.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "idwgrid/validation.hpp"
#include "summary.hpp"

namespace idwgrid::app {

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

  /// A band's values under its best model.
  [[nodiscard]] std::span<const double> best_values(std::size_t band) const;

  /// The points that a band's best model misses by most, the worst first.
  [[nodiscard]] std::vector<std::size_t> worst_points(std::size_t band) const;
};

/// A table for each band, and its worst points.
[[nodiscard]] std::string trial_as_text(const Trial& trial);

[[nodiscard]] std::string trial_as_json(const Trial& trial, std::size_t skipped,
                                        const std::vector<std::string>& warnings,
                                        const Seconds& seconds);

}  // namespace idwgrid::app
