// Compiled programs in the user's cache folder. The cache only saves time: a file that is missing,
// damaged or can't be written costs one compilation.
#pragma once

#include <string>
#include <vector>

namespace idwgrid::opencl {

using Binary = std::vector<unsigned char>;

/// `key` holds everything that the binary depends on. Empty where there is none.
[[nodiscard]] Binary load_cached_program(const std::string& key);

void store_cached_program(const std::string& key, const Binary& binary);

/// Adds to the seconds that runs have lost by not compiling for `key`, and says whether they now
/// come to `compiling`, in which case the count starts again.
[[nodiscard]] bool add_lost_time(const std::string& key, double seconds, double compiling);

}  // namespace idwgrid::opencl
