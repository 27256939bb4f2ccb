#include <cstddef>
#include <cstdint>

#include "fuzz/targets.hpp"
#include "idwgrid/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  if (size == 0) return 0;
  try {
    idwgrid::fuzz::IDWGRID_FUZZ_TARGET({reinterpret_cast<const char*>(bytes), size});
  } catch (const idwgrid::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
