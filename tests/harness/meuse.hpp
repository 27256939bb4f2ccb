#pragma once

#include <string>

namespace idwgrid::test {

/// The text of samples/meuse.csv, compiled in so that the programs need no source tree.
inline std::string meuse_table() {
  return {
#include "meuse.inc"
  };
}

}  // namespace idwgrid::test
