// Loops over several host threads.
#pragma once

#include <cstddef>
#include <functional>

namespace idwgrid {

/// `wanted`, capped at the processors that this process may use; all of them for 0.
[[nodiscard]] unsigned thread_count(unsigned wanted);

/// Calls `work(first, last)` for each run of `grain` indices below `count`, on up to `threads`
/// threads (0 for all). The runs are the same for any number of threads. Rethrows the first
/// exception once every thread has stopped.
void parallel_for(std::size_t count, std::size_t grain, unsigned threads,
                  const std::function<void(std::size_t first, std::size_t last)>& work);

}  // namespace idwgrid
