// Letters as strokes of a pen.
#pragma once

#include <string_view>
#include <vector>

namespace idwgrid {

/// In pixels, right and down. Whole numbers are the pixels' centres.
struct Spot {
  double x = 0;
  double y = 0;
};

struct Stroke {
  Spot from;
  Spot to;
};

struct Lettering {
  /// The baseline starts at (0, 0).
  std::vector<Stroke> strokes;
  double width = 0;
};

/// `size` is the height of a capital; multiples of 10 are the sharpest. A character that the font
/// lacks shows as a box.
[[nodiscard]] Lettering lettered(std::string_view words, double size);

}  // namespace idwgrid
