#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <tuple>

#include "base/big_vector.hpp"
#include "base/message.hpp"
#include "base/system.hpp"

namespace idwgrid {

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{2} << 20U;
  if (std::align(page, page, memory, bytes) != nullptr) {
    madvise(memory, bytes / page * page, MADV_HUGEPAGE);
  }
#endif
}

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

std::error_code why_irreplaceable(const std::filesystem::path& /*file*/) {
  return {};
}

std::filesystem::path full_path(const std::filesystem::path& path) {
  return std::filesystem::absolute(path);
}

std::filesystem::path real_name(const std::filesystem::path& path) {
  std::error_code unreachable;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unreachable),
                                           unreachable);
}

void open_vanishing(std::fstream& file, const std::filesystem::path& path) {
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(path, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  if (file) unlink(path.c_str());
}

void remove_own_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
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

bool load_opencl() {
  return true;
}

std::string library_file(const std::string& name, int version) {
#ifdef __APPLE__
  return message("lib", name, '.', version, ".dylib");
#else
  return message("lib", name, ".so.", version);
#endif
}

}  // namespace idwgrid
