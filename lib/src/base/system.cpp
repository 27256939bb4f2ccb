#include "base/system.hpp"

#include <cerrno>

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

}  // namespace idwgrid
