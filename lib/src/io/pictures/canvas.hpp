// A picture to draw on, with smooth edges.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/pictures/font.hpp"

namespace idwgrid {

/// sRGB.
struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
};

/// Lengths are in pixels, and whatever falls outside the picture is dropped.
class Canvas {
 public:
  enum class Align { left, centre, right };

  Canvas(int width, int height, Colour background);

  void pixel(int x, int y, Colour colour, double opacity = 1);
  void line(Spot from, Spot to, Colour colour, double width = 1);
  void dot(Spot centre, double radius, Colour colour);

  /// `at` is on the baseline, and `size` is the height of a capital.
  void text(Spot at, std::string_view words, Colour colour, double size, Align align = Align::left);

  /// Throws an OutputError that starts with `name`.
  void write_png(const std::filesystem::path& path, const std::string& name) const;

 private:
  void stroke(std::span<const Stroke> strokes, Colour colour, double width);

  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace idwgrid
