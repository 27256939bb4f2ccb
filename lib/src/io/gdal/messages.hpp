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

  std::vector<std::string> failures;
  std::vector<std::string> warnings;
  /// Set where a failure came of a lack of memory or disk, which GDAL's words often hide.
  std::error_code shortage;
};

/// All of GDAL's, once. A plugin that fails to load is no fault of the file at hand, so that goes
/// unheard.
void register_drivers();

}  // namespace idwgrid
