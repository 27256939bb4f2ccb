#include "io/text/line_blocks.hpp"

#include <cstring>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

constexpr std::size_t block_bytes = std::size_t{4} << 20U;

}  // namespace

LineBlocks::LineBlocks(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      read_(open_bytes(path, name_)),
      buffer_(std::make_unique_for_overwrite<char[]>(block_bytes)),
      text_(buffer_.get(), 0) {
  advance(0);
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
}

void LineBlocks::advance(std::size_t used) {
  const std::size_t kept = text_.size() - used + unfinished_;
  std::memmove(buffer_.get(), text_.data() + used, kept);
  const std::size_t size = kept + read_(buffer_.get() + kept, block_bytes - kept);
  is_last_ = size < block_bytes;
  text_ = {buffer_.get(), size};
  if (!is_last_) {
    // A final CR may be half of a CRLF.
    if (text_.ends_with('\r')) text_.remove_suffix(1);
    const std::size_t line_end = text_.find_last_of("\r\n");
    if (line_end == std::string_view::npos) {
      throw InputError(message(name_, ": a line is over ", block_bytes >> 20U,
                               " MiB long, so this is no table of points"));
    }
    text_ = text_.substr(0, line_end + 1);
  }
  unfinished_ = size - text_.size();
}

}  // namespace idwgrid::text
