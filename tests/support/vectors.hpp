// Runs the host's code with each kind of vector that this processor has.
#pragma once

#include "task/simd_targets.hpp"
// That must come first.
#include <hwy/targets.h>

namespace idwgrid::test {

/// Calls `check(name)` for each kind, the widest first.
template <typename Check>
void for_each_vector_kind(const Check& check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto kind : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(kind);
    check(hwy::TargetName(kind));
  }
}

}  // namespace idwgrid::test
