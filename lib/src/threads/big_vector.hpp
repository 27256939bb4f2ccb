// Arrays that several threads fill.
#pragma once

#include <memory>
#include <type_traits>
#include <vector>

namespace idwgrid {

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

  void construct(Value* /*place*/) {}
  void construct(Value* place, const Value& value) { *place = value; }
};

/// Growing it leaves the new elements unset, so that each page is first touched by the thread that
/// fills it. Clearing them on one thread would take longer than the work.
template <typename Value>
using BigVector = std::vector<Value, UntouchedAllocator<Value>>;

}  // namespace idwgrid
