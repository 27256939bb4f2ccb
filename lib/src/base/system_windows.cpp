#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "base/big_vector.hpp"
#include "base/message.hpp"
#include "base/system.hpp"

#ifdef __GLIBCXX__
#include <ext/stdio_filebuf.h>
#endif

namespace idwgrid {
namespace {

constexpr DWORD longest_name = 32768;

/// A file or a folder. The caller closes it.
HANDLE open_existing(const std::filesystem::path& path, DWORD access, DWORD sharing) {
  return CreateFileW(path.c_str(), access, sharing, nullptr, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

/// The name behind links, mapped drives and short names. Empty for what isn't a file or a folder.
std::wstring final_name(HANDLE file) {
  std::wstring name(longest_name, L'\0');
  name.resize(GetFinalPathNameByHandleW(file, name.data(), longest_name, VOLUME_NAME_DOS));
  return name;
}

std::wstring final_name(const std::filesystem::path& path) {
  HANDLE file = open_existing(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE);
  if (file == INVALID_HANDLE_VALUE) return {};
  std::wstring name = final_name(file);
  CloseHandle(file);
  return name;
}

}  // namespace

void prefer_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

std::string environment_variable(const std::string& name) {
  const wchar_t* value = _wgetenv(std::wstring(name.begin(), name.end()).c_str());
  const std::u8string text = std::filesystem::path(value != nullptr ? value : L"").u8string();
  return {text.begin(), text.end()};
}

long process_id() {
  return static_cast<long>(GetCurrentProcessId());
}

bool has_address_space(std::size_t /*bytes*/) {
  return true;
}

std::uintmax_t largest_file_size() {
  return UINTMAX_MAX;
}

std::error_code why_unwritable(const std::filesystem::path& folder) {
  // A folder counts as writable here, so only a first file will show that it isn't.
  return {_waccess(folder.c_str(), 2) == 0 ? 0 : errno, std::generic_category()};
}

std::error_code why_irreplaceable(const std::filesystem::path& file) {
  if (std::error_code absent; !std::filesystem::is_regular_file(file, absent)) return {};
  if (const std::error_code read_only = why_unwritable(file)) return read_only;
  // Virus scanners and indexers hold each new file for a moment.
  for (int tries = 0; tries < 30; ++tries, Sleep(100)) {
    HANDLE alone = open_existing(file, DELETE, 0);
    if (alone != INVALID_HANDLE_VALUE) CloseHandle(alone);
    if (alone != INVALID_HANDLE_VALUE || GetLastError() != ERROR_SHARING_VIOLATION) return {};
  }
  return std::make_error_code(std::errc::device_or_resource_busy);
}

std::filesystem::path full_path(const std::filesystem::path& path) {
  std::wstring name(longest_name, L'\0');
  name.resize(GetFullPathNameW(path.c_str(), longest_name, name.data(), nullptr));
  return name;
}

std::filesystem::path real_name(const std::filesystem::path& path) {
  const std::filesystem::path full = full_path(path);
  std::wstring name = final_name(full);
  if (name.empty())
    name = full.has_relative_path() ? real_name(full.parent_path()) / full.filename() : full;
  CharUpperBuffW(name.data(), static_cast<DWORD>(name.size()));
  return name;
}

void open_vanishing(std::fstream& file, const std::filesystem::path& path) {
  const int number =
      _wopen(path.c_str(), _O_CREAT | _O_RDWR | _O_BINARY | _O_TEMPORARY, _S_IREAD | _S_IWRITE);
  if (number < 0) return file.setstate(std::ios::failbit);
#ifdef __GLIBCXX__
  *file.rdbuf() =
      __gnu_cxx::stdio_filebuf<char>(number, std::ios::in | std::ios::out | std::ios::binary, 1);
#else
  *file.rdbuf() = std::filebuf(_fdopen(number, "w+b"));
#endif
}

void remove_own_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  std::filesystem::remove_all(folder, failure);
  if (!failure) return;
  // HDF5 doesn't close a file on a full disk. Its descriptor stays valid, but leads nowhere.
  const std::wstring start = final_name(folder) + L'\\';
  const int nowhere = _wopen(L"NUL", _O_RDWR);
  for (int number = 3; number < 2048 && start.size() > 1; ++number) {
    const auto file = reinterpret_cast<HANDLE>(_get_osfhandle(number));
    if (file != INVALID_HANDLE_VALUE && GetFileType(file) == FILE_TYPE_DISK &&
        final_name(file).starts_with(start))
      _dup2(nowhere, number);
  }
  _close(nowhere);
  std::filesystem::remove_all(folder, failure);
}

void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to) {
  DWORD size = 0;
  GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> list(size);
  if (GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, list.data(), size, &size) != 0)
    SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, list.data());
}

std::string standard_input_name() {
  return {};
}

bool load_opencl() {
  static const bool is_loaded =
      LoadLibraryExW(L"OpenCL.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32) != nullptr;
  return is_loaded;
}

std::string library_file(const std::string& name, int version) {
  return message("lib", name, '-', version, ".dll");
}

}  // namespace idwgrid
