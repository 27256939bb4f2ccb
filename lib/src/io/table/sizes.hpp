// The pieces that a table is read in. Fuzzers make them small, so that short inputs cross their
// ends.
#pragma once

#include <cstddef>

namespace idwgrid::text {

#ifdef IDWGRID_FUZZING
inline constexpr std::size_t block_bytes = 512;
inline constexpr std::size_t stretch_bytes = 48;
inline constexpr std::size_t footer_bytes = 24;
#else
/// What is held at a time, and so the longest line.
inline constexpr std::size_t block_bytes = std::size_t{4} << 20U;
/// What a thread parses at a time.
inline constexpr std::size_t stretch_bytes = std::size_t{128} << 10U;
/// The end of a table in which rows of totals are looked for.
inline constexpr std::size_t footer_bytes = std::size_t{16} << 10U;
#endif

}  // namespace idwgrid::text
