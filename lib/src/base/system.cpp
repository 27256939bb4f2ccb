#include "base/system.hpp"

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <tuple>

#include "base/big_vector.hpp"
#include "base/message.hpp"

#ifdef _WIN32
#include <io.h>
#include <process.h>
#else
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace idwgrid {
namespace {

/// Empty where the variable is.
std::filesystem::path under_variable(const char* name, const char* rest) {
  const std::string folder = environment_variable(name);
  if (folder.empty()) return {};
  return std::filesystem::path(std::u8string(folder.begin(), folder.end())) / rest;
}

}  // namespace

std::filesystem::path cache_home() {
  if (auto chosen = under_variable("XDG_CACHE_HOME", ""); !chosen.empty()) return chosen;
#if defined(_WIN32)
  return under_variable("LOCALAPPDATA", "");
#elif defined(__APPLE__)
  return under_variable("HOME", "Library/Caches");
#else
  return under_variable("HOME", ".cache");
#endif
}

bool is_lack_of_room(std::error_code cause) {
#ifdef EDQUOT
  if (cause.value() == EDQUOT) return true;
#endif
  return cause == std::errc::no_space_on_device || cause == std::errc::file_too_large;
}

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20U;
  if (std::align(page, page, memory, bytes) != nullptr) {
    madvise(memory, bytes / page * page, MADV_HUGEPAGE);
  }
#endif
}

#ifdef _WIN32

std::string environment_variable(const std::string& name) {
  const wchar_t* value = _wgetenv(std::wstring(name.begin(), name.end()).c_str());
  const std::u8string text = std::filesystem::path(value != nullptr ? value : L"").u8string();
  return {text.begin(), text.end()};
}

long process_id() {
  return _getpid();
}

bool has_address_space(std::size_t /*bytes*/) {
  return true;
}

std::uintmax_t largest_file_size() {
  return UINTMAX_MAX;
}

std::error_code why_unwritable(const std::filesystem::path& folder) {
  return {_waccess(folder.c_str(), 0) == 0 ? 0 : errno, std::generic_category()};
}

void copy_owner(const std::filesystem::path& /*from*/, const std::filesystem::path& /*to*/) {}

std::string standard_input_name() {
  return {};
}

std::string library_file(const std::string& name, int version) {
  return message("lib", name, '-', version, ".dll");
}

#else

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

long process_id() {
  return getpid();
}

bool has_address_space(std::size_t bytes) {
  void* room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

std::uintmax_t largest_file_size() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur;
}

std::error_code why_unwritable(const std::filesystem::path& folder) {
  return {access(folder.c_str(), W_OK) == 0 ? 0 : errno, std::generic_category()};
}

void copy_owner(const std::filesystem::path& from, const std::filesystem::path& to) {
  struct stat old {};
  if (stat(from.c_str(), &old) != 0) return;
  std::ignore = chown(to.c_str(), static_cast<uid_t>(-1), old.st_gid);
  std::ignore = chown(to.c_str(), old.st_uid, static_cast<gid_t>(-1));
}

std::string standard_input_name() {
  return "/dev/stdin";
}

std::string library_file(const std::string& name, int version) {
#ifdef __APPLE__
  return message("lib", name, '.', version, ".dylib");
#else
  return message("lib", name, ".so.", version);
#endif
}

#endif

}  // namespace idwgrid
