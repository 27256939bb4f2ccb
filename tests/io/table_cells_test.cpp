// Cells that are no plain numbers, and text that isn't UTF-8.
#include <cmath>

#include "catch.hpp"
#include "io/reading.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {

TEST_CASE("a result above the range of measurement is refused with what losing it does") {
  const std::string table = "x,y,z\n1,2,3\n4,5,>100\n";
  CHECK_THAT(refusal(table, {.skip_bad_rows = true}),
             mentions("lowers the map") && mentions("--missing='>100'"));
  CHECK(triples(table, {.missing_text = {">100"}}) == Numbers{1, 2, 3});
}

TEST_CASE("a result below a detection limit becomes what the user says") {
  for (const char* cell : {"<0.5", "< 0.5", "ND(0.5)", "ND (<0.5)", "nd<0.5", "<=0.5", "≤0.5",
                           "<.5", "<0,5", "<5E-01", "0.5 U", "<LOQ (0.5)"}) {
    CAPTURE(cell);
    const std::string table = message("x;y;As\n1;2;3\n4;5;", cell, "\n");
    const auto values = [&](BelowLimit rule) {
      return read_text(table, {.below_limit = rule}).bands[0].values;
    };
    CHECK(values(BelowLimit::half) == Numbers{3, 0.25});
    CHECK(values(BelowLimit::limit) == Numbers{3, 0.5});
    CHECK(values(BelowLimit::zero) == Numbers{3, 0});
    CHECK(values(BelowLimit::missing) == Numbers{3});
    CHECK_THAT(refusal(table),
               mentions(cell) && mentions("--below-limit") && !mentions("--skip-bad-rows"));
    CHECK_THAT(refusal(table, {.skip_bad_rows = true}), mentions("--below-limit"));
  }
  CHECK(triples("x y As q\n1 2 < 1 7\n", {.values = {"As"}, .below_limit = BelowLimit::half}) ==
        Numbers{1, 2, 0.5});
  CHECK(
      read_text("x,y,a,b\n1,2,<1,3\n4,5,<1,6\n", {.values = {"*"}, .below_limit = BelowLimit::half})
          .bands.size() == 2);
}

TEST_CASE("no limit is made up, and only values have one") {
  const ReadOptions half{.below_limit = BelowLimit::half};
  for (const char* cell : {"ND", "n.d.", "<LOD", "BDL"}) {
    const std::string table = message("x,y,z\n1,2,3\n4,5,", cell, "\n");
    CHECK_THAT(refusal(table, half), mentions(cell) && mentions("--below-limit zero"));
    CHECK(triples(table, {.below_limit = BelowLimit::zero}) == Numbers{1, 2, 3, 4, 5, 0});
  }
  for (const char* row : {"<1,5,6", "4,5,<-1", "4,5,>1", "4,5,1<", "4,5,<1<2"}) {
    CHECK_THAT(refusal(message("x,y,z\n1,2,3\n", row, "\n"), half), mentions("is not a number"));
  }
  CHECK_THAT(refusal("x;y;z\n1;2;3\n4;5;<1,234\n", half), mentions("--decimal"));
}

TEST_CASE("text may stand for a missing value") {
  const ReadOptions options{.missing_text = {"--", "no data", "ND"},
                            .below_limit = BelowLimit::zero};
  CHECK(triples("x,y,z\n0,0,--\n1,2,3\n4,5,No Data\n--,--,6\n7,8,nd\n", options) ==
        Numbers{1, 2, 3});
  CHECK_THAT(refusal("x,y,z\n1,2,3\n4,5,no data\n"), mentions("--missing='no data'"));
}

TEST_CASE("a unit is passed over only where every cell has the same") {
  CHECK(triples("x;y;depth\n1;2;3,5 m\n4;5;\n7;8;9 m\n") == Numbers{1, 2, 3.5, 7, 8, 9});
  CHECK_THAT(refusal("x,y,depth\n1,2,3 m\n7,8,9 ft\n"), mentions("is not a number"));
}

TEST_CASE("a bad value costs only its own band") {
  ReadReport report;
  const PointSet points = read_text("x,y,a,b\n1,1,5,2\n2,2,6,12..5\n3,3,?,?\n4,?,7,7\n",
                                    {.values = {"a", "b"}, .skip_bad_rows = true}, &report);
  REQUIRE(points.bands[0].values == Numbers{5, 6});
  CHECK(std::isnan(points.bands[1].values[1]));
  CHECK(report.skipped == 2);
  CHECK_THAT(report.notes.back(), mentions("bands: 1, from") && mentions(":3: column \"b\""));
}

TEST_CASE("the fields of a vector file are read as cells are") {
  const Scratch folder;
  const auto feature = [](const char* a, const char* b) {
    return message(
        R"({"type":"Feature","geometry":{"type":"Point","coordinates":[1,2]},"properties":{"a":")",
        a, R"(","b":")", b, R"(","lat":"40:15 S","lon":"3.5W"}})");
  };
  const std::string file =
      folder.write("lab.geojson", message(R"({"type":"FeatureCollection","features":[)",
                                          feature("<1", "--"), ",", feature("4", "?"), "]}"));
  CHECK_THAT(failure<InputError>([&] { (void)read_points(file, {.values = {"a"}}); }),
             mentions("--below-limit"));
  const PointSet points = read_points(file, {.x = "lon",
                                             .y = "lat",
                                             .values = {"a", "b"},
                                             .skip_bad_rows = true,
                                             .missing_text = {"--"},
                                             .below_limit = BelowLimit::half});
  CHECK(points.bands[0].values == Numbers{0.5, 4});
  CHECK(points.y == Numbers{-40.25, -40.25});
}

TEST_CASE("text that isn't UTF-8 is refused wherever it would be used") {
  const std::string table =
      "x;y;H\xF6he;t;Kreis\n1;2;3;4;S\xFC"
      "d\n5;6;7;8;Nord\n";
  for (ReadOptions options :
       std::vector<ReadOptions>{{.values = {"Höhe"}},
                                {.values = {"3"}},
                                {.values = {"t"}, .band_by = "Kreis"},
                                {.values = {"t"}, .where = "Kreis <> 'Süd'"}}) {
    const std::string said = refusal(table, options);
    CHECK_THAT(said, mentions("--encoding CP1252"));
    CHECK(is_utf8(said));
    options.encoding = "CP1252";
    CHECK_NOTHROW(read_text(table, options));
  }
  CHECK(read_text(table, {.values = {"3"}, .encoding = "latin1"}).bands[0].name == "Höhe");
  CHECK(triples(table, {.values = {"t"}, .where = "Kreis = 'Nord'"}) == Numbers{5, 6, 8});
  CHECK_THAT(refusal(table, {.encoding = "ASCII"}), mentions(":1: the text isn't in \"ASCII\""));
}

TEST_CASE("a long table in UTF-16 is read whole, and one cut short is refused") {
  // Each row has a character of four bytes, so that some of them lie across two reads.
  std::string table = "\xFE\xFF";
  for (int i = 0; i < 20'000; ++i) {
    for (const char c : message(i, "\t7\t", 3 * i, "\t")) table += {'\0', c};
    table += std::string("\xD8\x3D\xDE\x00\x00\n", 6);
  }
  const ReadOptions options{.columns = "xyzd", .encoding = "UTF-16"};
  const PointSet points = read_text(table, options);
  REQUIRE(points.size() == 20'000);
  CHECK(points.bands[0].values.back() == 59'997);
  CHECK_THAT(refusal(table.substr(0, table.size() - 1), options), mentions(":20000: "));
}

}  // namespace idwgrid::test
