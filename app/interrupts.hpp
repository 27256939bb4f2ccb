// Ctrl-C and its kin end the program at once, except while it has a half-written output to remove.
#pragma once

#include "idwgrid/engine.hpp"

namespace idwgrid::app {

/// From this call on, a first signal to stop only sets is_interrupted().
void defer_interrupts();
[[nodiscard]] bool is_interrupted();

/// Does both for a writer, which reports 0 before it makes a file.
[[nodiscard]] Progress interruptible(Progress shown);

/// Acts as on SIGTERM once standard input closes. On Windows, no program can send that signal.
void interrupt_at_end_of_input();

/// Dies of any signal that was put off, so that a calling script stops too.
void end_if_interrupted();

}  // namespace idwgrid::app
