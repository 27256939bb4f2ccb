// Each target gives any bytes to one parser. An idwgrid::Error is a right answer; anything else
// that is thrown, a sanitizer's report, and a result that breaks the parser's promises are not.
#pragma once

#include <string_view>

namespace idwgrid::fuzz {

/// The first byte chooses the options, and the rest is the file.
void table(std::string_view bytes);
void las(std::string_view bytes);
void landxml(std::string_view bytes);

/// The first byte chooses among PLY, PCD, PTX and GSI.
void instruments(std::string_view bytes);

/// gdal-grid's -a.
void algorithm(std::string_view bytes);

}  // namespace idwgrid::fuzz
