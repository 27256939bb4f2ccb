#include "progress_bar.hpp"

#include <unistd.h>

#include <cmath>
#include <iostream>
#include <string>

#include "model/checks.hpp"

namespace idwgrid::app {
namespace {

constexpr std::size_t width = 30;
constexpr const char* erase_line = "\r\033[K";

std::string duration(double seconds) {
  if (seconds < 100) return message(std::ceil(seconds), " s");
  if (seconds < 6000) return message(std::round(seconds / 60), " min");
  return message(std::round(seconds / 360) / 10, " h");
}

}  // namespace

ProgressBar::ProgressBar(bool wanted) : wanted_(wanted && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::cerr << erase_line;
}

Progress ProgressBar::callback() {
  return [this](double done) {
    show(done);
    return true;
  };
}

void ProgressBar::show(double done) {
  if (!wanted_) return;
  const double now = watch_.seconds();
  if (first_done_ < 0) {
    first_done_ = done;
    first_seconds_ = now;
  }
  if (now < next_drawing_ || done <= first_done_) return;
  next_drawing_ = now + 0.1;
  drawn_ = true;

  std::string bar(static_cast<std::size_t>(done * width), '#');
  bar.resize(width, '.');
  const double left = (now - first_seconds_) * (1 - done) / (done - first_done_);
  std::cerr << message(erase_line, "[", bar, "] ", std::floor(100 * done), "%, ",
                       done < 1 ? duration(left) + " left" : "finishing");
}

}  // namespace idwgrid::app
