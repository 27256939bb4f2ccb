// Text in other encodings than UTF-8.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/message.hpp"

namespace idwgrid::text {

/// Fills the buffer, unless the input ends first, and returns the count. Throws InputError.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// `bytes`, which are in `encoding`, as UTF-8; as they are where it is empty. Throws UsageError for
/// an unknown encoding, and reading throws InputError for bytes that aren't in it.
[[nodiscard]] ByteSource as_utf8(ByteSource bytes, const std::string& encoding,
                                 const std::string& file);

/// Throws UsageError for an unknown encoding.
void check_encoding(const std::string& encoding);

/// The cause and the way out, for text that isn't UTF-8.
[[nodiscard]] Prose encoding_fault(std::string_view text);

/// Throws InputError with that, for text that is about to be compared or to name something.
void require_utf8(std::string_view text, const Location& where);

}  // namespace idwgrid::text
