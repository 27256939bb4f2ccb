// The planner's model of how long things take. It depends on the job and the device alone, never on
// a clock or a cache, so the same command always makes the same choice.
#pragma once

#include "methods/arithmetic.hpp"

namespace idwgrid::costs {

/// Loading the drivers to see what devices there are. A job that the host finishes sooner doesn't.
[[nodiscard]] double driver_start();

/// Opening a device and loading its cached programs; 0 for the host.
[[nodiscard]] double device_start(const Processor& processor);

/// One point's share of one target's sums, with the whole processor at work on patches.
[[nodiscard]] double pair(const Job& job, const Processor& processor, const Arithmetic& arithmetic);

/// The same where the weight goes through memory.
[[nodiscard]] double stored_pair(const Job& job, const Processor& processor,
                                 const Arithmetic& arithmetic);

/// Packing the points, and storing the values.
[[nodiscard]] double transfers(const Job& job, const Processor& processor);

/// Work that takes one host thread `nanoseconds`, spread over the job's threads.
[[nodiscard]] double on_host_threads(const Job& job, double nanoseconds);

}  // namespace idwgrid::costs
