#include "base/big_vector.hpp"

#include <sys/mman.h>

namespace idwgrid {

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20U;
  if (std::align(page, page, memory, bytes) != nullptr) {
    madvise(memory, bytes / page * page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace idwgrid
