#include "io/table/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <utility>

namespace idwgrid::text {
namespace {

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

Converter converter_from(const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw UsageError(prose("encoding"_option,
                           " takes a name such as CP1252, ISO-8859-2 or UTF-16, not ",
                           shown(encoding), "\niconv -l lists the names."));
  }
  return {opened, iconv_close};
}

class Recoder {
 public:
  Recoder(ByteSource bytes, const std::string& encoding, std::string file)
      : bytes_(std::move(bytes)),
        converter_(converter_from(encoding)),
        encoding_(encoding),
        file_(std::move(file)) {}

  std::size_t read(char* buffer, std::size_t size) {
    while (ready_.size() < size && !has_ended_) convert_more();
    const std::size_t count = ready_.copy(buffer, size);
    ready_.erase(0, count);
    return count;
  }

 private:
  void convert_more() {
    constexpr std::size_t piece = 1U << 16U;
    const std::size_t kept = raw_.size();
    raw_.resize(kept + piece);
    raw_.resize(kept + bytes_(raw_.data() + kept, piece));
    has_ended_ = raw_.size() < kept + piece;

    // No byte becomes more than four characters of three bytes.
    converted_.resize(12 * raw_.size());
    char* from = raw_.data();
    char* to = converted_.data();
    std::size_t left = raw_.size();
    std::size_t room = converted_.size();
    iconv(converter_.get(), &from, &left, &to, &room);
    const bool awaits_rest = left > 0 && errno == EINVAL && !has_ended_;
    const bool has_failed = left > 0 && !awaits_rest;
    // Some encodings hold a letter back, in case an accent follows.
    if (has_ended_) iconv(converter_.get(), nullptr, nullptr, &to, &room);
    line_ += static_cast<std::size_t>(std::count(converted_.data(), to, '\n'));
    if (has_failed) {
      throw InputError(prose(Location{file_, line_}, "the text isn't in ", shown(encoding_),
                             "\nName the encoding that it was saved in with ", "encoding"_option,
                             ", such as CP1252 or UTF-16."));
    }
    ready_.append(converted_.data(), to);
    raw_.erase(0, raw_.size() - left);
  }

  ByteSource bytes_;
  Converter converter_;
  std::string encoding_;
  std::string file_;
  /// The start of a character that the last piece cut.
  std::string raw_;
  std::string converted_;
  std::string ready_;
  std::size_t line_ = 1;
  bool has_ended_ = false;
};

}  // namespace

ByteSource as_utf8(ByteSource bytes, const std::string& encoding, const std::string& file) {
  if (encoding.empty()) return bytes;
  const auto recoder = std::make_shared<Recoder>(std::move(bytes), encoding, file);
  return [recoder](char* buffer, std::size_t size) { return recoder->read(buffer, size); };
}

void check_encoding(const std::string& encoding) {
  if (!encoding.empty()) converter_from(encoding);
}

Prose encoding_fault(std::string_view text) {
  const bool is_wide = text.find('\0') != std::string_view::npos;
  return prose(shown(text), " isn't UTF-8 text\nName its encoding, such as ", "encoding"_option,
               is_wide ? " UTF-16 for what Windows calls Unicode."
                       : " CP1252 for Windows in western Europe and the Americas.");
}

void require_utf8(std::string_view text, const Location& where) {
  if (!is_utf8(text)) throw InputError(prose(where, encoding_fault(text)));
}

}  // namespace idwgrid::text
