// Ctrl-C and its kin end the program at once, except while it has a half-written output to remove.
#pragma once

#include "idwgrid/engine.hpp"

namespace idwgrid::app {

/// For a writer, which calls it before making any file. From that call on, a signal to stop only
/// makes it return false. It passes the rest of the progress on to `shown`, which may be empty.
[[nodiscard]] Progress interruptible(Progress shown = {});

/// Dies of any signal that was put off, so that a calling script stops too.
void end_if_interrupted();

}  // namespace idwgrid::app
