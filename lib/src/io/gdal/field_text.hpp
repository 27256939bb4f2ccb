// A feature's field as text.
#pragma once

#include <ogr_api.h>

#include <cstdio>
#include <string>

namespace idwgrid::ogr {

/// Empty for a null. Dates are written as 2024-03-01.
[[nodiscard]] inline std::string text_of(OGRFeatureH feature, int field) {
  std::string text = OGR_F_GetFieldAsString(feature, field);
  // GDAL writes 2024/03/01, also where a spreadsheet's column mixes dates and text.
  int length = 0;
  std::sscanf(text.c_str(), "%*4[0-9]/%*2[0-9]/%*2[0-9]%n", &length);
  if (length == 10) text[4] = text[7] = '-';
  return text;
}

}  // namespace idwgrid::ogr
