#include "io/text/line_blocks.hpp"

#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

constexpr std::size_t block_bytes = std::size_t{4} << 20U;

[[noreturn]] void fail(const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(message(path.string(), ": can't be read: ", cause));
}

}  // namespace

LineBlocks::LineBlocks(std::filesystem::path path)
    : path_(std::move(path)),
      buffer_(std::make_unique_for_overwrite<char[]>(block_bytes)),
      text_(buffer_.get(), 0) {
  file_.reset(std::fopen(path_.c_str(), "rb"));
  if (!file_) fail(path_);
  advance(0);
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
}

void LineBlocks::advance(std::size_t used) {
  const std::size_t kept = text_.size() - used + unfinished_;
  std::memmove(buffer_.get(), text_.data() + used, kept);
  const std::size_t size =
      kept + std::fread(buffer_.get() + kept, 1, block_bytes - kept, file_.get());
  if (std::ferror(file_.get()) != 0) fail(path_);
  is_last_ = size < block_bytes;
  text_ = {buffer_.get(), size};
  if (!is_last_) {
    // A final CR may be half of a CRLF.
    if (text_.ends_with('\r')) text_.remove_suffix(1);
    const std::size_t line_end = text_.find_last_of("\r\n");
    if (line_end == std::string_view::npos) {
      throw InputError(message(path_.string(), ": a line is over ", block_bytes >> 20U,
                               " MiB long, so this is no table of points"));
    }
    text_ = text_.substr(0, line_end + 1);
  }
  unfinished_ = size - text_.size();
}

}  // namespace idwgrid::text
