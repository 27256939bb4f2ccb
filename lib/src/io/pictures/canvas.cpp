#include "io/pictures/canvas.hpp"

#include <gdal_frmts.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "io/gdal/dataset.hpp"
#include "io/gdal/unchecked_drivers.hpp"

namespace idwgrid {
namespace {

double distance_to(const Stroke& stroke, Spot spot) {
  const Spot along{stroke.to.x - stroke.from.x, stroke.to.y - stroke.from.y};
  const Spot offset{spot.x - stroke.from.x, spot.y - stroke.from.y};
  const double square = along.x * along.x + along.y * along.y;
  const double share =
      square == 0 ? 0 : std::clamp((offset.x * along.x + offset.y * along.y) / square, 0.0, 1.0);
  return std::hypot(offset.x - share * along.x, offset.y - share * along.y);
}

/// The first pixel, and one past the last, within `reach` of the span from `a` to `b`.
std::pair<int, int> pixels_near(double a, double b, double reach, int count) {
  const auto limited = [&](double place) {
    return static_cast<int>(std::clamp<double>(std::ceil(place), 0, count));
  };
  return {limited(std::min(a, b) - reach), limited(std::max(a, b) + reach)};
}

}  // namespace

Canvas::Canvas(int width, int height, Colour background)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * height, background) {}

void Canvas::pixel(int x, int y, Colour colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  Colour& under = pixels_[static_cast<std::size_t>(y) * width_ + x];
  for (const auto channel : {&Colour::red, &Colour::green, &Colour::blue}) {
    under.*channel = static_cast<std::uint8_t>(
        std::lround(under.*channel + opacity * (colour.*channel - under.*channel)));
  }
}

void Canvas::stroke(std::span<const Stroke> strokes, Colour colour, double width) {
  const double reach = (width + 1) / 2;
  // Each pixel is painted once, so that joints are no darker than the rest.
  std::map<std::pair<int, int>, double> covered;
  for (const Stroke& stroke : strokes) {
    const auto [left, right] = pixels_near(stroke.from.x, stroke.to.x, reach, width_);
    const auto [top, bottom] = pixels_near(stroke.from.y, stroke.to.y, reach, height_);
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) {
        const double share = reach - distance_to(stroke, {1.0 * x, 1.0 * y});
        if (share > 0) covered[{x, y}] = std::max(covered[{x, y}], std::min(share, 1.0));
      }
    }
  }
  for (const auto& [place, share] : covered) pixel(place.first, place.second, colour, share);
}

void Canvas::line(Spot from, Spot to, Colour colour, double width) {
  stroke(std::array{Stroke{from, to}}, colour, width);
}

void Canvas::dot(Spot centre, double radius, Colour colour) {
  line(centre, centre, colour, 2 * radius);
}

void Canvas::text(Spot at, std::string_view words, Colour colour, double size, Align align) {
  Lettering letters = lettered(words, size);
  if (align != Align::left) at.x -= letters.width / (align == Align::centre ? 2 : 1);
  for (Stroke& stroke : letters.strokes) {
    for (Spot* end : {&stroke.from, &stroke.to}) {
      *end = {end->x + std::round(at.x), end->y + std::round(at.y)};
    }
  }
  stroke(letters.strokes, colour, size / 8);
}

void Canvas::write_png(const std::filesystem::path& path, const std::string& name) const {
  GDALRegister_MEM();
  GDALRegister_PNG();
  std::vector<std::string> unheard;
  const auto encode = [&](const std::filesystem::path& file) {
    const OwnedDataset picture(
        GDALCreate(GDALGetDriverByName("MEM"), "", width_, height_, 3, GDT_Byte, nullptr));
    constexpr int step = sizeof(Colour);
    if (!picture || GDALDatasetRasterIO(picture.get(), GF_Write, 0, 0, width_, height_,
                                        const_cast<Colour*>(pixels_.data()), width_, height_,
                                        GDT_Byte, 3, nullptr, step, step * width_, 1) != CE_None) {
      return false;
    }
    return OwnedDataset(GDALCreateCopy(GDALGetDriverByName("PNG"), file.c_str(), picture.get(), 1,
                                       nullptr, nullptr, nullptr)) != nullptr;
  };
  write_through_memory(path, name, [&](const std::filesystem::path& file) {
    checked_write(name, unheard, [&] { return encode(file); });
  });
}

}  // namespace idwgrid
