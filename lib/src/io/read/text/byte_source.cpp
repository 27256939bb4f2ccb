#include "io/read/text/byte_source.hpp"

#include <cpl_vsi.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/message.hpp"
#include "idwgrid/errors.hpp"
#include "io/gdal/messages.hpp"

namespace idwgrid::text {
namespace {

[[noreturn]] void fail_with_errno(const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  throw InputError(prose(Location{name}, "can't be read: ", cause));
}

ByteSource gzip_bytes(const std::filesystem::path& path, const std::string& name) {
  const Prose damaged = prose(Location{name},
                              "can't be read: it is damaged, cut short or no gzip file\n"
                              "Check it with gzip --test.");
  const GdalMessages quiet;
  VSILFILE* opened = VSIFOpenL(("/vsigzip/" + path.string()).c_str(), "rb");
  if (opened == nullptr) throw InputError(damaged);
  const std::shared_ptr<VSILFILE> file(opened, VSIFCloseL);
  return [=](char* buffer, std::size_t size) {
    const GdalMessages messages;
    const std::size_t count = VSIFReadL(buffer, 1, size, file.get());
    if (!messages.failures.empty()) throw InputError(damaged);
    return count;
  };
}

}  // namespace

ByteSource open_bytes(const std::filesystem::path& path, const std::string& name) {
  std::FILE* opened = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (opened == nullptr) fail_with_errno(name);
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* stream) {
    if (stream != stdin) std::fclose(stream);
  });
  if (lower_case(path.extension().string()) == ".gz") return gzip_bytes(path, name);
  return [=](char* buffer, std::size_t size) {
    const std::size_t count = std::fread(buffer, 1, size, file.get());
    if (std::ferror(file.get()) != 0) fail_with_errno(name);
    return count;
  };
}

}  // namespace idwgrid::text
