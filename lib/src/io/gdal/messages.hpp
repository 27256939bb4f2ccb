// GDAL reports trouble through a handler, at times from calls that return nothing or success.
#pragma once

#include <string>
#include <system_error>
#include <vector>

namespace idwgrid {

/// While it lives, collects what GDAL would print from this thread.
class GdalMessages {
 public:
  GdalMessages();
  GdalMessages(const GdalMessages&) = delete;
  GdalMessages& operator=(const GdalMessages&) = delete;
  ~GdalMessages();

  /// Right after a call has failed: the lack of memory or disk behind that, if it was one. GDAL's
  /// words often hide it, and its netCDF driver may say nothing at all.
  [[nodiscard]] std::error_code shortage() const;

  std::vector<std::string> failures;
  std::vector<std::string> warnings;
  /// What the system last said at the time of the first failure.
  std::error_code cause;
};

/// All of GDAL's, once. A plugin that fails to load is no fault of the file at hand, so that goes
/// unheard.
void register_drivers();

}  // namespace idwgrid
