#pragma once

#include "base/stopwatch.hpp"
#include "idwgrid/engine.hpp"

namespace idwgrid::app {

/// A bar with the time left, on standard error where that is a terminal and the job isn't short.
/// The destructor erases it.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Draws the bar, and never stops the work.
  [[nodiscard]] Progress callback();

 private:
  void show(double done);

  bool wanted_;
  bool drawn_ = false;
  Stopwatch watch_;
  double next_drawing_ = 0.3;
  /// The rate counts from the first report, which leaves out starting the device.
  double first_done_ = -1;
  double first_seconds_ = 0;
};

}  // namespace idwgrid::app
