// Owning a GDAL dataset, and hearing of failures to write one.
#pragma once

#include <gdal.h>

#include <algorithm>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "base/message.hpp"
#include "io/gdal/messages.hpp"
#include "io/gdal/output_rules.hpp"

namespace idwgrid {

struct CloseUnheard {
  void operator()(GDALDatasetH dataset) const {
    const GdalMessages unheard;
    GDALClose(dataset);
  }
};

/// Release a written one and close it in checked_write(), since some failures show only then.
using OwnedDataset = std::unique_ptr<void, CloseUnheard>;

/// Throws an OutputError that starts with `name` where `call` returns false or GDAL reports a
/// failure, or std::bad_alloc for a lack of memory. Adds GDAL's warnings to `warnings`, each once.
template <typename Call>
void checked_write(const std::string& name, std::vector<std::string>& warnings, Call call) {
  const GdalMessages messages;
  if (!call() || !messages.failures.empty()) {
    const std::error_code shortage = messages.shortage();
    if (shortage == std::errc::not_enough_memory) throw std::bad_alloc();
    if (shortage) refuse_unwritable(name, shortage);
    throw OutputError(prose(Location{name}, "can't be written",
                            messages.failures.empty() ? "" : ": " + messages.failures[0]));
  }
  for (const std::string& warning : messages.warnings) {
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  }
}

}  // namespace idwgrid
