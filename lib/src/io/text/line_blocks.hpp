// A file of any size, a few megabytes of whole lines at a time.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace idwgrid::text {

class LineBlocks {
 public:
  /// Reads the first block, less any byte-order mark. Throws InputError.
  explicit LineBlocks(std::filesystem::path path);

  [[nodiscard]] std::string_view text() const { return text_; }

  /// Whether text() reaches the end of the file.
  [[nodiscard]] bool is_last() const { return is_last_; }

  /// Drops the first `used` bytes of text() and reads on.
  void advance(std::size_t used);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> file_;
  std::unique_ptr<char[]> buffer_;
  /// What follows text() in the buffer: the start of a line.
  std::size_t unfinished_ = 0;
  std::string_view text_;
  bool is_last_ = false;
};

}  // namespace idwgrid::text
