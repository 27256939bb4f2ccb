#include "io/table/line_blocks.hpp"

#include <cstring>
#include <utility>

#include "idwgrid/errors.hpp"
#include "io/table/encoding.hpp"
#include "io/table/records.hpp"
#include "io/table/sizes.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {

LineBlocks::LineBlocks(const std::filesystem::path& path, const std::string& encoding)
    : LineBlocks(input_name(path),
                 as_utf8(open_bytes(path, input_name(path)), encoding, input_name(path))) {}

LineBlocks::LineBlocks(std::string name, ByteSource read)
    : name_(std::move(name)),
      read_(std::move(read)),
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
      throw InputError(
          prose(Location{name_}, "a line is over ", block_bytes >> 20U,
                " MiB long, so this is no table or list\nGive text with a row on each line."));
    }
    text_ = text_.substr(0, line_end + 1);
  }
  unfinished_ = size - text_.size();
}

void LineBlocks::skip_lines(std::size_t count) {
  if (count == 0) return;
  std::size_t used = 0;
  for (std::size_t line = 0; line <= count; ++line) {
    if (used == text_.size() && !is_last_) advance(std::exchange(used, 0));
    if (used == text_.size()) {
      throw InputError(prose(Location{name_}, "skip-lines"_option, " ", count,
                             " leaves nothing of its ", counted(line, "line"),
                             "\nSkip only the lines above the header or the first row."));
    }
    if (line < count) used = next_line(text_, used);
  }
  // The sample needs a full block.
  if (is_last_) {
    text_.remove_prefix(used);
  } else {
    advance(used);
  }
}

std::string LineBlocks::rest() {
  std::string all(text_);
  while (!is_last_) {
    advance(text_.size());
    all += text_;
  }
  return all;
}

std::string whole_text(const std::filesystem::path& path) {
  return LineBlocks(path).rest();
}

std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

}  // namespace idwgrid::text
