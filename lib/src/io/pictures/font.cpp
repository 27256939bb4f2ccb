#include "io/pictures/font.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace idwgrid {
namespace {

// A glyph is its character, then paths between spaces. A point is two hexadecimal digits, x and y:
// descenders reach y = 0, the baseline is 3, small letters reach a and capitals d. A point is
// reached by a straight line; or by a quarter of an ellipse, which sets out level after `-` and
// upright after `|`.
// clang-format off
constexpr std::string_view glyphs[] = {
    "03d-6967|33-0709|3d", "11b3d33 1363", "20b|3d-6a|470363", "30b|3d-6b|3828 38-65|33-05",
    "4535d0676", "56d1d0939-66|33-05", "65d4d-0806|33-66|39-06", "70d6d23",
    "838-0b|3d-6b|38-05|33-65|38", "91323-686a|3d-0a|37-6a",
    "A034d83 1676", "B030d3d-6b|3808 3848-75|4303", "C8b|4d-0907|43-85", "D030d3d-7977|3303",
    "E6d0d0363 0858", "F6d0d03 0858", "G8b|4d-0907|43-868858", "H0d03 7d73 0878", "I0d03",
    "J4d46|23-05", "K0d03 6d07 2963", "L0d0363", "M030d458d83", "N030d737d",
    "O4d-8987|43-0709|4d", "P030d3d-6a|3707", "Q4d-8987|43-0709|4d 5582",
    "R030d3d-6a|3707 3763", "S6b|3d-0b|38-65|33-05", "T0d8d 4d43", "U0d06|3343-767d", "V0d438d",
    "W0d235b83ad", "X0d73 7d03", "Y0d488d 4843", "Z0d7d0373",
    "a1a3a-5853 5727-05|23-56", "b0d03 07|3a-6766|33-06", "c5a3a-0706|3353",
    "d6d63 67|3a-0706|33-66", "e0767|3a-0706|3353", "f4d3d-1b13 0a4a",
    "g6a63|3010 67|3a-0706|33-66", "h0d03 07|3a-5853", "i0a03 0d0d", "j2a22|00 2d2d",
    "k0d03 5a05 2753", "l0d03", "m0a03 08|2a-4843 48|6a-8883", "n0a03 07|3a-5853",
    "o3a-6766|33-0607|3a", "p0a00 07|3a-6766|33-06", "q6a60 67|3a-0706|33-66", "r0a03 07|3a",
    "s5a2a-08|2737-55|3303", "t1c15|3343 0a4a", "u0a05|23-56 5a53", "v0a336a", "w0a2349638a",
    "x0a53 5a03", "y0a33 6a2110", "z0a5a0353",
    ".0304", ",141301", ":0304 090a", ";141301 191a", "-0747", "+0868 353b", "_0262", "=0666 0a6a",
    "/024d", "(3e-0907|32", ")0e-3937|02", "[2e0e0222", "]0e2e2202", "<6b0865", ">0b6805",
    "%138d 2d-4b|29-0b|2d 77-95|73-55|77", "'0d0a", "\"0d0a 2d2a", "^0a3d6a", "*2d29 0c4a 0a4c",
    "#2d13 5d43 0a6a 0666", "!0d07 0303", "?0b|3d-6b|3836 3333"};
// clang-format on
constexpr std::string_view unknown_glyph = "030a5a5303";

std::string_view paths_of(char character) {
  const auto* glyph = std::ranges::find(glyphs, character, [](auto text) { return text[0]; });
  return glyph == std::end(glyphs) ? unknown_glyph : glyph->substr(1);
}

void add_quarter(Spot from, Spot to, bool level, std::vector<Stroke>& strokes) {
  constexpr int steps = 5;
  Spot pen = from;
  for (int step = 1; step <= steps; ++step) {
    const double angle = std::numbers::pi / 2 * step / steps;
    const double early = std::sin(angle);
    const double late = 1 - std::cos(angle);
    const Spot next{std::lerp(from.x, to.x, level ? early : late),
                    std::lerp(from.y, to.y, level ? late : early)};
    strokes.push_back({pen, next});
    pen = next;
  }
}

/// Draws from `left`, and moves the lettering's width to the glyph's right edge.
void add_glyph(std::string_view paths, double left, double unit, Lettering& letters) {
  const auto number = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  Spot pen;
  char move = ' ';
  for (std::size_t i = 0; i < paths.size(); i += 2) {
    if (paths[i] == ' ' || paths[i] == '-' || paths[i] == '|') move = paths[i++];
    const Spot next{left + unit * number(paths[i]), unit * (3 - number(paths[i + 1]))};
    if (move == '-' || move == '|') add_quarter(pen, next, move == '-', letters.strokes);
    if (move == 0) letters.strokes.push_back({pen, next});
    letters.width = std::max(letters.width, next.x);
    pen = next;
    move = 0;
  }
}

}  // namespace

Lettering lettered(std::string_view words, double size) {
  const double unit = size / 10;
  Lettering letters;
  double left = 0;
  for (const char character : words) {
    const bool continues_utf8 = (static_cast<unsigned char>(character) & 0xC0U) == 0x80;
    if (character == ' ') {
      left += 4 * unit;
    } else if (!continues_utf8) {
      add_glyph(paths_of(character), left, unit, letters);
      left = std::round(letters.width + 3 * unit);
    }
  }
  return letters;
}

}  // namespace idwgrid
