// A file of any size, a few megabytes of whole lines at a time.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/table/byte_source.hpp"

namespace idwgrid::text {

class LineBlocks {
 public:
  /// Reads the first block, less any byte-order mark. Throws InputError.
  explicit LineBlocks(const std::filesystem::path& path, const std::string& encoding = "");
  LineBlocks(std::string name, ByteSource read);

  /// What messages call the input.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] std::string_view text() const { return text_; }

  /// Whether text() reaches the end of the file.
  [[nodiscard]] bool is_last() const { return is_last_; }

  /// Drops the first `used` bytes of text() and reads on.
  void advance(std::size_t used);

  /// Drops the first lines. Throws InputError where no line is left.
  void skip_lines(std::size_t count);

  /// text() and all the blocks after it, joined.
  [[nodiscard]] std::string rest();

 private:
  std::string name_;
  ByteSource read_;
  std::unique_ptr<char[]> buffer_;
  /// What follows text() in the buffer: the start of a line.
  std::size_t unfinished_ = 0;
  std::string_view text_;
  bool is_last_ = false;
};

/// All the blocks, joined. Throws InputError.
[[nodiscard]] std::string whole_text(const std::filesystem::path& path);

/// What messages call the input.
[[nodiscard]] std::string input_name(const std::filesystem::path& path);

}  // namespace idwgrid::text
