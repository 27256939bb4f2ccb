// One Interpolator serves many windows, from several threads, as in a tile server.
#include <algorithm>
#include <cstdio>
#include <future>
#include <idwgrid/interpolator.hpp>
#include <vector>

int main() {
  // A point at the centre of each tile.
  const idwgrid::PointSet points{
      .x = {128, 384, 128, 384}, .y = {384, 384, 128, 128}, .bands = {{"z", {1, 2, 3, 4}}}};
  // The threads are ours here, so each call takes one.
  const idwgrid::Interpolator surface(points, {.neighbors = 1}, {.threads = 1});

  // Prepares the method once. A Raster stores no cells, so the grid may be far larger than memory.
  const idwgrid::Raster raster = surface.on(idwgrid::Grid::covering({0, 0, 512, 512}, 1));

  const auto read_tile = [&raster](const idwgrid::Window& window) {
    std::vector<float> cells(window.cells());
    raster.read(window, cells);
    return cells;
  };
  constexpr std::size_t side = 256;
  std::vector<std::future<std::vector<float>>> tiles;
  for (std::size_t row = 0; row < raster.grid().rows(); row += side) {
    for (std::size_t column = 0; column < raster.grid().columns(); column += side) {
      tiles.push_back(
          std::async(std::launch::async, read_tile, idwgrid::Window{column, row, side, side}));
    }
  }
  for (auto& tile : tiles) {
    const auto [least, most] = std::ranges::minmax(tile.get());
    std::printf("a tile from %.2f to %.2f\n", least, most);
  }
}
