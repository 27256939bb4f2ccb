// Small cases that gridding tools are known to get wrong.
#include "catch.hpp"
#include "cli/command.hpp"

namespace idwgrid::test {
namespace {

using Cells = std::vector<double>;

std::string each_engine() {
  return GENERATE(from_range(every_engine()));
}

}  // namespace

TEST_CASE("the first row is the northern one") {
  const std::string engine = each_engine();
  CAPTURE(engine);
  const GridJob job("0.5,0.5,1\n0.5,1.5,2\n");
  const RasterFile file = job.raster(engine + " --extent 0,0,1,2 --cell 1");
  CHECK(file.cells() == Cells{2, 1});
  CHECK(file.transform() == std::array<double, 6>{0, 1, 0, 2, 0, -1});
}

TEST_CASE("a value belongs to its cell's centre") {
  const std::string engine = each_engine();
  CAPTURE(engine);
  const GridJob job("0.5,0.5,10\n1.5,0.5,20\n");
  CHECK(job.raster(engine + " --extent 0,0,2,1 --cell 1").cells() == Cells{10, 20});
}

TEST_CASE("a cell size is never bent") {
  const std::string engine = each_engine();
  CAPTURE(engine);
  const GridJob job("1,1,5\n");
  const RasterFile file = job.raster(engine + " --extent 0,0,10,10 --cell 3");
  CHECK(file.transform() == std::array<double, 6>{0, 3, 0, 10, 0, -3});
  CHECK(file.grid().columns() == 4);
  CHECK(file.cells() == Cells(16, 5));
}

TEST_CASE("large coordinates keep their decimetres") {
  check_cell("500000,9000000.1,0\n500000,9000000.4,10\n",
             each_engine() + " --extent 499999.5,8999999.7,500000.5,9000000.7 --cell 1", 2, 10);
}

TEST_CASE("power 120 neither overflows nor underflows") {
  check_cell("1000,0,1\n-2000,0,2\n", each_engine() + one_cell + " --power 120", 1, 1);
}

TEST_CASE("a point on a centre gives the cell its value") {
  const std::string options = each_engine() + one_cell;
  check_cell("0,0,7.6\n1,0,100\n", options, 7.6, 92.4);
  check_cell("0,0,7.6\n1,0,100\n", options + " --type Int16", 8, 0);
}

TEST_CASE("row order doesn't decide between points on a centre") {
  const std::string options = each_engine() + one_cell;
  check_cell("0,0,10\n0,0,20\n", options, 15, 10);
  check_cell("0,0,20\n0,0,10\n", options, 15, 10);
}

TEST_CASE("a point at the origin counts") {
  check_cell("0,0,5\n2,0,9\n", each_engine() + " --extent 0.5,-0.5,1.5,0.5 --cell 1", 7, 4);
}

TEST_CASE("one point and no grid options give one cell") {
  check_cell("3,4,7\n", each_engine(), 7, 0);
}

}  // namespace idwgrid::test
