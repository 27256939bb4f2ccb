// What is left out of a table, or looks wrong in it, is reported.
#include "catch.hpp"
#include "io/reading.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {

TEST_CASE("another table is left out and reported, wherever it stands") {
  const std::string text =
      GENERATE("x,y,z\n1,2,3\n4,5,6\n\nAngles\nhz,v,dist\n7,8,9\n",
               "x,y,z\n1,2,3\n4,5,6\nfrom,to,hz,v\n7,8,9,1\n7,8,9,2\n7,8,9,3\n",
               "setup,hi,hz,v\n7,8,9,1\n7,8,9,2\n7,8,9,3\n\nx,y,z\n1,2,3\n4,5,6\n",
               "x y z\n1 2 3\nhz v dist\n7 8 9\nx y z\n4 5 6\n",
               "x y z\n1 2 3\n4 5 6\nAngles of the first day\nhz (gon) v (gon) dist\n7 8 9\n",
               "1,2,3\n4,5,6\ny,q,z\n8,7,9\n");
  CAPTURE(text);
  const ReadOptions options{.where = GENERATE("", "z > 0"), .skip_bad_rows = GENERATE(false, true)};
  CHECK(triples(text, options) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK_THAT(warnings_of(text, options), mentions("left out"));
}

TEST_CASE("a note among the rows is a bad row, and costs no other") {
  const std::string text = GENERATE("x y z\n1 2 3\nbattery was changed here\n4 5 6\n",
                                    "x,y,z,code\n1,2,3,a\nrain,wind,fog\n4,5,6,b\n");
  CAPTURE(text);
  CHECK_THAT(refusal(text), mentions(":3: ") && mentions("If it is a note"));
  CHECK(triples(text, {.skip_bad_rows = true}) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK_THAT(warnings_of(text, {.skip_bad_rows = true}), mentions("taken for a note"));
}

TEST_CASE("a repeated header and a footer are passed over") {
  const std::string text =
      GENERATE("x,y,z\n1,2,3\n\xEF\xBB\xBFX,Y,Z\n4,5,6\n", "x,y,z\n1,2,3\n4,5,6\n\nSource: port\n",
               "Day one\nx,y,z\nft,ft,m\n1,2,3\nDay two\nx,y,z\nft,ft,m\n4,5,6\n",
               "Port of Hull\nx y z\n1 2 3\nPort of Hull\nx y z\n4 5 6\n");
  CAPTURE(text);
  CHECK(triples(text) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK(warnings_of(text).empty());
}

TEST_CASE("another table is left out across blocks, and lines are still counted") {
  std::string text = "x,y,z\n1,2,3\nhz,v,dist\n";
  for (int i = 0; i < 200'000; ++i) text += "100.0001,200.0002,300.0003\n";
  text += "x,y,z\n4,5,6\n";
  CHECK(triples(text) == Numbers{1, 2, 3, 4, 5, 6});
  CHECK_THAT(refusal(text + "7,8,?\n"), mentions(":200006: "));
}

TEST_CASE("a sentinel is reported only where it stands clear of the values") {
  CHECK_THAT(warnings_of("0,0,1\n1,1,-999.25\n2,2,5\n", {.value_scale = -0.3048}),
             mentions("--missing=-999.25"));
  CHECK_THAT(warnings_of("0,0,1\n1,1,1.70141e38\n"), mentions("--missing=1.70141e+38"));
  CHECK(warnings_of("0,0,-20\n1,1,-999\n2,2,-990\n").empty());
}

TEST_CASE("a stray point is reported") {
  std::string table;
  for (int i = 0; i < 20; ++i) table += message(500'000 + i, ",", 5'000'000 + i % 7, ",1\n");
  CHECK(warnings_of(table).empty());
  CHECK_THAT(warnings_of(table + "0,0,1\n"), mentions("1 point lies far from the rest, at (0, 0)"));
}

TEST_CASE("columns named for degrees are taken as degrees") {
  CHECK(read_text("Latitude,Lon (deg),z\n1,2,3\n").geographic);
  CHECK_FALSE(read_text("x,y,z\n1,2,3\n").geographic);
}

}  // namespace idwgrid::test
