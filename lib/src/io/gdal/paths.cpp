#include "io/gdal/paths.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <vector>

#include "base/message.hpp"
#include "io/gdal/messages.hpp"

namespace idwgrid {
namespace {

bool is_on_disk(const std::filesystem::path& name) {
  std::error_code absent;
  return std::filesystem::exists(name, absent);
}

/// DRIVER:FILE or DRIVER:FILE:LAYER, where the file may be in quotes. Other names stay as they are.
InputPath without_driver(const std::string& name) {
  const std::size_t colon = name.find(':');
  // One letter is a drive.
  if (colon == std::string::npos || colon < 2 || name.find('/') < colon || is_on_disk(name))
    return {name};
  register_drivers();
  if (GDALGetDriverByName(name.substr(0, colon).c_str()) == nullptr) return {name};
  std::string rest = name.substr(colon + 1);
  std::erase(rest, '"');
  for (const std::size_t end : {rest.size(), rest.rfind(':')}) {
    const std::string file = rest.substr(0, end);
    if (is_on_disk(file_on_disk(file)))
      return {file, end < rest.size() ? rest.substr(end + 1) : ""};
  }
  return {name};
}

/// GDAL's prefix for the files in it. Empty for what isn't named as an archive.
std::string archive_prefix(const std::string& file) {
  if (has_extension(file, {".zip"})) return "/vsizip/";
  const bool is_tar =
      has_extension(file, {".tar", ".tgz"}) || lower_case(file).ends_with(".tar.gz");
  return is_tar ? "/vsitar/" : "";
}

/// What comes with data, and holds no points.
bool is_companion(const std::filesystem::path& member,
                  const std::set<std::filesystem::path>& datasets) {
  const std::string name = lower_case(member.filename().string());
  const auto starts = [&](const char* start) { return name.starts_with(start); };
  const bool is_document = std::ranges::any_of(
      std::initializer_list<const char*>{"readme", "read_me", "read me", "license", "licence",
                                         "copying", "citation", "metadata"},
      starts);
  return is_document || starts(".") || member.string().starts_with("__MACOSX/") ||
         has_extension(
             name, {".pdf", ".md", ".htm", ".html", ".doc", ".docx", ".rtf", ".png", ".jpg", ".xml",
                    ".xsd", ".gfs", ".prj", ".cpg", ".csvt", ".lax", ".qml", ".qmd", ".lyr"}) ||
         (!has_extension(name, {".shp", ".tab", ".mif"}) &&
          datasets.contains(member.parent_path() / member.stem()));
}

/// The files that may hold points, in order. None stands for the folder itself, which GDAL reads as
/// layers where it holds shapefiles or the like.
std::vector<std::string> data_files(const std::string& folder, const std::string& name) {
  const GdalMessages unheard;
  const NoIndexFiles tidy;
  const CPLStringList listed(VSIReadDirRecursive(folder.c_str()));
  std::set<std::string> files;
  std::set<std::filesystem::path> datasets;
  for (int i = 0; i < listed.size(); ++i) {
    const std::string file = listed[i];
    if (file.ends_with('/')) continue;
    const std::filesystem::path member(file);
    if (!member.has_parent_path() && has_extension(file, {".shp", ".map", ".mif", ".gdbtable"}))
      return {};
    if (has_extension(file, {".shp", ".map", ".mif"}))
      datasets.insert(member.parent_path() / member.stem());
    files.insert(has_extension(member.parent_path().string(), {".gdb"})
                     ? member.parent_path().string()
                     : file);
  }
  if (files.empty()) {
    throw InputError(
        prose(FileName{name}, " is empty, damaged or no archive\nCopy or pack it again."));
  }
  std::vector<std::string> data(files.begin(), files.end());
  std::erase_if(data, [&](const std::string& file) { return is_companion(file, datasets); });
  return data.empty() ? std::vector(files.begin(), files.end()) : data;
}

[[noreturn]] void refuse_several(const std::string& name, const std::string& folder,
                                 const std::vector<std::string>& files) {
  constexpr std::size_t max_listed = 12;
  Prose text = prose(FileName{name}, " holds ", files.size(),
                     " files that may have points\nGive those that you want by these names:");
  for (std::size_t i = 0; i < std::min(files.size(), max_listed); ++i)
    text.add(message("\n  ", folder, '/', files[i]));
  if (files.size() > max_listed) text.add(message("\n  and ", files.size() - max_listed, " more"));
  throw InputError(text);
}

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

bool has_extension(const std::string& file, std::initializer_list<const char*> extensions) {
  const std::string own = std::filesystem::path(file).extension().string();
  return std::ranges::any_of(extensions,
                             [&](const char* each) { return EQUAL(own.c_str(), each); });
}

InputPath input_path(const std::string& name) {
  InputPath input = without_driver(name);
  std::string& path = input.path;
  if (!is_on_disk(path) && !input.is_virtual()) {
    // An archive may stand as a folder in the name.
    const std::string archive = file_on_disk(path);
    if (archive == path || archive_prefix(archive).empty()) return input;
    path.insert(0, archive_prefix(archive));
  }
  // An archive can be made to hold itself.
  constexpr int max_depth = 3;
  for (int depth = 0; depth < max_depth && !archive_prefix(path).empty(); ++depth) {
    std::error_code absent;
    if (std::filesystem::is_directory(path, absent)) break;
    const std::string prefix = archive_prefix(path);
    const bool is_opened =
        path.starts_with(prefix) && path.substr(prefix.size()) == file_on_disk(path);
    if (!is_opened) path = input.is_virtual() ? message(prefix, '{', path, '}') : prefix + path;
    const std::vector<std::string> files = data_files(path, name);
    if (files.empty()) return input;
    if (files.size() > 1) refuse_several(name, path, files);
    input.member = files[0];
    path += '/' + input.member;
  }
  const bool is_opened = path.starts_with("/vsigzip/");
  if (has_extension(path, {".gz"}) && !is_opened) path.insert(0, "/vsigzip/");
  return input;
}

std::string file_on_disk(const std::string& name) {
  if (is_on_disk(name)) return name;
  std::string rest = without_driver(name).path;
  while (rest.starts_with("/vsi") ||
         (rest != name && rest.starts_with("vsi") && !is_on_disk(rest))) {
    const std::size_t end = rest.find(rest.starts_with("/vsisubfile/") ? ',' : '/', 1);
    if (end == std::string::npos) return name;
    rest.erase(0, end + 1);
    if (rest.starts_with('{')) rest = rest.substr(1, rest.rfind('}') - 1);
  }
  for (std::filesystem::path file = rest; file.has_relative_path(); file = file.parent_path()) {
    std::error_code absent;
    if (std::filesystem::is_regular_file(file, absent)) return file.string();
  }
  return name;
}

std::shared_ptr<VSILFILE> open_for_reading(const std::string& path) {
  const GdalMessages unheard;
  const NoIndexFiles tidy;
  VSILFILE* file = VSIFOpenL(path.c_str(), "rb");
  if (file == nullptr) return nullptr;
  return {file, VSIFCloseL};
}

std::shared_ptr<std::istream> open_stream(const std::string& path) {
  if (InputPath{path}.is_virtual()) return std::make_shared<VirtualStream>(path);
  return std::make_shared<std::ifstream>(path, std::ios::binary);
}

std::string all_bytes(const std::string& path, const std::string& file) {
  const GdalMessages messages;
  const std::shared_ptr<VSILFILE> source = open_for_reading(path);
  std::string bytes;
  std::vector<char> block(std::size_t{1} << 16U);
  while (const std::size_t count =
             source ? VSIFReadL(block.data(), 1, block.size(), source.get()) : 0)
    bytes.append(block.data(), count);
  if (!source || !messages.failures.empty())
    throw InputError(prose(FileName{file}, " can't be read\nCopy or export the file again."));
  return bytes;
}

std::string first_bytes(const std::string& path, std::size_t count) {
  std::error_code absent;
  if (path == "-" || std::filesystem::is_other(file_on_disk(path), absent)) return "";
  const GdalMessages unheard;
  const std::shared_ptr<VSILFILE> file = open_for_reading(path);
  std::string head(count, '\0');
  head.resize(file ? VSIFReadL(head.data(), 1, head.size(), file.get()) : 0);
  return head;
}

}  // namespace idwgrid
