// The benchmark's second peer: the K nearest points at power 2, from nanoflann's k-d tree.
//
//   idwgrid_nanoflann POINTS.csv K WEST NORTH CELL COLUMNS ROWS OUTPUT.tif
//
// It prints the seconds for building the tree and computing every cell on all cores. Reading the
// points, and writing the cells so that they can be checked, are no part of that time.
#include <gdal.h>
#include <gdal_frmts.h>

#include <array>
#include <cstdint>
#include <iostream>
#include <nanoflann.hpp>
#include <stdexcept>

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "idwgrid/io.hpp"

namespace idwgrid::bench {
namespace {

/// The points as nanoflann asks for them, with each one's coordinates side by side in memory.
struct Cloud {
  std::vector<std::array<double, 2>> points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t i, std::size_t axis) const {
    return points[i][axis];
  }
  template <typename Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud,
                                                 2, std::uint32_t>;

void interpolate(const Cloud& cloud, const std::vector<double>& values, std::size_t neighbors,
                 const Grid& grid, std::vector<float>& cells) {
  constexpr std::size_t leaf_size = 16;
  const Tree tree(2, cloud, nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size));
  const Bounds extent = grid.extent();
  const CellSize cell = grid.cell();
  parallel_for(grid.rows(), 16, 0, [&](std::size_t first, std::size_t last) {
    std::vector<std::uint32_t> nearest(neighbors);
    std::vector<double> squared(neighbors);
    for (std::size_t row = first; row < last; ++row) {
      for (std::size_t column = 0; column < grid.columns(); ++column) {
        const std::array centre{extent.west + (static_cast<double>(column) + 0.5) * cell.width,
                                extent.north - (static_cast<double>(row) + 0.5) * cell.height};
        const std::size_t found =
            tree.knnSearch(centre.data(), neighbors, nearest.data(), squared.data());
        double weight_sum = 0;
        double sum = 0;
        for (std::size_t i = 0; i < found; ++i) {
          const double weight = 1 / squared[i];
          weight_sum += weight;
          sum += weight * values[nearest[i]];
        }
        cells[row * grid.columns() + column] =
            static_cast<float>(squared[0] > 0 ? sum / weight_sum : values[nearest[0]]);
      }
    }
  });
}

void save(const std::string& path, const Grid& grid, std::vector<float>& cells) {
  GDALRegister_GTiff();
  const auto columns = static_cast<int>(grid.columns());
  const auto rows = static_cast<int>(grid.rows());
  GDALDatasetH file = GDALCreate(GDALGetDriverByName("GTiff"), path.c_str(), columns, rows, 1,
                                 GDT_Float32, nullptr);
  if (file == nullptr) throw std::runtime_error("can't create " + path);
  std::array<double, 6> transform{grid.extent().west, grid.cell().width, 0, grid.extent().north, 0,
                                  -grid.cell().height};
  GDALSetGeoTransform(file, transform.data());
  const CPLErr status = GDALRasterIO(GDALGetRasterBand(file, 1), GF_Write, 0, 0, columns, rows,
                                     cells.data(), columns, rows, GDT_Float32, 0, 0);
  GDALClose(file);
  if (status != CE_None) throw std::runtime_error("can't write " + path);
}

void run(const std::vector<std::string>& words) {
  if (words.size() != 8) {
    throw std::invalid_argument(
        "Usage: idwgrid_nanoflann POINTS.csv K WEST NORTH CELL COLUMNS ROWS OUTPUT.tif");
  }
  const PointSet points = read_points(words[0]);
  const double side = std::stod(words[4]);
  const Grid grid(std::stod(words[2]), std::stod(words[3]), {side, side},
                  {std::stoul(words[5]), std::stoul(words[6])});
  Cloud cloud;
  for (std::size_t i = 0; i < points.size(); ++i)
    cloud.points.push_back({points.x[i], points.y[i]});
  std::vector<float> cells(grid.whole().cells());

  const Stopwatch watch;
  interpolate(cloud, points.bands[0].values, std::stoul(words[1]), grid, cells);
  std::cout << watch.seconds() << '\n';
  save(words[7], grid, cells);
}

}  // namespace
}  // namespace idwgrid::bench

int main(int argc, char** argv) {
  try {
    idwgrid::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
