// What a stage is given, and what it provides. A new stage is a file in this folder, and a row in
// the table of pipeline/stage_chain.cpp.
//
// On their way forward, the readings' B bands become parts, which the engine interpolates as bands
// of its own. Parts come in sets of B, one for each band. The first set stands for the values, and
// a stage may insert further sets behind it. A covariate's own values are the last set, until its
// stage takes them off.
//
// On the way back, a stage turns the first set's values into what they stood for before it. Where
// errors or chances of exceeding a level are wanted, it does the same for those.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/stages.hpp"
#include "model/estimator.hpp"
#include "model/point_summary.hpp"

namespace idwgrid {

/// All that the stages know of a job. It is small, so each tile and each worker can have a copy.
struct StageInputs {
  Stages stages;
  Model model;
  Engine engine;
  bool on_sphere = false;
  /// For each band of the readings. Both are empty where a job is checked before it has any.
  std::vector<std::string> names;
  std::vector<PointSummary> readings;
  /// The gradients in `stages` were fitted to these readings, and not given.
  bool has_fitted_gradients = false;

  [[nodiscard]] std::size_t bands() const { return names.size(); }
  /// A value may lie outside the range of the readings.
  [[nodiscard]] bool may_leave_range() const {
    return stages.has_covariate() || estimator_of(model).range == Estimator::Range::unbounded;
  }
  /// The results have errors, or something that is made from them.
  [[nodiscard]] bool needs_errors() const {
    return stages.exceed || std::ranges::count(model.statistics, Statistic::error) > 0;
  }
};

/// Values that are only scored, as in validation, may be as wild as they like.
enum class ValuesFor { results, scores };

/// One band's results at a run of targets, on their way back. A stage changes them in place.
struct Estimates {
  std::size_t band = 0;
  /// For each set of parts, its values.
  std::vector<std::vector<double>> values;
  /// The same for their standard errors. Empty where none are wanted.
  std::vector<std::vector<double>> errors;
  /// The probability of a reading above Stages::exceed. Empty until that stage has acted.
  std::vector<double> chances;
  std::span<const double> covariate;
  /// The values will be rounded to single precision.
  bool become_floats = false;
  ValuesFor use = ValuesFor::results;

  [[nodiscard]] std::size_t size() const { return values[0].size(); }
};

class Stage {
 public:
  virtual ~Stage() = default;

  /// The stage's halo. Points with the same group must go forward together.
  [[nodiscard]] virtual Position group_of(Position point) const { return point; }
  virtual void forward(PointSet& /*points*/) const {}
  /// Brings any values in the model, such as a shore's, to the unit of the parts, and asks for the
  /// statistics that the stage needs.
  virtual void adapt(Model& /*model*/) const {}
  virtual void back(Estimates& /*estimates*/) const {}
  /// A set of parts that has a value wherever the readings have one.
  [[nodiscard]] virtual std::size_t set_with_all_points() const { return 0; }

  /// Whether it has something to fit before it can act.
  [[nodiscard]] virtual bool is_open() const { return false; }
  /// Fits that into `stages`, from the parts and what leave-one-out `predicted` for each. It
  /// changes the predictions to those that the fitted stage would have led to.
  virtual void fit(const PointSet& /*parts*/, std::span<double> /*predicted*/,
                   Stages& /*stages*/) const {}

  /// A line for the summary, where the stage acts without having been asked to.
  [[nodiscard]] virtual Prose note() const { return {}; }
};

/// Each gives nothing where it has nothing to do, and throws where the job can't have it. The
/// inputs outlive the stage.
using MakeStage = std::unique_ptr<Stage>(const StageInputs&);
MakeStage thin_stage, keep_stage, flatten_stage, log_stage, bearing_stage, rain_stage,
    covariate_stage, gradient_check_stage, clamp_stage, exceed_stage, scatter_stage;

/// The probability that a normal variable with this mean and standard deviation is above `level`.
[[nodiscard]] double chance_above(double level, double mean, double deviation);

/// The inverse of direction_at, from 0 up to 360, for a mean of unit vectors that may be off by
/// `error`. NaN where they cancel.
[[nodiscard]] double bearing_of(Position mean, double error = 1e-15);

/// Whether it is taken from the selected points' values, rather than from their locations.
[[nodiscard]] inline bool is_about_values(Statistic statistic) {
  return statistic == Statistic::min || statistic == Statistic::max ||
         statistic == Statistic::stddev;
}

[[noreturn]] inline void refuse_together(const Prose& stage, const Prose& other,
                                         const char* reason) {
  throw UsageError(prose(stage, " doesn't go with ", other, ": ", reason, "\nKeep one of them."));
}

/// Puts a further set of parts behind the first `bands`.
inline void insert_parts(PointSet& points, std::size_t bands, std::vector<Band> parts) {
  points.bands.insert(points.bands.begin() + static_cast<std::ptrdiff_t>(bands),
                      std::make_move_iterator(parts.begin()), std::make_move_iterator(parts.end()));
}

}  // namespace idwgrid
