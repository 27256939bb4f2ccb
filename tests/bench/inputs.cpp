#include "bench/inputs.hpp"

#include <cmath>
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
  if (kind != Kind::las) file << "x,y,z\n" << std::fixed << std::setprecision(3);
  Scatter scatter;
  const std::size_t on_tracks = kind == Kind::clustered ? points / 10 * 9 : 0;
  for (std::size_t i = 0; i < points; ++i) {
    const auto [u, v] =
        i < on_tracks ? scatter.on_track(i * Scatter::track_count / on_tracks) : scatter.anywhere();
    const double x = u * side;
    const double y = v * side;
    const double z = 100 + 30 * std::sin(x / 300) * std::cos(y / 400) + scatter.noise();
    if (kind == Kind::las) {
      cloud.points.push_back({west + x, south + y, z});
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
