// `idwgrid gdal-grid` against the reference rasters of GDAL's own test suite.
#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <span>

#include "cli/gdal_grid_job.hpp"

namespace idwgrid::test {
namespace {

struct ReferenceRaster {
  std::string name;
  std::string algorithm;
  /// Where a limit may fall between equally distant points.
  std::size_t limit = 0;
  double power = 2;
};

/// The two values that a cell at (x, y) may have if its last neighbour is tied; otherwise none.
std::vector<double> values_if_tied(double x, double y, const ReferenceRaster& raster) {
  std::ifstream table(data_file("gdal/grid.csv"));
  std::vector<std::array<double, 2>> points;  // distance, value
  char comma = 0;
  for (std::array<double, 3> row{}; table >> row[0] >> comma >> row[1] >> comma >> row[2];) {
    points.push_back({std::hypot(row[0] - x, row[1] - y), row[2]});
  }
  std::ranges::sort(points);
  if (raster.limit == 0 || points.at(raster.limit)[0] - points[raster.limit - 1][0] > 1e-6)
    return {};
  std::vector<double> values;
  for (int choice = 0; choice < 2; ++choice) {
    std::swap(points[raster.limit - 1], points[raster.limit]);
    double sum = 0;
    double weights = 0;
    for (const auto& [distance, value] : std::span(points).first(raster.limit)) {
      sum += value / std::pow(distance, raster.power);
      weights += 1 / std::pow(distance, raster.power);
    }
    values.push_back(sum / weights);
  }
  return values;
}

}  // namespace

TEST_CASE("gdal-grid reproduces GDAL's reference rasters", "[.data]") {
  const ReferenceRaster raster = GENERATE(values<ReferenceRaster>({
      {"avdist", "average_distance"},
      {"avdist_150_150", "average_distance:radius1=150:radius2=150"},
      {"average", "average"},
      {"average_190_190", "average:radius1=190:radius2=190"},
      {"average_300_100_40", "average:radius1=300:radius2=100:angle=40"},
      {"average_90_90_8p", "average:radius1=90:radius2=90:min_points=8"},
      {"count_300_300", "count:radius1=300:radius2=300"},
      {"count_70_70", "count:radius1=70:radius2=70"},
      {"invdist", "invdist"},
      {"invdist_90_90_8p", "invdist:radius1=90:radius2=90:min_points=8"},
      {"invdistnn", "invdistnn"},
      {"invdistnn_250_10maxp_3pow", "invdistnn:power=3:radius=250:max_points=10", 10, 3},
      {"invdistnn_250_8minp", "invdistnn:radius=250:min_points=8", 12},
      {"maximum", "maximum"},
      {"maximum_100_100", "maximum:radius1=100:radius2=100"},
      {"maximum_180_180", "maximum:radius1=180:radius2=180"},
      {"maximum_20_20", "maximum:radius1=20:radius2=20"},
      {"minimum", "minimum"},
      {"minimum_180_180", "minimum:radius1=180:radius2=180"},
      {"minimum_20_20", "minimum:radius1=20:radius2=20"},
      {"minimum_400_100_120", "minimum:radius1=400:radius2=100:angle=120"},
      {"range", "range"},
      {"range_90_90_8p", "range:radius1=90:radius2=90:min_points=8"},
  }));
  CAPTURE(raster.name);
  const RasterFile reference(data_file("gdal/grid_" + raster.name + ".tif"));
  const std::array<double, 6> place = reference.transform();
  const Scratch folder;
  const Words arguments{"-txe",
                        std::to_string(place[0]),
                        "441920",
                        "-tye",
                        std::to_string(place[3]),
                        "3750120",
                        "-outsize",
                        "20",
                        "20",
                        "-ot",
                        GDALGetDataTypeName(reference.band().GetRasterDataType()),
                        "-a",
                        raster.algorithm,
                        data_file("gdal/grid.vrt"),
                        folder / "out.tif"};
  require_success(Process(gdal_grid_command(arguments)).wait());

  const RasterFile ours(folder / "out.tif");
  CHECK(ours.transform() == place);
  const std::vector<double> cells = ours.cells();
  const std::vector<double> expected = reference.cells();
  const double allowed = raster.name == "invdist" ? 1e-5 * (255 - 74) : 1e-8;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto is_near = [&](double value) { return std::abs(cells.at(i) - value) <= allowed; };
    if (is_near(expected[i])) continue;
    const std::size_t row = i / 20;
    const std::vector<double> either =
        values_if_tied(place[0] + (static_cast<double>(i % 20) + 0.5) * place[1],
                       place[3] + (static_cast<double>(row) + 0.5) * place[5], raster);
    CAPTURE(i, cells[i], expected[i]);
    REQUIRE(std::ranges::any_of(either, is_near));
  }
}

}  // namespace idwgrid::test
