#include "io/pictures/ramp.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace idwgrid {
namespace {

/// Linear sRGB, by the matrices that define Björn Ottosson's Oklab.
std::array<double, 3> from_oklab(double lightness, double chroma, double hue) {
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.39633778 * a + 0.21580376 * b, 3);
  const double m = std::pow(lightness - 0.10556135 * a - 0.06385417 * b, 3);
  const double s = std::pow(lightness - 0.08948418 * a - 1.29148555 * b, 3);
  return {4.07674166 * l - 3.30771159 * m + 0.23096993 * s,
          -1.26843800 * l + 2.60975740 * m - 0.34131940 * s,
          -0.00419609 * l - 0.70341861 * m + 1.70761470 * s};
}

double srgb_encoded(double linear) {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

}  // namespace

Ramp::Ramp() {
  for (std::size_t i = 0; i < encoded_.size(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(encoded_.size() - 1);
    // sRGB has the least chroma to give among the dark cyans.
    const double chroma = 0.15 - 0.06 * std::exp(-std::pow((share - 0.34) / 0.3, 2));
    const double hue = std::lerp(295, 98, share) * std::numbers::pi / 180;
    std::ranges::transform(from_oklab(std::lerp(0.36, 0.93, share), chroma, hue),
                           encoded_[i].begin(), srgb_encoded);
  }
}

Colour Ramp::at(double share, double light) const {
  const auto& encoded =
      encoded_[std::lround(std::clamp(share, 0.0, 1.0) * static_cast<double>(encoded_.size() - 1))];
  const auto channel = [&](std::size_t i) {
    return static_cast<std::uint8_t>(std::lround(255 * std::clamp(encoded[i] * light, 0.0, 1.0)));
  };
  return {channel(0), channel(1), channel(2)};
}

}  // namespace idwgrid
