#include "io/table/blocks.hpp"

#include <cstring>
#include <utility>

#include "idwgrid/errors.hpp"
#include "io/table/records.hpp"

namespace idwgrid::text {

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

std::size_t LineBlocks::skip_lines(const ReadOptions& options) {
  const std::size_t header = options.header.value_or(0);
  if (header > 0 && header <= options.skip_lines) {
    throw UsageError(prose("skip-lines"_option, " passes over the line that ", "header"_option,
                           " names\nBoth count from the top of the file. Keep one of them."));
  }
  const std::size_t count = header > 0 ? header - 1 : options.skip_lines;
  if (count == 0) return 0;
  std::size_t used = 0;
  for (std::size_t line = 0; line <= count; ++line) {
    if (used == text_.size() && !is_last_) advance(std::exchange(used, 0));
    if (used == text_.size()) {
      throw InputError(prose(Location{name_}, header > 0 ? "header"_option : "skip-lines"_option,
                             " ", header > 0 ? header : count, " leaves nothing of its ",
                             counted(line, "line"),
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
  return count;
}

std::string LineBlocks::rest() {
  std::string all(text_);
  while (!is_last_) {
    advance(text_.size());
    all += text_;
  }
  return all;
}

}  // namespace idwgrid::text
