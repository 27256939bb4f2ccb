// Hints that only some compilers take, and what only some standard libraries have.
#pragma once

#include <charconv>

#ifdef __GNUC__
#define IDWGRID_PRAGMA(words) _Pragma(#words)
#define IDWGRID_UNROLL(times) IDWGRID_PRAGMA(GCC unroll times)
/// After a lambda's parameters.
#define IDWGRID_ALWAYS_INLINE __attribute__((always_inline))
#define IDWGRID_PREFETCH(address) __builtin_prefetch(address)
#else
#define IDWGRID_UNROLL(times)
#define IDWGRID_ALWAYS_INLINE
#define IDWGRID_PREFETCH(address)
#endif

#ifndef __cpp_lib_to_chars
#include <fast_float/fast_float.h>
#endif

namespace idwgrid {

/// std::from_chars, also for the real numbers that libc++ doesn't read.
template <typename Number>
std::from_chars_result number_from_chars(const char* first, const char* last, Number& number) {
#ifndef __cpp_lib_to_chars
  if constexpr (std::is_floating_point_v<Number>) {
    const auto [stop, error] = fast_float::from_chars(first, last, number);
    return {stop, error};
  } else
#endif
    return std::from_chars(first, last, number);
}

}  // namespace idwgrid
