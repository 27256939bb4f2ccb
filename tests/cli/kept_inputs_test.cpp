// No output replaces or removes a file that the run reads.
#include "catch.hpp"
#include "cli/places_job.hpp"
#include "harness/vector_file.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid::test {

TEST_CASE("no input of any kind can be the output") {
  const PlacesJob job;
  job.write("out.tif", "4,5,6\n");
  job.write("list", "out.tif\r\n");
  std::filesystem::create_symlink("out.tif", job / "soft");
  std::filesystem::create_hard_link(job / "out.tif", job / "hard");
  for (const std::string use :
       {"./out.tif", "./soft", "./hard", "@./list", "@./out.tif", "--like ./out.tif",
        "--fixed ./out.tif=0", "--mask ./hard", "--barriers ./soft"}) {
    job.check_refused("grid ./in.csv -o ./out.tif --overwrite " + use, 2, "is the input");
  }
  job.check_refused("gdal-grid ./soft ./out.tif", 2, "is the input");
}

TEST_CASE("an input is no sidecar, neither of the new output nor of the old") {
  const PlacesJob job;
  const std::string options = " --cell 1 --overwrite -o ";
  job.write("site.prj", crs_from("EPSG:32631").wkt);
  job.check_refused("grid ./in.csv --crs ./site.prj" + options + "./site.asc", 2, "is the input");
  job.write("out.tif", "earlier");
  job.write("out.tfw", "1,2,3\n");
  job.check_refused("grid ./out.tfw" + options + "./out.tif", 2, "is the input");
}

TEST_CASE("the other files of an input's dataset are kept too") {
  const PlacesJob job;
  translated(geojson({{"POINT (0 0 1)", R"("n": 1)"}}), job / "wells.shp");
  job.check_refused("predict ./in.csv --at ./wells.shp -o ./wells.dbf --overwrite", 2,
                    "is the input");

  REQUIRE(job.run("grid ./in.csv --cell 2 -o ./dem.bil").status == 0);
  job.check_refused("grid ./in.csv --like ./dem.bil --format ENVI -o ./dem.dat --overwrite", 2,
                    "is the input");
}

TEST_CASE("an input behind any number of VRTs is kept") {
  const PlacesJob job;
  REQUIRE(job.run("grid ./in.csv --cell 2 --device host -o ./r0.tif").status == 0);
  job.write("v0.csv", "x,y,z\n0,0,1\n");
  for (int depth = 1; depth <= 3; ++depth) {
    const std::string name = std::to_string(depth) + ".vrt";
    const auto source = [&](const char* kind, const char* first) {
      return kind + std::to_string(depth - 1) + (depth == 1 ? first : ".vrt");
    };
    job.write('r' + name,
              R"(<VRTDataset rasterXSize="2" rasterYSize="2"><VRTRasterBand band="1"><SimpleSource>
                 <SourceFilename relativeToVRT="1">)" +
                  source("r", ".tif") +
                  "</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>");
    job.write('v' + name,
              R"(<OGRVRTDataSource><OGRVRTLayer name="v0"><SrcDataSource relativeToVRT="1">)" +
                  source("v", ".csv") + "</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>");
    job.check_refused("grid ./in.csv --overwrite -o ./r0.tif --mask ./r" + name, 2, "is the input");
    job.check_refused("validate --overwrite -o ./v0.csv ./v" + name, 2, "is the input");
  }
}

}  // namespace idwgrid::test
