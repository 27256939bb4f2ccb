// From a file of points to a raster file: file_to_raster meuse.csv zinc zinc.tif
#include <cstdio>
#include <idwgrid/io.hpp>

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::fputs("usage: file_to_raster POINTS COLUMN RASTER\n", stderr);
    return 2;
  }
  idwgrid::ReadReport report;
  const idwgrid::PointSet points = idwgrid::read_points(argv[1], {.values = {argv[2]}}, &report);
  for (const std::string& warning : report.warnings) std::fprintf(stderr, "%s\n", warning.c_str());

  const auto grid = idwgrid::Grid::covering(points.bounds(), 40);
  const idwgrid::Interpolator surface(points, {.power = 2, .neighbors = 12});
  idwgrid::write_raster(argv[3], surface, grid, {.mask = "hull"});
  std::printf("%zu points onto %zu x %zu cells\n", points.size(), grid.columns(), grid.rows());
} catch (const idwgrid::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
