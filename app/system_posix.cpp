#include <sched.h>
#include <unistd.h>

#include <csignal>

#include "system.hpp"

namespace idwgrid::app {

#ifdef __GLIBC__
namespace {

/// Those that the program may run on, while they are hidden.
cpu_set_t hidden_processors;

/// GDAL may load OpenBLAS, which at once starts a thread with a large buffer for each further
/// processor. Under a limit on memory those threads try for ever, and the program never exits.
/// Nothing here uses them, and it is too early to set OPENBLAS_NUM_THREADS, so the libraries see
/// only one processor while they load.
void hide_processors() {
  const int current = sched_getcpu();
  if (current < 0 || sched_getaffinity(0, sizeof(cpu_set_t), &hidden_processors) != 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(current, &one);
  sched_setaffinity(0, sizeof(cpu_set_t), &one);
}

// The loader calls these before it initialises any library.
__attribute__((used, section(".preinit_array"))) void (*const before_libraries)() = hide_processors;

}  // namespace
#endif

void prepare_process() {
#ifdef __GLIBC__
  if (CPU_COUNT(&hidden_processors) > 0)
    sched_setaffinity(0, sizeof(cpu_set_t), &hidden_processors);
#endif
  // A write past the limit on a file's size would otherwise kill the program.
  std::signal(SIGXFSZ, SIG_IGN);
}

bool errors_go_to_terminal() {
  return isatty(STDERR_FILENO) != 0;
}

void wait_for_end_of_input() {
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) > 0;) {
  }
}

std::vector<std::string> expand_wildcards(const std::string& name) {
  return {name};
}

void on_stopping_signals(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // What the caller ignores, as nohup does, stays ignored.
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void ask_self_to_stop() {
  std::raise(SIGTERM);
}

}  // namespace idwgrid::app
