#include "interrupts.hpp"

#include <atomic>
#include <csignal>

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
  // A limit on file size then fails the write, instead of killing the program.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted() {
  return received != 0;
}

void end_by_interrupt() {
  std::signal(received, SIG_DFL);
  std::raise(received);
}

}  // namespace idwgrid::app
