// LandXML, and the files of scanners and total stations.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "catch.hpp"
#include "io/gdal/crs.hpp"
#include "io/read/formats.hpp"
#include "io/reading.hpp"

namespace idwgrid::test {
namespace {

const Numbers four_triples{100, 200, 5, 110, 260, 6, 130, 220, 9, 150, 250, 4};
const std::string four_lines = "100 200 5\n110 260 6\n130 220 9\n150 250 4\n";

std::string landxml(const std::string& body) {
  return R"(<?xml version="1.0"?><LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2">)" +
         body + "</LandXML>";
}

std::string landxml_surface(const std::string& name, const std::string& more = "",
                            const std::string& faces = "") {
  return "<Surfaces><Surface name=\"" + name +
         R"("><Definition><Pnts><P id="1">200 100 5</P><P id="2">260 110 6</P>)"
         R"(<P id="3">220 130 9</P><P id="4">250 150 4</P>)" +
         more + "</Pnts><Faces><F>1 2 3</F><F>2 3 4</F>" + faces +
         "</Faces></Definition></Surface></Surfaces>";
}

template <typename Number>
std::string four_records(bool is_big_endian) {
  std::string bytes;
  for (const double number : four_triples) {
    auto own = std::bit_cast<std::array<char, sizeof(Number)>>(static_cast<Number>(number));
    if (is_big_endian) std::ranges::reverse(own);
    bytes.append(own.data(), own.size());
  }
  return bytes;
}

}  // namespace

TEST_CASE("LandXML has its northing first") {
  CHECK(triples(landxml(landxml_surface("G"))) == four_triples);
  const std::string points = landxml(
      R"(<CgPoints><CgPoint name="1" code="GS">200 100 5</CgPoint><CgPoint name="2" code="TOP">260 110 6</CgPoint>)"
      R"(<CgPoint name="3">220 130</CgPoint></CgPoints><CgPoints name="group"><CgPoint pntRef="1"/></CgPoints>)");
  CHECK(triples(points) == Numbers{100, 200, 5, 110, 260, 6});
  CHECK(triples(points, {.where = "code = 'TOP'"}) == Numbers{110, 260, 6});
}

TEST_CASE("one of several LandXML surfaces must be chosen") {
  const std::string text =
      landxml(landxml_surface("Design", R"(<P id="5">230 120 7</P>)") + landxml_surface("Ground"));
  CHECK_THAT(refusal(text), mentions("--layer: Design, Ground"));
  CHECK(triples(text, {.layer = "Ground"}) == four_triples);
}

TEST_CASE("a point that only invisible faces use is no part of a LandXML surface") {
  CHECK(triples(landxml(landxml_surface("G", R"(<P id="5">230 120 70</P>)",
                                        R"(<F i="1">1 2 5</F>)"))) == four_triples);
}

TEST_CASE("LandXML gives its CRS and its units") {
  const Scratch folder;
  const auto read = [&](const std::string& units, const std::string& code) {
    const std::string path =
        folder.write("a.xml", landxml("<Units>" + units + "</Units><CoordinateSystem epsgCode=\"" +
                                      code + "\"/>" + landxml_surface("G")));
    return read_input(path, format_of_input(path), {}, {}, {});
  };
  const Input feet = read(R"(<Imperial linearUnit="USSurveyFoot"/>)", "2263");
  CHECK_THAT(feet.crs.name, mentions("EPSG:2263"));
  CHECK(feet.crs.height_unit.metres == 1200.0 / 3937);
  CHECK(feet.points.x[0] == 100);
  const Input mixed = read(R"(<Metric linearUnit="kilometer" elevationUnit="meter"/>)", "32631");
  CHECK(mixed.points.x[0] == 100'000);
  CHECK(mixed.points.bands[0].values[0] == 5);
  CHECK(mixed.crs.height_unit.metres == 1);
}

TEST_CASE("LandXML without sound points is refused") {
  CHECK_THAT(refusal(landxml("<Alignments/>")), mentions("neither a surface nor CgPoints"));
  CHECK_THAT(refusal(landxml(landxml_surface("G", "<P>1,5 2 3</P>"))), mentions("1,5 2 3"));
  CHECK_THAT(refusal(landxml(landxml_surface("G")).substr(0, 200)), mentions("is damaged"));
}

TEST_CASE("PLY gives its vertices, and not its faces") {
  const auto ply = [](const std::string& format, const std::string& type) {
    std::string header = "ply\nformat " + format + " 1.0\ncomment 1 2 3\nelement vertex 4\n";
    for (const char* axis : {" x\n", " y\n", " z\n"}) header += "property " + type + axis;
    return header + "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
  };
  CHECK(triples(ply("ascii", "float") + four_lines + "3 0 1 2\n") == four_triples);
  CHECK(triples(ply("binary_little_endian", "double") + four_records<double>(false)) ==
        four_triples);
  CHECK(triples(ply("binary_big_endian", "float") + four_records<float>(true)) == four_triples);
  CHECK(triples(ply("binary_big_endian", "short") + four_records<short>(true)) == four_triples);
  CHECK_THAT(refusal(ply("binary_little_endian", "double") + four_records<float>(false)),
             mentions("ends early"));
}

TEST_CASE("PCD gives its points, and not its header") {
  const auto pcd = [](int count, const std::string& data) {
    return "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH "
           "4\nHEIGHT 1\n"
           "VIEWPOINT 0 0 0 1 0 0 0\nPOINTS " +
           std::to_string(count) + "\nDATA " + data + '\n';
  };
  CHECK(triples(pcd(5, "ascii") + four_lines + "nan nan nan\n") == four_triples);
  CHECK(triples(pcd(4, "binary") + four_records<float>(false)) == four_triples);
  CHECK_THAT(refusal(pcd(4, "binary_compressed") + "abc"), mentions("DATA ascii or binary"));
}

TEST_CASE("each scan of a PTX file is moved onto the site") {
  const std::string axes = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n";
  // The second scanner stands at (100, 200, 1), turned a quarter to the left.
  CHECK(triples("3\n1\n" + axes +
                "1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n100 200 5 0.5\n0 0 0 0.5\n110 260 6 0.5\n" +
                "1\n2\n" + axes +
                "0 1 0 0\n-1 0 0 0\n0 0 1 0\n100 200 1 1\n20 -30 8 0.5\n50 -50 3 0.5\n") ==
        four_triples);
}

TEST_CASE("GSI gives its coordinates in the steps that each word states") {
  CHECK(triples("410001+00000007 \n"
                "110002+00000001 81..00+00100000 82..00+00200000 83..00+00005000 \n"
                "110003+00000002 81..06+01100000 82..06+02600000 83..06+00060000 \r\n"
                "*110004+00000000000000A3 81..10+0000000000130000 82..10+0000000000220000 "
                "83..10+0000000000009000\n"
                "110005+00000004 82..00+00250000 81..00+00150000 83..00+00004000 \n") ==
        four_triples);
  CHECK(triples("110001+00000001 81..00-00001500 82..00+00002000 83..00-00000250\n") ==
        Numbers{-1.5, 2, -0.25});
  CHECK_THAT(refusal("110001+00000001 21.102+17920860 22.102+07567500 31..00+00003387\n"),
             mentions("only observations"));
}

}  // namespace idwgrid::test
