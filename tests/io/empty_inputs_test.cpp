#include "catch.hpp"
#include "io/read/survey.hpp"
#include "io/reading.hpp"

namespace idwgrid::test {

TEST_CASE("among several tables, one without points is left out with a warning") {
  const std::string text = GENERATE("x,y,z\n", "# tile 7\nx;y;z", "# x y z\n", "x,y,z\n1,2,-3\n");
  CAPTURE(text);
  const Scratch folder;
  std::vector files{folder.write("empty.csv", text), folder.write("full.csv", "x,y,z\n4,5,6\n")};
  if (GENERATE(false, true)) std::swap(files[0], files[1]);
  const Survey survey = read_survey(files, {.where = "z > 0"});
  CHECK(survey.points.bands.at(0).values == Numbers{6});
  REQUIRE(survey.report.warnings.size() == 1);
  CHECK_THAT(survey.report.warnings[0], mentions("empty.csv: there are no usable points"));
}

TEST_CASE("the rows of a table without values still count as skipped") {
  const Scratch folder;
  const Survey survey = read_survey(
      {folder.write("a.csv", "x,y,z\n1,2,NA\n3,4,\n"), folder.write("b.csv", "x,y,z\n4,5,6\n")},
      {});
  CHECK(survey.report.skipped == 2);
}

TEST_CASE("a table that isn't understood ends the run, as do inputs that are all empty") {
  const Scratch folder;
  const auto refused = [&](const std::string& first, const std::string& second) {
    return failure<InputError>([&] {
      return read_survey({folder.write("a.csv", first), folder.write("b.csv", second)}, {});
    });
  };
  CHECK_THAT(refused("1,2,3\n", "x,y,z\n5 km,52 km,3\n"), mentions("b.csv:2: column"));
  CHECK_THAT(refused("1,2,3\n", "404 Not Found\n"), mentions("b.csv: there are no usable"));
  CHECK_THAT(refused("1,2,3\n", ""), mentions("the file is empty"));
  CHECK_THAT(refused("x,y,z\n", "x,y,z\n"), mentions("Nor has any other input"));
}

}  // namespace idwgrid::test
