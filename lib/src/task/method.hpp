// What a method is given, and what it provides. A new method fills in a MethodEntry, and is listed
// in planner.cpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>

#include "model/checks.hpp"
#include "model/estimator.hpp"
#include "model/options/settings.hpp"
#include "model/selection.hpp"
#include "opencl/device.hpp"
#include "task/coincident_points.hpp"

namespace idwgrid {

/// One group of bands onto all of the targets.
struct Task {
  /// The job's model, with the power of these bands.
  Model model;
  const Engine& engine;
  const Targets& targets;
  Indexes& indexes;
  Sources sources;
  CoincidentPoints coincident;
  /// The bytes of working memory that this task may hold.
  std::size_t memory;
  /// How many tasks the job has, counting this one.
  std::size_t groups = 1;
  bool wants_weight_sums = false;
  Selection selection{model, targets.rounding()};

  [[nodiscard]] const Metric& metric() const { return targets.metric(); }
  [[nodiscard]] double tolerance() const { return std::max(engine.tolerance, finest_tolerance); }
  [[nodiscard]] std::size_t bands() const { return sources.bands().size(); }
  /// Whether a value is a ratio of two sums over all the points, so that it needs no search.
  [[nodiscard]] bool sums_all_points() const {
    return estimator_of(model).is_ratio_of_sums && !selection.is_local();
  }
  /// Whether its method also stores each target's sum of weights, through Output::store_weight.
  [[nodiscard]] bool gives_weight_sums() const {
    return wants_weight_sums && engine.method != Method::neighbors && sums_all_points();
  }
  /// The sums that make a value: the weight's, then one for each band.
  [[nodiscard]] std::size_t channels() const { return bands() + 1; }
};

/// One for each group of the surface's bands. They refer to the surface and the targets.
[[nodiscard]] std::vector<Task> tasks_for(const Interpolator& surface, const Targets& targets,
                                          const OtherPoints& others = {},
                                          bool wants_weight_sums = false);

/// An OpenCL device, or nothing for the host.
using Processor = std::optional<opencl::Device>;

/// A method that is ready for one task on one processor. On the host it may be called from several
/// threads at once; on a device the calls come one at a time.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// The most targets for one call: they fit the task's memory, and take a fraction of a second.
  [[nodiscard]] virtual std::size_t batch_size() const = 0;

  /// Stores every band of every target in the window.
  virtual void evaluate(const Window& window, const Output& output) = 0;

  /// The limits on the work-groups of its main kernel, where it has one.
  [[nodiscard]] virtual opencl::GroupLimits group_limits() const { return {}; }
};

/// Whether, and how soon, a method can do a task on a processor.
struct Offer {
  /// Why it can't, naming the option at fault; empty where it can.
  Prose refusal;
  bool double_precision = true;
  /// The estimated time, once its programs are compiled.
  double seconds = 0;
  std::vector<opencl::Recipe> programs;
};

struct MethodEntry {
  Method method;
  /// It searches for neighbours, so "auto" leaves it out where every point is used.
  bool selects;
  /// The model options that it acts on. The planner refuses it any other.
  OptionNames options;
  Offer (*offer)(const Task&, const Processor&);
  /// The task outlives the evaluator.
  std::unique_ptr<Evaluator> (*prepare)(const Task&, const Processor&);
};

/// The model options that a method which sums over all points acts on.
[[nodiscard]] inline OptionNames summing_options() {
  return {"power", "smoothing", "distance", "anisotropy", "min-points"};
}

extern const MethodEntry weights_method;
extern const MethodEntry direct_method;
extern const MethodEntry tree_method;
extern const MethodEntry neighbors_method;

[[nodiscard]] constexpr std::size_t divide_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step;
}

[[nodiscard]] constexpr std::size_t round_up(std::size_t count, std::size_t step) {
  return divide_up(count, step) * step;
}

}  // namespace idwgrid
