// A surface on its targets: plans once, then takes any window through the chosen method in batches.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/cell_statistics.hpp"
#include "engine/planner.hpp"

namespace idwgrid {

/// The values' names, then those of each one's statistics.
[[nodiscard]] std::vector<std::string> band_names_of(const Interpolator& surface);

/// Cuts a window into batches of at most `limit` targets, on multiples of 256 where they fit.
[[nodiscard]] std::vector<Window> batches_of(const Window& window, std::size_t limit, bool is_grid);

/// As fit_variograms, for points that are a fitting_sample already.
[[nodiscard]] std::vector<Variogram> variograms_of_sample(const PointSet& given, const Model& model,
                                                          unsigned threads,
                                                          const Progress& progress);

class LineComputation;

class Computation {
 public:
  /// Whether read() is to give sums of weights. Each task then has bands with the same points.
  enum class WeightSums { unwanted, wanted };

  Computation(Interpolator surface, const Targets& targets,
              const DeviceFinder& find_devices = opencl::Device::all,
              const OtherPoints& others = {}, WeightSums sums = WeightSums::unwanted);
  // Tasks refer to the members.
  Computation(const Computation&) = delete;
  Computation& operator=(const Computation&) = delete;

  [[nodiscard]] const Targets& targets() const { return targets_; }
  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }
  /// It changes where a device fails and another processor goes on. An earlier one stays valid.
  [[nodiscard]] const Plan& plan() const { return setup_.load()->plan; }
  [[nodiscard]] const std::vector<std::string>& band_names() const { return band_names_; }
  [[nodiscard]] opencl::GroupLimits group_limits() const {
    return setup_.load()->evaluators.at(0)->group_limits();
  }

  /// `log_weights` is empty, or has room for the window once for each task. The tasks that give
  /// sums of weights fill their part, as Output describes.
  void read(const Window& window, Cells cells, const Progress& progress,
            std::span<double> log_weights = {}) const;
  [[nodiscard]] std::vector<double> read_all(const Progress& progress = {}) const;

 private:
  /// What the planner prepared, on one processor.
  struct Setup : Prepared {
    /// One for each task.
    std::deque<CellStatistics> statistics;
  };

  void adopt(Prepared prepared) const;
  /// Throws `error` again where no other processor is allowed.
  void replace(const Setup& failed, const DeviceError& error) const;
  /// `area` is a part of the output's window, and `done` counts the cells of all tasks.
  void read_task(std::size_t task, const Window& area, Output& output, const Progress& progress,
                 std::size_t& done, std::size_t total) const;
  void read_with_errors(const Window& window, Cells cells, const Progress& progress) const;
  void read_by_reference(const Window& window, Cells cells, const Progress& progress) const;

  Interpolator surface_;
  Targets targets_;
  std::vector<std::string> band_names_;
  /// Bands without a value, which no task covers.
  std::vector<std::size_t> empty_bands_;
  std::vector<Task> tasks_;
  DeviceFinder find_devices_;
  /// Other threads may still be using a setup that has failed, so none is removed.
  mutable std::deque<Setup> setups_;
  mutable std::atomic<const Setup*> setup_ = nullptr;
  mutable std::vector<std::string> failed_devices_;
  /// These two do all the work, where a fit other than kriging is to have errors.
  std::unique_ptr<const Computation> without_error_;
  std::unique_ptr<const Computation> kriged_;
  /// Does all the work, where the model has lines with values.
  std::shared_ptr<const LineComputation> lines_;
  mutable std::mutex device_mutex_;
};

}  // namespace idwgrid
