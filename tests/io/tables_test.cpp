#include <cmath>

#include "catch.hpp"
#include "io/reading.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {

TEST_CASE("a table reads the same however it was saved") {
  const std::string text = GENERATE(
      "x,y,z\n1.5,2,3\n4,5,-6.25\n", "x,y,z\r\n1.5,2,3\r\n4,5,-6.25\r\n",
      "x,y,z\r1.5,2,3\r4,5,-6.25", "\xEF\xBB\xBFx,y,z\n1.5,2,3\r\n4,5,-6.25\n\n\n",
      "x;y;z\n1,5;2;3\n4;5;-6,25\n", "x\ty\tz\n1,5\t2\t3\n4\t5\t-6,25\n", "1,5 2 3\n4 5 -6,25\n",
      "x|y|z\n1.5|2|3\n4|5|-6.25\n", "  1.5   2 \t 3\n\t4 5 -6.25  \n",
      "1.5\t\t2\t3\n4\t5\t-6.25\n", "1.5, 2, 3\n4, 5, -6.25\n", "1.5;2;3;\n4;5;-6.25;\n;;;\n",
      "\"x\",\"y\",\"z\"\n\"1,5\",\"2\",\"3\"\n\"4\",\"5\",\"-6,25\"\n",
      "# made today\nx,y,z\n1.5,2,3\n# \"moved\n  \n4,5,-6.25\n",
      "Harbour survey, March 2024\n\nx,y,z\nm,m,m\n1.5,2,3\n4,5,-6.25\n",
      "Survey of 12 March 2024\n1.5 2 3\n4 5 -6.25\n", "sep=;\nx;y;z\n1.5;2;3\n4;5;-6.25\n",
      "place,place,result\nx,y,z\n1.5,2,3\n4,5,-6.25\n", "# lat lon depth\n2 1.5 3\n5 4 -6.25\n",
      "//Y,X,Z\n2,1.5,3\n5,4,-6.25\n", "Easting (m) Northing (m) Depth (m)\n1.5 2 3\n4 5 -6.25\n",
      "x y z code\n1.5 2 3 top of wall 2\n4 5 -6.25\n",
      "note,x,y,z\n\"a, \"\"b\"\"\n7,8,9\",1.5,2,3\n12\" pipe,4,5,-6.25\n",
      "name\tx\ty\tz\nBM 12\t1.5\t2\t3\nBM 13\t4\t5\t-6.25\n",
      "id,x,y,z\n#N/A,1.5,2,3\nb,4,5,-6.25\n");
  CAPTURE(text);
  CHECK(triples(text) == Numbers{1.5, 2, 3, 4, 5, -6.25});
}

TEST_CASE("a missing value is skipped and counted, never read as zero") {
  const std::string cell = GENERATE("", " ", "NA", "n/a", "NaN", "#N/A", "#DIV/0!", "\"\"", "NULL");
  CAPTURE(cell);
  ReadReport report;
  const PointSet points =
      read_text("x,y,z\n0,0," + cell + "\n1,2,3\n" + cell + ",5,6\n", {}, &report);
  CHECK(points.bands[0].values == Numbers{3});
  CHECK(report.skipped == 2);
}

TEST_CASE("a point that lacks one band stays for the others") {
  ReadReport report;
  const PointSet points =
      read_text("x,y,a,b,c\n0,0,1,,\n1,1,,,\n2,2,3,4,\n", {.values = {"a", "b", "c"}}, &report);
  REQUIRE(points.x == Numbers{0, 2});
  CHECK(std::isnan(points.bands[1].values[0]));
  CHECK(points.bands[1].values[1] == 4);
  CHECK(report.skipped == 1);
  REQUIRE(report.warnings.size() == 1);
  CHECK_THAT(report.warnings[0], mentions("\"c\" has no values"));
}

TEST_CASE("titles, units and comments are counted") {
  ReadReport report;
  read_text("Title\nx,y,z\nm,m,m\n1,2,3\n#4,5,6\n\n7,8,9\n", {}, &report);
  CHECK(report.other_lines == 3);
  CHECK(report.skipped == 0);
}

TEST_CASE("a row that may have shifted is refused with its line") {
  CHECK_THAT(refusal("x,y,z\n1,2,3\n4,5,6,5\n7,8,9\n"), mentions(":3: the row has 4 fields"));
  CHECK_THAT(refusal("x,y,z\n1,5,2,5,3,5\n"),
             mentions("the rows have 6 fields") && !mentions("such as"));
  CHECK_THAT(refusal("x,y,z\n1,5,2,5,3,5\n", {.columns = "xyz"}),
             mentions("the rows have 6 fields"));
  CHECK_THAT(refusal("x,y,z,d\n1,2,3,a\n4,5,6,5,b\n"), mentions(":3: the row has 5 fields"));
  CHECK_THAT(refusal("x y z q\n1 2 3 4\n5 6 8\n"), mentions(":3: the row has 3 fields"));
  CHECK_THAT(refusal("1,2,3\r\n\r\n4,5,6\r\n7,8"), mentions(":4: the row has 2 fields"));
  CHECK_THAT(refusal("point id x y z\n1 2 3 4\n"), mentions(":1: the header has 5 names"));
}

TEST_CASE("a quote that isn't closed doesn't swallow rows") {
  CHECK_THAT(refusal("x,y,z,d\n1,2,3,a\n4,5,6,\"b\n7,8,9,c\n"), mentions(":3: a field opens"));
  CHECK_THAT(refusal("x,y,z,d\n1,2,3,\"a\n4,5,6,\"b\"\n"), mentions(":2: a field opens"));
}

TEST_CASE("a file without points says why") {
  CHECK_THAT(refusal(""), mentions("the file is empty"));
  CHECK_THAT(refusal("x,y,z\n"), mentions("no usable points"));
  CHECK_THAT(refusal("x,y,z\n1,2,\n3,4,NA\n"), mentions("every row lacks \"z\""));
  CHECK_THAT(refusal(std::string(5'000'000, 'a')), mentions("a line is over"));
}

TEST_CASE("a large table keeps its order and its line numbers on any number of threads") {
  // Most line ends are inside quotes, so stretches and blocks start there too.
  const std::string end = GENERATE("\n", "\r\n", "\r");
  constexpr std::size_t rows = 200'000;
  std::string text = "x,y,note,z" + end;
  Numbers expected;
  for (std::size_t i = 0; i < rows; ++i) {
    text += std::to_string(i) + ",7,\"a" + end + "1,2,b,3" + end + "4,5,c,6" + end + "\",";
    text += std::to_string(3 * i) + end;
    const auto x = static_cast<double>(i);
    expected.insert(expected.end(), {x, 7, 3 * x});
  }
  REQUIRE(text.size() > std::size_t{4} << 20U);
  for (const unsigned threads : {1U, 0U}) {
    const bool same = triples(text, {.threads = threads}) == expected;
    CHECK(same);
  }
  CHECK_THAT(refusal(text + "1,2,a,oops"), mentions(message(":", 4 * rows + 2, ": column \"z\"")));
}

TEST_CASE("a geographic CRS marks the points, and an unknown one is an error") {
  ReadReport report;
  CHECK_THAT(read_text("1 2 3", {.crs = "EPSG:28992"}, &report).crs, mentions("Amersfoort"));
  CHECK(report.warnings.empty());
  CHECK(read_text("1 2 3", {.crs = "EPSG:4326"}).geographic);
  CHECK_THROWS_AS(read_text("1 2 3", {.crs = "EPSG:1"}), UsageError);
}

TEST_CASE("real tables give every row", "[.data]") {
  const auto size = [](const std::string& name, const ReadOptions& options = {}) {
    return read_points(data_file("tables/" + name), options).size();
  };
  const ReadOptions penz{.x = "2", .y = "3", .values = {"4"}};
  CHECK(size("baja_ship_bathymetry.xyz", {.crs = "EPSG:4326"}) == 82'970);
  CHECK(size("davis_table_5_11.txt") == 52);
  CHECK(size("sic97_train.csv") == 100);
  CHECK(size("texas_weather.csv", {.values = {"air_temperature_c"}}) == 186);
  CHECK(size("park_pnezd.asc", {.x = "3", .y = "2", .values = {"4"}}) == 1311);
  CHECK(size("hu_penz_bom.csv", penz) == 161);
  CHECK(size("hu_semicolon.csv", penz) == 59);
}

}  // namespace idwgrid::test
