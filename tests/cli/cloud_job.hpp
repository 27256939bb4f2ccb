// Made-up lidar, and the rasters that commands make of it.
#pragma once

#include <random>

#include "cli/places_job.hpp"
#include "harness/las_file.hpp"

namespace idwgrid::test {

/// Ground that rises 1 in 10 to the east, in a square of 100. Every fourth point is 7 above it.
inline LasFile sloping_tile(double west, double south, int count) {
  std::mt19937 random(static_cast<unsigned>(west + 7 * south));
  LasFile tile{.bounds = {{west, south, west + 100, south + 100}}};
  for (int i = 0; i < count; ++i) {
    const double x = west + static_cast<double>(random() % 10'000) / 100;
    const double y = south + static_cast<double>(random() % 10'000) / 100;
    const bool is_tree = i % 4 == 3;
    tile.points.push_back({x, y, x / 10 + (is_tree ? 7 : 0),
                           static_cast<std::uint8_t>(is_tree ? 5 : 2),
                           static_cast<std::uint16_t>(i)});
  }
  return tile;
}

struct CloudJob : PlacesJob {
  /// In tiles/, as a.las, b.las and so on, side by side to the east.
  void write_tiles(int tiles, int count) const {
    std::filesystem::create_directory(*this / "tiles");
    for (int i = 0; i < tiles; ++i)
      write("tiles/" + std::string(1, static_cast<char>('a' + i)) + ".las",
            sloping_tile(100 * i, 0, count).bytes());
  }

  struct Gridded {
    CPLJSONObject json;
    std::string said;
    std::vector<double> cells;
  };

  [[nodiscard]] Gridded grid(const std::string& line) const {
    const Outcome outcome = run("grid " + line + " --device host -o ./out.tif --overwrite --json");
    return {summary(outcome), outcome.err, RasterFile(*this / "out.tif").cells()};
  }
};

inline void check_same_cells(const std::vector<double>& found, const std::vector<double>& expected,
                             double range) {
  REQUIRE(found.size() == expected.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const bool are_empty = std::isnan(found[i]) && std::isnan(expected[i]);
    wrong += are_empty || std::abs(found[i] - expected[i]) <= 1e-5 * range ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace idwgrid::test
