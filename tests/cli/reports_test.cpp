#include "cli/places_job.hpp"
#include "harness/las_file.hpp"

namespace idwgrid::test {

TEST_CASE("an error about the places names their options, and leaves their file's name alone") {
  const PlacesJob job;
  job.write("wells--y2024.csv", "a,b,c,d\n1,2,3,4\n");
  const Outcome outcome = job.run("predict ./in.csv --at ./wells--y2024.csv -o ./out.csv");
  CHECK_THAT(outcome.err, mentions("wells--y2024.csv: ") && mentions("--at-x"));
}

TEST_CASE("predict's JSON has its warnings, method and device") {
  const PlacesJob job;
  job.write("at.csv", "x,y\n2,5\n");
  const CPLJSONObject json = summary(
      job.run("predict ./in.csv --at ./at.csv --radius 1 --device host -o ./out.csv --json"));
  CHECK(json.GetString("method") == "neighbors");
  CHECK(json.GetString("device") == "host");
  REQUIRE(json.GetArray("warnings").Size() > 0);
  CHECK_THAT(json.GetArray("warnings").Format(CPLJSONObject::PrettyFormat::Plain),
             mentions("is empty"));
}

TEST_CASE("validate describes a model with sectors by them") {
  const std::string table = PlacesJob().run("validate ./in.csv --sectors 4 --per-sector 3").out;
  CHECK_THAT(table,
             mentions("neighbors  sectors  per-sector") && mentions(" 12 ") && !mentions("all"));
}

TEST_CASE("sectors share a point cloud's default of 12 neighbours") {
  const PlacesJob job;
  job.write("cloud.las", LasFile{{{0, 0, 1}, {4, 4, 2}}}.bytes());
  const auto json = summary(job.run("grid ./cloud.las --sectors 4 --cell 1 -o ./out.tif --json"));
  CHECK(json.GetInteger("model/neighbors") == 12);
}

TEST_CASE("residuals keep each row's id and code, whichever rows are left out") {
  const PlacesJob job;
  job.write("site.csv", "P1,0,0,10,GS\nP2,0,1,NA,GS\nP3,0,1,7,TREE\nP4,0,1,20,GS\nP5,0,1,20,=A1\n");
  const std::string table =
      job.table("validate ./site.csv --columns pnezd --missing 7 --duplicates mean");
  CHECK(table ==
        "x,y,z_observed,z_predicted,z_residual,id,column5\n0,0,10,20,-10,P1,GS\n1,0,20,10,10,"
        "P4,GS\n");
  job.write("checks.csv", "name,x,y,z\n=A1,3,0,41\n");
  CHECK_THAT(job.table("validate ./in.csv --against ./checks.csv"), mentions("3,0,41,40,1,'=A1"));
  job.write("wells.json", R"({"type": "Feature", "properties": {"well": "W1", "z": 41},
                              "geometry": {"type": "Point", "coordinates": [3, 0]}})");
  CHECK_THAT(job.table("validate ./in.csv --against ./wells.json --value z"),
             mentions("41,40,1,W1"));
}

TEST_CASE("a fitted power at the limit of its search gets a warning") {
  const PlacesJob job;
  job.write("twins.csv", "x,y,z\n0,0,1\n1,0,1\n3,0,9\n4,0,9\n6,0,4\n7,0,4\n");
  CHECK_THAT(job.run("grid ./twins.csv --power auto --cell 1 -o ./out.tif --quiet").err,
             mentions("is 16, the limit"));
  CHECK_THAT(job.run("grid ./twins.csv --power 16 --cell 1 -o ./2.tif --quiet").err,
             !mentions("limit"));
}

TEST_CASE("no control character of a file reaches the terminal") {
  const PlacesJob job;
  job.write("odd.csv",
            "x,y,H\xC3\xB6he\xC2\x9B"
            "2J\n0,0,1\n1,0,2\n");
  for (const std::string more : {"", " --json"}) {
    const Outcome outcome = job.run("validate ./odd.csv" + more);
    CHECK_THAT(outcome.out + outcome.err, mentions("H\xC3\xB6he?2J") && !mentions("\x9B"));
  }
}

}  // namespace idwgrid::test
