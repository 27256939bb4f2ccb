// From readings to values, for every front end:
//
//   readings -> stages forward -> the engine, in one piece or in tiles -> stages back -> values
//
// The stages turn the readings' bands into "parts", such as logarithms, or the sine and cosine of a
// bearing. The parts are what the engine interpolates.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/fitting.hpp"
#include "pipeline/tiles.hpp"
#include "pipeline/verifier.hpp"

namespace idwgrid {

struct Readings {
  /// The points as they were measured.
  Interpolator surface;
  /// Empty, or the covariate at each point.
  std::vector<double> covariate = {};
};

/// What the engine gives for a grid.
struct ComputedCells {
  CellSource source;
  /// It may change while the cells are computed.
  std::function<Plan()> plan;
};

/// The values' names, then those of each one's statistics, then those of their chances of
/// exceeding.
[[nodiscard]] std::vector<std::string> band_names_of(const Interpolator& readings,
                                                     const Stages& stages);

/// Copies share their points. One that holds them in memory may be used from several threads.
class Pipeline {
 public:
  /// Fits what is open. Throws as StageChain does.
  explicit Pipeline(const Readings& readings, const Stages& stages = {},
                    const Progress& progress = {}, const std::optional<PowerFit>& power = {});
  /// For readings on disk, which are surveyed, and laid out as with_covariate does it. `sample` has
  /// a few of them, with their names, their CRS, the model and the engine.
  Pipeline(Interpolator sample, PointSource readings, const Stages& stages,
           const Progress& progress, const std::optional<PowerFit>& power = {});

  /// See StageChain::with_gradients_checked.
  void check_gradients() { chain_ = chain_.with_gradients_checked(); }

  /// The readings, or the sample of those on disk, under the model with its fitted powers.
  [[nodiscard]] const Interpolator& readings() const { return readings_; }
  /// One for each part, or one for all of them; none where the job uses none.
  [[nodiscard]] const std::vector<Variogram>& variograms() const {
    return chain_.inputs().model.variograms;
  }
  /// With a gradient for each band, where there is a covariate.
  [[nodiscard]] const Stages& stages() const { return chain_.inputs().stages; }
  /// The names of the bands that restored() and at() give.
  [[nodiscard]] std::vector<std::string> band_names() const {
    return band_names_of(readings_, stages());
  }
  /// How many points there were, and how many thinning left.
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t merged_count() const { return merged_count_; }
  /// What it did without being asked, a line each. Some show only once values are computed.
  [[nodiscard]] std::vector<Prose> notes() const;

  /// Checks the picked cells of on(). Ask before divide(), which lets go of the points on disk.
  [[nodiscard]] Verifier verifier(const Grid& grid, std::vector<std::size_t> picks) const;

  /// Readings on disk must be divided into tiles once, for the only grid that on() will be given,
  /// or for bounds that hold all the places of at(). For those in memory these do nothing.
  void divide(const Grid& grid, const Progress& progress);
  void divide(const Bounds& places, const Progress& progress);
  [[nodiscard]] bool is_in_tiles() const { return tiles_ != nullptr; }
  [[nodiscard]] const Tiles& tiles() const { return *tiles_; }

  /// The cells of the parts, for which the engine's bounds hold.
  [[nodiscard]] ComputedCells on(const Grid& grid) const;
  /// The values and statistics of the readings, from those.
  [[nodiscard]] CellSource restored(const CellSource& parts, const CovariateAt& covariate) const;

  /// As Interpolator::at, for places that leave nothing out. Sets `plan`, where there are any.
  [[nodiscard]] std::vector<double> at(const Places& places, std::span<const double> covariate,
                                       Plan& plan, const Progress& progress) const;

  /// As idwgrid::predict. A place leaves out one of the readings, before they are thinned; the
  /// gradients stay as they are. `readings` are those in memory that this was made from.
  [[nodiscard]] std::vector<std::vector<double>> predict(const Readings& readings,
                                                         std::span<const Model> models,
                                                         const Places& places,
                                                         std::span<const double> covariate,
                                                         const Progress& progress) const;

  /// The two ends of predict(): the parts in memory under a model of the readings, and the values
  /// that theirs at `count` places stand for. Neither has statistics, and both are for scoring.
  [[nodiscard]] Interpolator parts_under(const Model& model) const;
  [[nodiscard]] std::vector<double> values_of(std::vector<double> parts, std::size_t count,
                                              std::span<const double> covariate) const;

 private:
  void fit(const PointSet& sample, const std::optional<PowerFit>& power, const Progress& progress);
  [[nodiscard]] Model model_of_parts(std::size_t parts) const;
  void divide(const Grid& grid, TileJob::Wanted wanted, const Progress& progress);
  /// Brings the parts on disk into memory.
  void hold(const Progress& progress);

  Interpolator readings_;
  StageChain chain_;
  std::size_t count_ = 0;
  std::size_t merged_count_ = 0;
  /// The parts are in one of these three.
  std::optional<Interpolator> held_;
  std::optional<PointSource> stored_;
  std::shared_ptr<Tiles> tiles_;
  /// One for each part, where the parts are or were on disk.
  std::vector<PointSummary> summaries_;
  /// How points that don't fit in memory were dealt with.
  Prose memory_note_;
};

/// The covariate at the centres of a window's cells, row after row.
[[nodiscard]] std::vector<double> covariate_on(const Grid& grid, const Window& window,
                                               const CovariateAt& covariate);

}  // namespace idwgrid
