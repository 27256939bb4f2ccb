#include "cli/places_job.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {

TEST_CASE("--mask-layer chooses among the layers of a mask") {
  const PlacesJob job;
  const std::string mask = job / "parcels.gpkg";
  translated(geojson({{"POLYGON((0 0,1 0,1 1,0 1,0 0))"}}), mask, "-nln west");
  translated(geojson({{"POLYGON((2 0,3 0,3 1,2 1,2 0))"}}), mask, "-update -nln east");
  const std::string line =
      "grid ./in.csv --crs EPSG:32631 --neighbors 1 --extent=0,0,3,1 --cell 1 --nodata=-1 "
      "-o ./out.tif ";
  job.check_refused(line + "--mask ./parcels.gpkg", 1, "--mask-layer: west, east");
  job.check_refused(line + "--mask ./parcels.gpkg --mask-layer north", 1, "no layer \"north\"");
  job.check_refused(line + "--mask hull --mask-layer east", 2, "--mask-layer needs a file");
  REQUIRE(job.run(line + "--mask ./parcels.gpkg --mask-layer east").status == 0);
  CHECK(RasterFile(job / "out.tif").cells() == std::vector<double>{-1, -1, 40});
}

}  // namespace idwgrid::test
