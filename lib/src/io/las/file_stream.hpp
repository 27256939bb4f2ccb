// A file as a stream, also where it is in an archive.
#pragma once

#include <istream>
#include <memory>
#include <string>

namespace idwgrid::las {

/// It has failed already where `path`, which is as input_path gives it, can't be opened.
[[nodiscard]] std::shared_ptr<std::istream> open_stream(const std::string& path);

}  // namespace idwgrid::las
