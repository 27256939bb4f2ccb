#include "interrupts.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include "system.hpp"

namespace idwgrid::app {
namespace {

std::atomic<int> received = 0;

std::atomic<std::chrono::steady_clock::time_point> received_at;

/// A second signal ends the program at once, unless it comes with the first, as from timeout(1).
extern "C" void note_signal(int number) {
  const auto now = std::chrono::steady_clock::now();
  if (received == 0) {
    received_at = now;
    received = number;
  } else if (now - received_at.load() > std::chrono::milliseconds(100)) {
    end_if_interrupted();
  }
}

}  // namespace

void defer_interrupts() {
  on_stopping_signals(note_signal);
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

void interrupt_at_end_of_input() {
  std::thread([] {
    wait_for_end_of_input();
    ask_self_to_stop();
  }).detach();
}

void end_if_interrupted() {
  if (received != 0) die_of(received);
}

}  // namespace idwgrid::app
