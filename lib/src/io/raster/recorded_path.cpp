#include "io/raster/recorded_path.hpp"

#include <fstream>
#include <iterator>

namespace idwgrid {
namespace {

/// It is the header's description.
bool drop_from_envi(const std::filesystem::path& path) {
  for (const auto& entry : std::filesystem::directory_iterator(path.parent_path())) {
    if (entry.path().extension() != ".hdr") continue;
    std::ifstream in(entry.path(), std::ios::binary);
    std::string header(std::istreambuf_iterator<char>(in), {});
    const std::size_t start = header.find(path.string());
    if (start == std::string::npos) continue;
    header.replace(start, path.string().size(), path.filename().string());
    return (std::ofstream(entry.path(), std::ios::binary) << header << std::flush).good();
  }
  return true;
}

/// It is a field of the file's header, padded with spaces.
bool drop_from_pcidsk(const std::filesystem::path& path) {
  constexpr std::streamoff field_start = 48;
  constexpr std::size_t field_bytes = 64;
  std::string name = path.filename().string();
  name.resize(field_bytes, ' ');
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  return (file.seekp(field_start) << name << std::flush).good();
}

}  // namespace

bool drop_recorded_folder(const std::filesystem::path& path, const std::string& format) {
  if (format == "ENVI") return drop_from_envi(path);
  return format != "PCIDSK" || drop_from_pcidsk(path);
}

}  // namespace idwgrid
