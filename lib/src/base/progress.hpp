#pragma once

#include "idwgrid/engine.hpp"
#include "idwgrid/errors.hpp"

namespace idwgrid {

/// Throws Cancelled where `progress`, which may be empty, wants to stop. A writer reports 0 before
/// it makes its first file, and 1 before it replaces any.
inline void report_progress(const Progress& progress, double done) {
  if (progress && !progress(done)) throw Cancelled();
}

}  // namespace idwgrid
