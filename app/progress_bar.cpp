#include "progress_bar.hpp"

#include <cmath>
#include <iostream>
#include <string>
#include <utility>

#include "system.hpp"

namespace idwgrid::app {
namespace {

constexpr std::size_t width = 30;
constexpr const char* erase_line = "\r\033[K";

std::string duration(double seconds) {
  if (seconds < 100) return std::to_string(std::lround(std::ceil(seconds))) + " s";
  if (seconds < 12000) return std::to_string(std::lround(seconds / 60)) + " min";
  return std::to_string(std::lround(seconds / 3600)) + " h";
}

}  // namespace

ProgressBar::ProgressBar(bool wanted) : wanted_(wanted && errors_go_to_terminal()) {}

void ProgressBar::erase() {
  if (std::exchange(drawn_, false)) std::cerr << erase_line;
}

Progress ProgressBar::callback() {
  return [this](double done) {
    show(done);
    return true;
  };
}

void ProgressBar::show(double done) {
  if (!wanted_) return;
  const double now =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (done < std::exchange(last_done_, done) || first_done_ == 0) {
    first_done_ = done;
    first_seconds_ = now;
  }
  if (now < next_drawing_ || done <= first_done_) return;
  next_drawing_ = now + 0.1;
  drawn_ = true;

  std::string bar(static_cast<std::size_t>(done * width), '#');
  bar.resize(width, '.');
  const double left = (now - first_seconds_) * (1 - done) / (done - first_done_);
  std::cerr << erase_line + ("[" + bar + "] ") + std::to_string(static_cast<int>(100 * done)) +
                   "%, " + (done < 1 ? duration(left) + " left" : "finishing");
}

}  // namespace idwgrid::app
