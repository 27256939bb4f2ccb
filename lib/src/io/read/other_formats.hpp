// Files that are given as points and are something else. Each function throws InputError, which
// says what the file is and what to do, where it can tell that from `head`, the file's first bytes.
#pragma once

#include <string>
#include <string_view>

namespace idwgrid {

void refuse_raster_or_document(const std::string& file, std::string_view head);

/// For the XML and JSON that GDAL finds no features in.
void refuse_markup(const std::string& file, std::string_view head);

}  // namespace idwgrid
