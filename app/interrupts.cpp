#include "interrupts.hpp"

#include <atomic>
#include <csignal>
#include <utility>

namespace idwgrid::app {
namespace {

std::atomic<int> received = 0;

extern "C" void note_signal(int number) {
  received = number;
}

}  // namespace

void defer_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // What the caller ignores, as nohup does, stays ignored.
    if (std::signal(number, note_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

bool is_interrupted() {
  return received != 0;
}

Progress interruptible(Progress shown) {
  return [shown = std::move(shown)](double done) {
    if (done == 0) defer_interrupts();
    return shown(done) && !is_interrupted();
  };
}

void end_if_interrupted() {
  if (received == 0) return;
  std::signal(received, SIG_DFL);
  std::raise(received);
}

}  // namespace idwgrid::app
