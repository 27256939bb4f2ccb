#include "io/las/file_stream.hpp"

#include <cstdio>
#include <fstream>
#include <vector>

#include "io/gdal/messages.hpp"
#include "io/gdal/paths.hpp"

namespace idwgrid::las {
namespace {

class VirtualStream : private std::streambuf, public std::istream {
 public:
  explicit VirtualStream(const std::string& path)
      : std::istream(this), file_(open_for_reading(path)) {
    if (!file_) setstate(failbit);
  }

 private:
  using Position = std::streambuf::pos_type;
  using Offset = std::streambuf::off_type;
  using Traits = std::streambuf::traits_type;

  Traits::int_type underflow() override {
    const GdalMessages messages;
    const std::size_t count = VSIFReadL(buffer_.data(), 1, buffer_.size(), file_.get());
    if (count == 0 || !messages.failures.empty()) return Traits::eof();
    setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
    return Traits::to_int_type(buffer_[0]);
  }

  Position seekoff(Offset offset, seekdir from, openmode mode) override {
    if (from == cur) offset += told() - (egptr() - gptr());
    if (from == end) {
      const GdalMessages unheard;
      setg(nullptr, nullptr, nullptr);
      if (VSIFSeekL(file_.get(), 0, SEEK_END) != 0) return -1;
      offset += told();
    }
    return seekpos(offset, mode);
  }

  Position seekpos(Position position, openmode /*mode*/) override {
    // Going back in a compressed file is slow, so the buffer is kept where it can be.
    const Offset back = told() - position;
    if (back >= 0 && back <= egptr() - eback()) {
      setg(eback(), egptr() - back, egptr());
      return position;
    }
    const GdalMessages unheard;
    setg(nullptr, nullptr, nullptr);
    return position >= 0 && VSIFSeekL(file_.get(), position, SEEK_SET) == 0 ? position
                                                                            : Position(-1);
  }

  [[nodiscard]] Offset told() const { return static_cast<Offset>(VSIFTellL(file_.get())); }

  std::shared_ptr<VSILFILE> file_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16U);
};

}  // namespace

std::shared_ptr<std::istream> open_stream(const std::string& path) {
  if (InputPath{path}.is_virtual()) return std::make_shared<VirtualStream>(path);
  return std::make_shared<std::ifstream>(path, std::ios::binary);
}

}  // namespace idwgrid::las
