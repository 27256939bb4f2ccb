#include "io/gdal/messages.hpp"

#include <cpl_error.h>
#include <gdal.h>

#include <mutex>

namespace idwgrid {
namespace {

void CPL_STDCALL collect(CPLErr level, CPLErrorNum /*number*/, const char* text) {
  auto& messages = *static_cast<GdalMessages*>(CPLGetErrorHandlerUserData());
  if (level == CE_Warning) messages.warnings.emplace_back(text);
  if (level >= CE_Failure) messages.failures.emplace_back(text);
}

}  // namespace

GdalMessages::GdalMessages() {
  CPLPushErrorHandlerEx(collect, this);
  CPLSetCurrentErrorHandlerCatchDebug(FALSE);
}

GdalMessages::~GdalMessages() {
  CPLPopErrorHandler();
}

void register_drivers() {
  static std::once_flag registered;
  const GdalMessages unheard;
  std::call_once(registered, GDALAllRegister);
}

}  // namespace idwgrid
