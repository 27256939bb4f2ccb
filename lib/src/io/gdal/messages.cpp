#include "io/gdal/messages.hpp"

#include <cpl_error.h>
#include <gdal.h>

#include <cerrno>
#include <mutex>

#include "base/system.hpp"

namespace idwgrid {
namespace {

void CPL_STDCALL collect(CPLErr level, CPLErrorNum number, const char* text) {
  const std::error_code cause(number == CPLE_OutOfMemory ? ENOMEM : errno, std::generic_category());
  auto& messages = *static_cast<GdalMessages*>(CPLGetErrorHandlerUserData());
  if (level == CE_Warning) messages.warnings.emplace_back(text);
  if (level < CE_Failure) return;
  if (messages.failures.empty()) messages.cause = cause;
  std::string& failure = messages.failures.emplace_back(text);
  // Other programs may well read the file: each GDAL has its own choice of formats.
  if (failure.ends_with("supported file format."))
    failure.insert(failure.size() - 1, " by this build of idwgrid");
}

}  // namespace

GdalMessages::GdalMessages() {
  errno = 0;
  CPLPushErrorHandlerEx(collect, this);
  CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

GdalMessages::~GdalMessages() {
  CPLPopErrorHandler();
}

std::error_code GdalMessages::shortage() const {
  const std::error_code code =
      failures.empty() ? std::error_code(errno, std::generic_category()) : cause;
  return is_lack_of_room(code) || code == std::errc::not_enough_memory ? code : std::error_code();
}

void register_drivers() {
  static std::once_flag registered;
  const GdalMessages unheard;
  std::call_once(registered, GDALAllRegister);
}

}  // namespace idwgrid
