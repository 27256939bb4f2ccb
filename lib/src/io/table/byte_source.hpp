// The bytes of a file, one in an archive, or standard input.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

namespace idwgrid::text {

/// Fills the buffer, unless the input ends first, and returns the count. Throws InputError.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// "-" is standard input. `name` starts each error's message. A raster or a document is refused.
[[nodiscard]] ByteSource open_bytes(const std::filesystem::path& path, const std::string& name);

}  // namespace idwgrid::text
