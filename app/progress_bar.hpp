#pragma once

#include <chrono>

#include "idwgrid/engine.hpp"

namespace idwgrid::app {

/// A bar with the time left, on standard error where that is a terminal and the job isn't short.
/// The destructor erases it.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// A share below the last one starts another stage.
  void show(double done);
  void erase();
  /// Draws the bar, and never stops the work.
  [[nodiscard]] Progress callback();

 private:
  bool wanted_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double last_done_ = 2;
  double next_drawing_ = 0.3;
  /// The rate counts from the first report, which leaves out starting the device.
  double first_done_ = 0;
  double first_seconds_ = 0;
};

}  // namespace idwgrid::app
