#pragma once

#include <string>

namespace idwgrid::test {

/// The message of the `Expected` that `call` throws, or a word that it threw none.
template <typename Expected, typename Call>
std::string failure(Call call) {
  try {
    call();
  } catch (const Expected& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace idwgrid::test
