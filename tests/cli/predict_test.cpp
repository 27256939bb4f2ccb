#include "cli/places_job.hpp"
#include "harness/meuse.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {

TEST_CASE("predict keeps the places' rows, columns and spelling") {
  const PlacesJob job;
  const auto predicted = [&](const std::string& places, const std::string& options = "") {
    job.write("at.txt", places);
    return job.table("predict ./in.csv --neighbors 1 --at ./at.txt " + options);
  };
  CHECK(predicted("id,x,y,note\n,,,\nlost,,,\n007,2.90,0,\"a, \"\"b\"\"\"\n8,NA,1,\n9,0,1,c\n") ==
        "id,x,y,note,z_predicted\n,,,,\nlost,,,,\n007,2.90,0,\"a, \"\"b\"\"\",40\n8,NA,1,,\n"
        "9,0,1,c,10\n");
  CHECK(predicted("3 1\n0 1\n") == "x,y,z_predicted\n3,1,40\n0,1,10\n");
  CHECK(predicted("01,0,3\n", "--at-columns pne") == "column1,y,x,z_predicted\n01,0,3,40\n");
  CHECK(predicted("y,x\n0,3\n") == "y,x,z_predicted\n0,3,40\n");
  CHECK(predicted("a,b\n0,3\n", "--at-x b --at-y a") == "a,b,z_predicted\n0,3,40\n");
  CHECK(predicted("x;y\n2,5;0\n", "--stats nearest") ==
        "x;y;z_predicted;z_nearest\n2,5;0;40;0,5\n");
}

TEST_CASE("predict carries columns through vector files") {
  const PlacesJob job;
  job.write("at.csv", "id,x,y,depth\n007,3,1,2.5\n010,,,\n002,0,1,4\n");
  for (const std::string name : {"at.gpkg", "at.geojson", "at.shp"}) {
    CAPTURE(name);
    const std::string start = "predict ./in.csv --crs EPSG:32631 --neighbors 1 --at ./";
    REQUIRE(job.run(start + "at.csv -o ./" + name).status == 0);
    const std::string table = job.table(start + name + " --value y");
    CHECK_THAT(table, mentions("007,3,1,2.5,40,3,1,0\n"));
    CHECK_THAT(table, mentions("010,,,,,,,\n"));
    CHECK(table.find("010") < table.find("002"));
    CHECK(job.run(start + name + " --value y --overwrite -o ./again.gpkg").status == 0);
  }
}

TEST_CASE("predict reprojects the places, and writes them as they were") {
  const PlacesJob job;
  // Longitude 3 on the equator is at (500000, 0) in this zone.
  job.write("utm.csv", "x,y,z\n3,0,1\n500000,0,2\n900000,0,3\n");
  job.write("at.csv", "lon,lat\n3,0\n");
  job.write("at.geojson", geojson({{"POINT (3 0)", R"("name": "=1+1")"}}, 0));
  const std::string start = "predict ./utm.csv --crs EPSG:32631 --neighbors 1 --at ";
  CHECK(job.table(start + "./at.csv") == "lon,lat,z_predicted\n3,0,2\n");
  CHECK(job.table(start + "./at.geojson") == "name,x,y,z_predicted\n'=1+1,3,0,2\n");
  job.check_refused(start + "./in.csv --to-crs EPSG:4326 -o ./new.csv", 1, "--at-crs");
}

TEST_CASE("predict refuses what it would misread or destroy") {
  const PlacesJob job;
  const auto refused = [&](const std::string& places, const std::string& cause) {
    job.write("at.csv", places);
    job.check_refused("predict ./in.csv --at ./at.csv -o ./new.csv", 1, cause);
  };
  refused("x,y\n1,2\n1,2..5\n", "at.csv:3");
  refused("x,y\n1,2\n3,4\n1,2,5\n", "at.csv:4");
  refused("1,100,200\n2,101,201\n", "--at-columns");
  refused("a,b\n1,2\n", "--at-x");
  refused("x,y,z_predicted\n1,2,3\n", "two columns");
  const std::string start = "predict ./in.csv --at ./at.csv -o ";
  job.write("old.csv", "kept");
  job.check_refused(start + "./old.csv", 1, "--overwrite");
  job.check_refused(start + "./at.csv --overwrite", 2, "is the input");
  job.check_refused(start + "./in.csv --overwrite", 2, "is the input");
  job.check_refused(start + "./new.tif", 2, ".gpkg");
  CHECK(contents(job / "old.csv") == "kept");
}

TEST_CASE("predict and validate report their stages, which lie within the total") {
  const PlacesJob job;
  const std::string line = GENERATE("predict ./in.csv --at ./in.csv", "validate ./in.csv");
  const CPLJSONObject seconds = summary(job.run(line + " -o ./out.csv --json")).GetObj("seconds");
  double sum = 0;
  for (const char* stage : {"read", "compute", "write"}) {
    CHECK(seconds.GetDouble(stage) > 0);
    sum += seconds.GetDouble(stage);
  }
  CHECK(sum <= seconds.GetDouble("total"));
}

TEST_CASE("predict gives gstat's zinc on the meuse grid", "[.data]") {
  const PlacesJob job;
  job.write("meuse.csv", meuse_table());
  const std::string table = job.table("predict ./meuse.csv --value zinc",
                                      {"--at", data_file("gstat/meuse_zinc_idp2_global.csv")});
  check_columns_agree(csv_column(table, 5), csv_column(table, 2));
}

}  // namespace idwgrid::test
