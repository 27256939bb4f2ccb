// Ctrl-C and its kin, put off until a half-written output has been removed.
#pragma once

namespace idwgrid::app {

/// From here on, a signal to stop only makes interrupted() true.
void defer_interrupts();

[[nodiscard]] bool interrupted();

/// Dies of the signal that was put off, so that a calling script stops too.
void end_by_interrupt();

}  // namespace idwgrid::app
