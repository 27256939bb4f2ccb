// Arrays that several threads fill.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace idwgrid {

/// Asks for the memory in huge pages, where the system has them: it then faults in several times
/// faster.
void prefer_huge_pages(void* memory, std::size_t bytes);

template <typename Value>
struct UntouchedAllocator : std::allocator<Value> {
  static_assert(std::is_trivially_copyable_v<Value>);
  UntouchedAllocator() = default;
  template <typename Other>
  explicit UntouchedAllocator(const UntouchedAllocator<Other>& /*other*/) {}
  template <typename Other>
  struct rebind {  // NOLINT(readability-identifier-naming)
    using other = UntouchedAllocator<Other>;
  };

  Value* allocate(std::size_t count) {
    Value* memory = std::allocator<Value>::allocate(count);
    prefer_huge_pages(memory, count * sizeof(Value));
    return memory;
  }
  void construct(Value* /*place*/) {}
  void construct(Value* place, const Value& value) { *place = value; }
};

/// Growing it leaves the new elements unset, so that each page is first touched by the thread that
/// fills it. Clearing them on one thread would take longer than the work.
template <typename Value>
using BigVector = std::vector<Value, UntouchedAllocator<Value>>;

}  // namespace idwgrid
