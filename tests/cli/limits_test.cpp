// What is past docs/reference/limits.md is refused before any work or memory is spent on it.
#include "catch.hpp"
#include "cli/places_job.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {

TEST_CASE("a mistyped cell size is refused") {
  check_refusal("0,0,1\n900,900,2\n", "--cell 0.00001", 2, "past the limit");
}

TEST_CASE("a raster that can't fit the disk is refused") {
  // 512,000 is a whole number of tiles, and its square times 1,000 bands of 4 bytes is 1.05e15.
  std::string table = "0,0";
  for (int band = 0; band < 1000; ++band) table += ",1";
  check_refusal(table, "--x 1 --y 2 --value 3..1002 --extent 0,0,5.12,5.12 --cell 0.00001", 1,
                "in 1000 bands need at least 1 PB");

  // 256 rows of 2e9 cells of 8 bytes, in each of 40 bands.
  const PlacesJob job;
  job.write("few.json", geojson({{"POINT (0 0 1)"}, {"POINT (5 5 2)"}}));
  std::string line = "gdal-grid -outsize 2000000000 256 ./few.json ./out.tif";
  for (int band = 0; band < 40; ++band) line += " -l few";
  job.check_refused(line, 1, "need at least 163.8 TB");
}

TEST_CASE("statistics count towards the limit on bands") {
  std::string table = "0,0";
  for (int band = 0; band < 10'000; ++band) table += ",1";
  check_refusal(table,
                "--x 1 --y 2 --value 3..10002 --stats count,nearest,mean-distance,min,max,stddev",
                1, "70000 bands are past the limit of 65535");
}

TEST_CASE("a line with no end is refused, wherever text is read", "[linux]") {
  const std::string line = GENERATE("grid /dev/zero -o ./out.tif", "grid @/dev/zero -o ./out.tif",
                                    "predict ./in.csv --at /dev/zero -o ./out.csv");
  PlacesJob().check_refused(line, 1, "a line is over 4 MiB long");
}

TEST_CASE("a station that is in a file for each day is one point") {
  const PlacesJob job;
  job.write("a.csv", "x,y,z,day\n0,0,1,1\n2,0,3,1\n");
  job.write("b.csv", "x,y,z,day\n2,0,30,2\n0,0,10,2\n");
  job.write("c.csv", "x,y,z,day\n0,0,50,2\n0,0,7,3\n");
  job.write("at.csv", "x,y\n1,0\n");
  const CPLJSONObject run = summary(
      job.run("predict ./a.csv ./b.csv ./c.csv --band-by day --at ./at.csv -o ./out.csv --json"));
  // The second reading of day 2 at (0, 0) needs a point of its own.
  CHECK(run.GetInteger("points") == 3);
  const std::string table = contents(job / "out.csv");
  for (const auto& [column, mean] : {std::pair{2, 2.0}, {3, 30.0}, {4, 7.0}}) {
    check_columns_agree(csv_column(table, column), {mean});
  }
}

}  // namespace idwgrid::test
