// Several inputs, their CRSs, --like and --fixed.
#include "cli/geo_job.hpp"
#include "harness/las_file.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {

TEST_CASE("inputs in two CRSs meet in the first one's") {
  const FilesJob job;
  job.write("utm.json", geojson({{"POINT Z (500000 0 10)"}}));
  job.write("degrees.csv", "lon,lat,z\n3.001,0,20\n");
  // A thousandth of a degree on the equator is 111.3195 m, and UTM shrinks it by 0.9996.
  const RasterFile file = job.raster(
      "./utm.json ./degrees.csv --extent 500055.13748,-0.5,500056.13748,0.5 --cell 1 --stats "
      "nearest");
  CHECK(std::abs(file.cells(1)[0] - 15) <= 1e-4);
  CHECK(std::abs(file.cells(2)[0] - 55.63748) <= 1e-3);
  CHECK(std::string(file.dataset().GetSpatialRef()->GetAuthorityCode(nullptr)) == "32631");
}

TEST_CASE("a vector file with no clear value gets a list of its fields") {
  const FilesJob job;
  job.write("soil.json", geojson({{"POINT (0 0)", R"("zinc": 1, "lead": 2)"}}));
  const Outcome outcome = job.run("./soil.json");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("--value") && mentions("zinc") && mentions("lead"));
  CHECK(job.names() == Words{"soil.json"});
}

TEST_CASE("a list names inputs, and their bands are matched by name") {
  const FilesJob job;
  job.write("a.csv", "x,y,r1,r2\n-1,0,10,100\n");
  job.write("b c.csv", "x,y,R2,R1\n1,0,300,20\n");
  job.write("d.csv", "x,y,r1,r3\n1,0,300,20\n");
  job.write("list", "# May\r\na.csv\r\n\r\nb c.csv\r\n");
  const RasterFile file = job.raster("@./list --value r*" + one_cell);
  CHECK(file.cells(1)[0] == 15);
  CHECK(file.cells(2)[0] == 200);
  job.check_refused("./a.csv ./d.csv --value r*", 1, "gives the bands r1, r3");
  job.check_refused("./a.csv @./list", 2, "given twice");
  job.check_refused("@./absent", 1, "list of inputs");
}

TEST_CASE("long tables with different dates give a band for each date") {
  const FilesJob job;
  job.write("a.csv", "day,x,y,z\nd2,-1,0,10\nd3,-1,0,7\n");
  job.write("b.csv", "day,x,y,z\nd1,1,0,4\nd2,1,0,20\n");
  const RasterFile file = job.raster("./a.csv ./b.csv --band-by day" + one_cell);
  CHECK(file.cells(1)[0] == 4);
  CHECK(file.cells(2)[0] == 15);
  CHECK(file.cells(3)[0] == 7);
}

TEST_CASE("heights in different units are converted, and a cloud takes 12 neighbours") {
  const FilesJob job;
  const auto cloud = [&](const std::string& name, double x, std::uint16_t unit) {
    job.write(name, LasFile{{{x, 0, 1}}, 2, 0, {geo_keys({{3072, 32631}, {4099, unit}})}}.bytes());
  };
  cloud("m.las", 0, 9001);
  cloud("ft.las", 1, 9002);
  CHECK(std::abs(job.raster("./m.las ./ft.las --extent 0.5,-0.5,1.5,0.5 --cell 1").cells()[0] -
                 0.3048) < 1e-6);
  const CPLJSONObject json = job.json("./m.las ./ft.las --value intensity --cell 1");
  CHECK(json.GetInteger("points") == 2);
  CHECK(json.GetInteger("model/neighbors") == 12);
  CHECK(job.json("./m.las --neighbors all").GetInteger("model/neighbors", -1) == -1);
  job.check_refused("./m.las --layer a", 2, "--layer is for vector files");
}

TEST_CASE("--crs relabels and --to-crs reprojects") {
  const FilesJob job;
  job.write("a.json", geojson({{"POINT Z (3.5 0.5 7)"}}, 0));
  job.write("a.csv", "3,0,7\n");
  const Outcome relabelled = job.run("./a.json --crs EPSG:32631 --json");
  CHECK(numbers_in(summary(relabelled), "extent")[0] == 3);
  CHECK_THAT(relabelled.err, mentions("--crs overrides"));
  const RasterFile file = job.raster("./a.csv --crs EPSG:4326 --to-crs EPSG:32631 --cell 7");
  CHECK(file.transform()[0] == 499996);
  CHECK(file.cells() == std::vector<double>{7});
  job.check_refused("./a.csv --to-crs EPSG:32631", 1, "no CRS to reproject from");
  job.check_refused("./a.csv --classes 2", 2, "--classes is for LAS");
}

TEST_CASE("--like takes a raster's grid and CRS exactly") {
  const FilesJob job;
  job.write("a.csv", "500000,0,1\n");
  job.write("b.csv", "lon,lat,z\n3,0,1\n");
  std::ignore = job.json(
      "./a.csv --crs EPSG:32631 --extent 499990.1,-7.3,500010,9 --size 7,3 --stats nearest");
  std::filesystem::rename(job / "out.tif", job / "model.tif");
  const RasterFile model(job / "model.tif");
  for (const std::string input : {"./a.csv", "./b.csv"}) {
    const RasterFile file = job.raster(input + " --like ./model.tif --stats nearest");
    CHECK(file.transform() == model.transform());
    CHECK(std::string(file.dataset().GetProjectionRef()) == model.dataset().GetProjectionRef());
    REQUIRE(file.cells().size() == 21);
    CHECK(std::abs(file.cells(2)[20] - model.cells(2)[20]) <= 1e-5);
  }
  job.check_refused("./a.csv --like ./model.tif --cell 1", 2, "doesn't go with --cell");
  job.check_refused("./b.csv --like ./absent.tif", 1, "can't be read as a raster");
}

TEST_CASE("a fixed line holds its value all along, and widens the extent") {
  const FilesJob job;
  job.write("a.csv", "2.5,1.5,-8\n");
  job.write("shore.json", geojson({{"LINESTRING (0.5 0.5, 4.5 0.5)"}}));
  const std::string common = "./a.csv --cell 1 --crs EPSG:32631 --value-scale -1 --fixed ";
  const std::vector<double> cells = job.raster(common + "./shore.json=3").cells();
  REQUIRE(cells.size() == 10);
  CHECK(cells[2] == 8);
  CHECK(std::vector(cells.begin() + 5, cells.end()) == std::vector<double>(5, 3));
  job.check_refused(common + "./shore.json", 2, "FILE=VALUE");
  job.check_refused("./a.csv --fixed ./shore.json=0", 1, "the points have no CRS");

  job.write("degrees.json", geojson({{"POINT (3 0)"}}, 0));
  const std::string around_it = " --extent 499999.5,-0.5,500000.5,0.5";
  CHECK(job.raster(common + "./degrees.json=3" + around_it).cells()[0] == 3);
}

TEST_CASE("lengths are converted to the unit of the CRS") {
  const FilesJob job;
  job.write("a.csv", "0,0,1\n");
  const CPLJSONObject metric = job.json(
      "./a.csv --crs EPSG:32631 --cell 50cm,2 --ellipse 2km,10ft,30 --max-gap 1mi --smoothing 1m");
  CHECK(numbers_in(metric, "cell") == std::vector{0.5, 2.0});
  CHECK(numbers_in(metric, "model/ellipse") == std::vector{2000.0, 3.048, 30.0});
  CHECK(metric.GetDouble("model/max_gap") == 1609.344);
  const CPLJSONObject feet = job.json("./a.csv --crs EPSG:2263 --cell 3ft --radius 1200m");
  CHECK(numbers_in(feet, "cell")[0] == 3);
  CHECK(std::abs(feet.GetDouble("model/radius") - 3937) < 1e-9);
  job.check_refused("./a.csv --radius 5m", 2, "--crs");
  job.check_refused("./a.csv --radius 5yd", 2, "units: ");
}

}  // namespace idwgrid::test
