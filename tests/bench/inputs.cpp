#include "bench/inputs.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

#include "harness/las_file.hpp"
#include "harness/meuse.hpp"
#include "harness/vector_file.hpp"
#include "model/checks.hpp"

namespace idwgrid::bench {
namespace {

constexpr double west = 500'000;
constexpr double south = 5'400'000;

/// Points in the unit square.
class Scatter {
 public:
  Scatter() {
    for (std::size_t i = 0; i < track_count; ++i) tracks_.emplace_back(unit(), unit());
  }

  std::pair<double, double> anywhere() { return {unit(), unit()}; }

  /// Tracks cross the square from side to side, half of them each way, and cover 1% of it.
  std::pair<double, double> on_track(std::size_t track) {
    constexpr double width = 0.01 / track_count;
    const auto [start, end] = tracks_[track];
    const double along = unit();
    const double across = std::lerp(start, end, along) * (1 - width) + unit() * width;
    return track % 2 == 0 ? std::pair(along, across) : std::pair(across, along);
  }

  std::pair<double, double> next(const Input& input, std::size_t i) {
    using enum Input::Kind;
    const std::size_t on_tracks = input.kind == clustered ? input.points / 10 * 9 : 0;
    if (i < on_tracks) return on_track(i * track_count / on_tracks);
    const auto [u, v] = anywhere();
    if (input.kind == corridor) {
      const double width = 80 * std::numbers::sqrt2 / input.side;
      return {u, u * (1 - width) + v * width};
    }
    if (input.kind == lattice) {
      const auto [row, column] =
          std::div(static_cast<long>(i), std::lround(std::sqrt(input.points)));
      return {(4 * static_cast<double>(column) + 0.5) / input.side,
              (4 * static_cast<double>(row) + 0.5) / input.side};
    }
    const auto group = static_cast<double>(i % (input.kind == spots ? 50 : 40) + 1);
    if (input.kind == spots)
      return {std::fmod(group * 0.618, 0.99) + u / 1000, std::fmod(group * 0.414, 0.99) + v / 1000};
    if (input.kind != contours) return {u, v};
    const double angle = 2 * std::numbers::pi * u;
    return {0.5 + group / 80 * std::cos(angle), 0.5 + group / 80 * std::sin(angle)};
  }

  double noise() { return normal_(random_); }

  static constexpr std::size_t track_count = 20;

 private:
  double unit() { return std::uniform_real_distribution<>()(random_); }

  std::mt19937_64 random_{1};
  std::normal_distribution<> normal_;
  std::vector<std::pair<double, double>> tracks_;
};

}  // namespace

Bounds Input::extent() const {
  if (kind == Kind::meuse) return {178'440, 329'600, 181'560, 333'760};
  if (kind == Kind::region) return {-180, -90, 180, 90};
  if (is_in_degrees()) return {0, 40, 20, 60};
  return {west, south, west + side, south + side};
}

void Input::write(const std::string& path) const {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path, std::ios::binary);
  if (kind == Kind::meuse) {
    file << test::meuse_table() << std::flush;
    return;
  }
  test::LasFile cloud{.minor = 4, .format = 6, .offset = {west, south, 0}};
  if (kind != Kind::las) {
    file << (kind == Kind::stations ? "x,y,z,date\n" : "x,y,z\n") << std::fixed
         << std::setprecision(is_in_degrees() ? 6 : 3);
  }
  Scatter scatter;
  for (std::size_t i = 0; i < points; ++i) {
    const auto [u, v] = scatter.next(*this, i);
    const double x = u * side;
    const double y = v * side;
    const double z = 100 + 30 * std::sin(x / 300) * std::cos(y / 400) + scatter.noise();
    if (kind == Kind::las) {
      cloud.points.push_back({west + x, south + y, z});
    } else if (kind == Kind::stations) {
      for (int day = 1; day <= 365; ++day) {
        if (scatter.anywhere().first < 0.08) continue;
        file << 20 * u << ',' << 40 + 20 * v << ',' << z + 9 * scatter.noise() << ',' << day
             << '\n';
      }
    } else if (is_in_degrees()) {
      file << 20 * u << ',' << 40 + 20 * v << ',' << z << '\n';
    } else {
      file << west + x << ',' << south + y << ',' << z << '\n';
    }
  }
  if (kind == Kind::las) file << cloud.bytes();
  file.close();
}

std::vector<Line> wandering_lines(const Bounds& extent) {
  constexpr double step = 20;
  const auto to_millimetres = [](double metres) { return std::round(metres * 1000) / 1000; };
  std::mt19937_64 random(3);
  std::uniform_real_distribution<> unit;
  std::vector<Line> lines(100);
  for (Line& line : lines) {
    double x = std::lerp(extent.west, extent.east, unit(random));
    double y = std::lerp(extent.south, extent.north, unit(random));
    double heading = 2 * std::numbers::pi * unit(random);
    while (line.x.size() <= 100) {
      line.x.push_back(to_millimetres(x));
      line.y.push_back(to_millimetres(y));
      heading += unit(random) - 0.5;
      const double next_x = x + step * std::cos(heading);
      const double next_y = y + step * std::sin(heading);
      if (next_x < extent.west || next_x > extent.east) heading = std::numbers::pi - heading;
      if (next_y < extent.south || next_y > extent.north) heading = -heading;
      x += step * std::cos(heading);
      y += step * std::sin(heading);
    }
  }
  return lines;
}

std::vector<Line> small_squares(const Bounds& extent) {
  Scatter scatter;
  std::vector<Line> squares(30'000);
  for (Line& square : squares) {
    const auto [u, v] = scatter.anywhere();
    const double x = std::round(std::lerp(extent.west, extent.east, v)) + 0.25;
    const double y = std::round(std::lerp(extent.south, extent.north, u)) + 0.25;
    square = {{x, x + 2, x + 2, x, x}, {y, y, y + 2, y + 2, y}};
  }
  return squares;
}

std::string as_geojson(const std::vector<Line>& lines) {
  std::vector<test::GeoFeature> features;
  for (const Line& line : lines) {
    std::string vertices;
    for (std::size_t i = 0; i < line.x.size(); ++i) {
      vertices += message(i == 0 ? "" : ",", line.x[i], " ", line.y[i]);
    }
    features.push_back({"LINESTRING (" + vertices + ")"});
  }
  return test::geojson(features);
}

}  // namespace idwgrid::bench
