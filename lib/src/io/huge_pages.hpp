#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <memory>

namespace idwgrid {

/// Advises that a large array, not yet touched, will be filled. Linux then faults it in 2 MiB at a
/// time, at a fraction of the cost. Advice that isn't taken changes nothing else.
template <typename Value>
void prefer_huge_pages([[maybe_unused]] Value* first, [[maybe_unused]] std::size_t count) {
#ifdef MADV_HUGEPAGE
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* start = first;
  std::size_t bytes = count * sizeof(Value);
  if (std::align(page, page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace idwgrid
