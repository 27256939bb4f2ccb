#include "catch.hpp"
#include "cli/command.hpp"

namespace idwgrid::test {

TEST_CASE("bad input exits 1 with its cause, and leaves no output") {
  check_refusal("x,y,depth\n1,2,3\n", "--value dpeth", 1, "no column \"dpeth\"");
  check_refusal("x,y,depth\n1,2,3\n4,5,12..5\n", "", 1,
                "points.csv:3: column \"depth\" holds \"12..5\"");
  check_refusal("x,y,depth\n1,2,NA\n", "--json", 1, "no usable points");
  check_refusal("1,2,300\n", "--type Byte", 1, "doesn't fit Byte");
}

TEST_CASE("a missing file exits 1 and leaves no output") {
  const Scratch folder;
  const Outcome outcome =
      Process({idwgrid_program(), "grid", folder / "absent.csv", "-o", folder / "out.tif"}).wait();
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("absent.csv: can't be read: No such file"));
  CHECK(folder.names().empty());
}

TEST_CASE("wrong usage exits 2 before the points are read") {
  const auto check = [](const std::string& options, const std::string& cause) {
    check_refusal("not a table", options, 2, cause);
  };
  check("--cell 0", "cell size must be a length above 0");
  check("--cell 5q", "--cell takes a length");
  check("--cell 1 --cell 2", "more than once");
  check("--cell 1 --size 2,2", "goes with neither");
  check("--extent 0,0,1", "--extent takes XMIN,YMIN,XMAX,YMAX");
  check("--extent 5,0,1,1", "has no area");
  check("--power -1", "power must be");
  check("--threads -1", "--threads takes a whole number");
  check("--memory lots", "--memory takes a size");
  check("--memory 15MiB", "not 15728640 bytes");
  check("--method kriging", "no method \"kriging\"");
  check("--device tpu", "no device \"tpu\"");
  check("--type Text", "no cell type");
  check("--crs nowhere", "not a known CRS");
  check("--neighbors 0", "--neighbors takes a whole number from 1 up, or all");
  check("--neighbors 2.5", "--neighbors takes");
  check("--radius 0", "radius must be a length above 0");
  check("--ellipse 2,1", "--ellipse takes R1,R2,ANGLE");
  check("--ellipse 2,-1,0", "ellipse must be a length above 0");
  check("--ellipse 2,1,0 --radius 2", "Keep one of them");
  check("--min-points 0", "--min-points takes");
  check("--min-points 3 --neighbors 2", "no cell could have a value");
  check("--sectors 0 --neighbors 2", "--sectors takes");
  check("--sectors 65 --neighbors 2", "2 to 64 sectors");
  check("--sectors 4", "--sectors needs");
  check("--per-sector 2", "--per-sector needs --sectors");
  check("--sectors 4 --per-sector 0", "--per-sector takes");
  check("--max-gap nan", "gap must be a length above 0");
  check("--stats count,mode", "no statistic \"mode\"");
  check("--stats count,", "no statistic \"\"");
  check("--stats min,min", "each name once");
  check("--duplicates first", "keep, mean, median, min, max");
  check("--pow 2", "--pow");
  check("--distance flat", "planar or sphere");
}

TEST_CASE("a missing command, input or output is wrong usage") {
  const std::string line = GENERATE("", "gird", "grid", "grid a.csv", "grid a.csv -o a.png");
  CAPTURE(line);
  CHECK(Process(joined({idwgrid_program()}, words(line))).wait().status == 2);
}

}  // namespace idwgrid::test
