#include <cmath>

#include "catch.hpp"
#include "harness/las_file.hpp"
#include "io/gdal/crs.hpp"
#include "io/las/header.hpp"
#include "io/reading.hpp"

namespace idwgrid::test {
namespace {

PointSet read_las(const std::string& bytes, const ReadOptions& options = {},
                  ReadReport* report = nullptr) {
  const Scratch folder;
  return read_points(folder.write("cloud.las", bytes), options, report);
}

std::string las_refusal(const std::string& bytes, const ReadOptions& options = {}) {
  return failure<InputError>([&] { read_las(bytes, options); });
}

Numbers heights(const LasFile& file, const ReadOptions& options = {}) {
  return read_las(file.bytes(), options).bands[0].values;
}

const std::vector<LasPoint> mixed_classes{{0, 0, 1, 2, 100}, {1, 0, 2, 7, 200},
                                          {2, 0, 3, 9, 300}, {3, 0, 4, 2, 400, true},
                                          {4, 0, 5, 18},     {5, 0, 6, 1, 60000}};

}  // namespace

TEST_CASE("every version and point format of LAS gives its points") {
  const int minor = GENERATE(0, 1, 2, 3, 4, 5);
  const int last_format = std::array{1, 1, 3, 5, 10, 10}[minor];
  for (int format = 0; format <= last_format; ++format) {
    CAPTURE(minor, format);
    const LasFile file{.points = {{500001, 4999998, -3, 2, 7}, {499996, 5000005, 106, 1, 65535}},
                       .minor = minor,
                       .format = format,
                       .extra_bytes = "abc",
                       .offset = {500000, 5000000, 100}};
    const PointSet points = read_las(file.bytes(), {.values = {"Z", "intensity"}});
    CHECK(points.x == Numbers{500001, 499996});
    CHECK(points.y == Numbers{4999998, 5000005});
    CHECK(points.bands[0].values == Numbers{-3, 106});
    CHECK(points.bands[1].values == Numbers{7, 65535});
  }
}

TEST_CASE("noise and withheld points are left out unless they are asked for") {
  const LasFile file{mixed_classes, 4, GENERATE(1, 6)};
  ReadReport report;
  CHECK(read_las(file.bytes(), {.values = {"intensity"}}, &report).bands[0].values ==
        Numbers{100, 300, 60000});
  CHECK(report.notes ==
        std::vector<std::string>{"LAS points kept: class 1: 1, class 2: 1, class 9: 1; "
                                 "left out: class 7: 1, class 18: 1, withheld: 1"});
  CHECK(heights(file, {.classes = {2, 7}}) == Numbers{1, 2});
  CHECK(heights(file, {.where = "withheld = 1"}) == Numbers{4});
  CHECK(heights(file, {.where = "intensity > 100 AND z < 6"}) == Numbers{3});
  CHECK_THAT(las_refusal(file.bytes(), {.classes = {6}}),
             mentions("no usable points") && mentions("class 9: 1"));
  CHECK_THAT(las_refusal(file.bytes(), {.values = {"red"}}), mentions("gps_time"));
}

TEST_CASE("z of a classified cloud is its ground, unless an option chooses") {
  LasFile file{{{0, 0, 30, 5}, {1, 0, 5, 2}, {2, 0, 6, 2}, {3, 0, 8, 1}, {4, 0, 99, 7}}};
  CHECK(heights(file) == Numbers{5, 6});
  CHECK(heights(file, {.values = {"Z"}}) == Numbers{5, 6});
  CHECK(heights(file, {.classes = {2, 5}}) == Numbers{30, 5, 6});
  CHECK(heights(file, {.values = {"z", "intensity"}}) == Numbers{30, 5, 6, 8});
  ReadReport report;
  CHECK(read_las(file.bytes(), {.where = "z > 5"}, &report).bands[0].values == Numbers{30, 6, 8});
  CHECK_THAT(report.notes.at(0),
             mentions("kept: class 1: 1, class 2: 1, class 5: 1; left out: class 2: 1"));
  file.points[1].classification = file.points[2].classification = 1;
  CHECK(heights(file) == Numbers{30, 5, 6, 8});
}

TEST_CASE("heights above the ground are not mapped as a ground of zeros") {
  const LasFile file{{{0, 0, 0, 2}, {1, 0, 0, 2}, {2, 0, 0, 2}, {3, 0, 20, 5}}};
  CHECK_THAT(las_refusal(file.bytes()),
             mentions("heights above the ground") && mentions("--classes 2"));
  CHECK(heights(file, {.classes = {2}}) == Numbers{0, 0, 0});
  CHECK(heights(file, {.classes = {2, 5}}) == Numbers{0, 0, 0, 20});
  CHECK(heights(LasFile{{{0, 0, 0, 2}, {1, 0, 0, 2}, {2, 0, 0, 2}}}) == Numbers{0, 0, 0});
}

TEST_CASE("points that the header doesn't count are read, and padding isn't") {
  const LasFile file{
      .points = {{100, 200, 5}, {110, 260, 6}, {150, 250, 4}, {130, 220, 9}},
      .offset = {100, 200, 0},
      .bounds = GENERATE(std::array{0.0, 0.0, 0.0, 0.0}, std::array{100.0, 200.0, 150.0, 260.0})};
  std::string bytes = file.bytes();
  put<std::uint32_t>(bytes, 107, GENERATE(0, 3, 4));
  bytes += GENERATE(std::string(), std::string(64, '\0'), std::string(64, 'x'));
  CHECK(read_las(bytes).bands[0].values == Numbers{5, 6, 4, 9});
}

TEST_CASE("a long strip whose header was never filled in is read to its end") {
  LasFile strip;
  for (int i = 0; i < 100; ++i) strip.points.push_back({50.0 * i, 7.0 * (i % 9), 1.0 + i});
  std::string bytes = strip.bytes();
  put<std::uint32_t>(bytes, 107, 0);
  CHECK(read_las(bytes).size() == 100);
}

TEST_CASE("uncounted points among other data are refused") {
  const std::string sound = LasFile{{{100, 200, 5}, {110, 260, 6}}}.bytes();
  const std::string point = sound.substr(sound.size() - 20);
  CHECK_THAT(las_refusal(sound + point + std::string(20, 'x') + point),
             mentions("among other data"));
}

TEST_CASE("extra bytes may be described in several records") {
  const auto described = [](const std::string& name) {
    std::string description(192, '\0');
    description[2] = 1;
    return LasRecord{4, description.replace(4, name.size(), name), "LASF_Spec"};
  };
  const LasFile file{{{0, 0, 0}}, 4, 6, {described("amp"), described("hag")}, {}, "\x28\x02"};
  CHECK(heights(file, {.values = {"amp"}}) == Numbers{40});
  CHECK(heights(file, {.values = {"hag"}}) == Numbers{2});
}

TEST_CASE("keys give a vertical datum by either of its codes, in the unit of the unit key") {
  const auto name_for = [](std::uint16_t code, std::uint16_t unit) {
    const LasRecord keys = geo_keys({{1024, 1}, {3072, 2263}, {4096, code}, {4099, unit}});
    return crs_from(read_las(LasFile{mixed_classes, 2, 0, {keys}}.bytes()).crs).heights;
  };
  CHECK(name_for(5103, 9003).name == "NAVD88 height (ftUS)");
  CHECK(name_for(5703, 9003).name == "NAVD88 height (ftUS)");
  CHECK(name_for(5702, 9003).datum != name_for(5103, 9003).datum);
  CHECK(name_for(5709, 9002).metres == 0.3048);
}

#ifdef IDWGRID_HAS_LASZIP
TEST_CASE("a COPC file may have a record for each page of its index") {
  CHECK(read_points(test_input("paged.copc.laz")).size() == 1000);
}
#endif

TEST_CASE("a LAS field can divide the points among bands") {
  const PointSet points = read_las(LasFile{mixed_classes}.bytes(), {.band_by = "classification"});
  REQUIRE(points.bands.size() == 3);
  CHECK_THAT(points.bands[2].name, mentions("9"));
  CHECK(std::ranges::count(points.bands[2].values, 3.0) == 1);
}

TEST_CASE("described extra bytes are fields, with their scale and their missing value") {
  std::string description(192, '\0');
  description.replace(2, 7,
                      "\x04\x19"
                      "depth");
  put<std::int64_t>(description, 40, -1);
  put(description, 112, 0.5);
  put(description, 136, 10.0);
  LasFile file{{{0, 0, 0}}, 4, 6, {{4, description, "LASF_Spec"}}, {}, "\xFC\xFF"};
  CHECK(heights(file, {.values = {"depth"}}) == Numbers{8});
  file.extra_bytes = "\xFF\xFF";
  CHECK_THAT(las_refusal(file.bytes(), {.values = {"depth"}}), mentions("no usable points"));
}

TEST_CASE("a cloud keeps its order on any number of threads") {
  LasFile file;
  Numbers kept;
  for (int i = 0; i < 450'001; ++i) {
    file.points.push_back({1.0 * (i % 700), 0.125 * i, 1.0 * i, std::uint8_t(i % 3 == 0 ? 7 : 2)});
    if (i % 3 != 0) kept.push_back(i);
  }
  CHECK((heights(file, {.threads = 1}) == kept));
  CHECK((heights(file, {.threads = 2}) == kept));
}

TEST_CASE("a damaged LAS header is refused before any point is read") {
  const std::string sound = LasFile{mixed_classes, 4, 6, {}, {{1, std::string(99, 'x')}}}.bytes();
  const auto with = [&](std::size_t place, auto number) {
    std::string bytes = sound;
    put(bytes, place, number);
    return las_refusal(bytes);
  };
  CHECK_THAT(with(247, UINT64_MAX), mentions("the file holds 6"));
  CHECK_THAT(with(247, std::uint64_t{7}), mentions("claims 7 points, and the file holds 6"));
  CHECK_THAT(with(105, std::uint16_t{0}), mentions("too short for point format 6"));
  CHECK_THAT(with(104, std::uint8_t{11}), mentions("no point format 11"));
  CHECK_THAT(with(139, 0.0), mentions("y a scale of 0"));
  CHECK_THAT(with(131, 1e300), mentions("x a scale of 1e+300"));
  CHECK_THAT(with(24, std::uint8_t{2}), mentions("is LAS 2.4"));
  CHECK_THAT(with(243, UINT32_MAX), mentions("variable-length records"));
  CHECK_THAT(las_refusal(sound.substr(0, 375 + 100)), mentions("the file holds 3"));
  CHECK_THAT(las_refusal(sound.substr(0, 100)), mentions("end of its header"));
  CHECK_THAT(with(104, std::uint8_t{0x86}), mentions("how it is compressed"));
}

TEST_CASE("compressed points that can't be decompressed get the cause") {
  // LASzip gives up at the first record, before it has set up the second.
  const std::vector<LasRecord> records{{22204, std::string(34, '\0'), "laszip encoded"}, {1, "x"}};
  std::string bytes = LasFile{mixed_classes, 2, 0, records}.bytes();
  put<std::uint8_t>(bytes, 104, 0x80);
#ifdef IDWGRID_HAS_LASZIP
  CHECK_THAT(las_refusal(bytes), mentions("can't be decompressed"));
#else
  CHECK_THAT(las_refusal(bytes), mentions("without LASzip") && mentions("LASzip_ROOT"));
#endif
}

TEST_CASE("a record of compression that LASzip would read differently is refused") {
  const auto refusal = [](const LasFile& file) {
    std::string bytes = file.bytes();
    put<std::uint8_t>(bytes, 104, 0x80);
    return las_refusal(bytes);
  };
  LasRecord record{22204, std::string(34, '\0'), "laszip encoded"};
  CHECK_THAT(refusal({mixed_classes, 4, 0, {}, {record}}), mentions("how it is compressed"));
  record.data += "12345";
  put<std::uint16_t>(record.data, 32, 1);
  CHECK_THAT(refusal({mixed_classes, 2, 0, {record}}), mentions("how it is compressed"));
  // An item in layers, under the scheme that has none.
  record.data += '\0';
  put<std::uint16_t>(record.data, 0, 2);
  put<std::uint16_t>(record.data, 38, 3);
  CHECK_THAT(refusal({mixed_classes, 2, 0, {record}}), mentions("contradicts itself"));
}

TEST_CASE("a compressed chunk whose layers are longer than the file is refused") {
  LasRecord record{22204, std::string(40, '\0'), "laszip encoded"};
  put<std::uint16_t>(record.data, 0, 3);
  put(record.data, 32, std::array<std::uint16_t, 4>{1, 10, 30, 3});
  std::string bytes = LasFile{{{}}, 4, 6, {record}}.bytes();
  put<std::uint8_t>(bytes, 104, 0x86);
  // The table's place, a raw point, a count and nine sizes, and the table.
  const std::size_t start = bytes.size() - 30;
  bytes.replace(start, 30, 8 + 30 + 40 + 8, '\0');
  put<std::uint64_t>(bytes, start, bytes.size() - 8);
  put(bytes, start + 38, std::array<std::uint32_t, 3>{1, 9, UINT32_MAX - 2});
  CHECK_THAT(las_refusal(bytes), mentions("claims more bytes than there are"));
}

TEST_CASE("a compressed file that claims too many points or records is refused") {
  std::string bytes =
      LasFile{mixed_classes, 4, 0, {{22204, std::string(34, '\0'), "laszip encoded"}}}.bytes();
  put<std::uint8_t>(bytes, 104, 0x80);
  put<std::uint64_t>(bytes, 247, 1'000'000'000'000);
  CHECK_THAT(las_refusal(bytes), mentions("1000000000000 points, which is past the limit"));
  put<std::uint32_t>(bytes, 100, 1U << 25U);
  CHECK_THAT(las_refusal(bytes), mentions("variable-length records"));
}

TEST_CASE("a compressed file of more points than LASzip can seek among is read in order") {
  LasRecord record{22204, std::string(34, '\0'), "laszip encoded"};
  put<std::uint16_t>(record.data, 0, 2);
  put<std::uint32_t>(record.data, 12, (1U << 31U) - 1);
  std::string bytes = LasFile{mixed_classes, 4, 0, {record}}.bytes();
  put<std::uint8_t>(bytes, 104, 0x80);
  // A table of three chunks, whose place stands before the points.
  put<std::uint64_t>(bytes, 375 + 54 + 34, bytes.size());
  bytes += std::string("\0\0\0\0\3\0\0\0", 8);
  const Scratch folder;
  for (const std::uint64_t points : {4'294'967'295ULL, 4'294'967'296ULL}) {
    put(bytes, 247, points);
    CHECK(las::read_header(folder.write("a.laz", bytes)).seekable == (points < 4'294'967'296U));
  }
}

TEST_CASE("a cloud's CRS comes from its keys or its WKT") {
  const auto name_in = [](const LasFile& file) {
    return crs_from(read_las(file.bytes()).crs).name;
  };
  const LasRecord keys = geo_keys({{1024, 1}, {3072, 32631}});
  const LasRecord wkt{2112, crs_from("EPSG:28992").wkt + '\0'};
  CHECK_THAT(name_in({mixed_classes, 2, 0, {keys, wkt}}), mentions("EPSG:32631"));
  CHECK_THAT(name_in({mixed_classes, 2, 0, {wkt}}), mentions("EPSG:28992"));
  CHECK_THAT(name_in({mixed_classes, 4, 6, {keys}, {wkt}}), mentions("EPSG:28992"));
  CHECK_THAT(name_in({.points = {{500'000, 4'000'000, 1}},
                      .records = {geo_keys({{3072, 26915}, {4096, 5703}})},
                      .offset = {0, 4'000'000, 0}}),
             mentions("UTM zone 15N + NAVD88"));
  // 16031 is the projection of UTM zone 31 north, without a datum.
  const LasRecord spelt =
      geo_keys({{1024, 1}, {2048, 4326}, {3072, 32767}, {3074, 16031}, {3076, 9001}});
  CHECK(same_on_the_map(crs_from(read_las(LasFile{mixed_classes, 2, 0, {spelt}}.bytes()).crs),
                        crs_from("EPSG:32631")));
  CHECK(read_las(LasFile{mixed_classes, 2, 0, {geo_keys({{2048, 4326}})}}.bytes()).geographic);
  CHECK(read_las(LasFile{mixed_classes}.bytes()).crs.empty());
}

TEST_CASE("a unit key beats the unit of an EPSG code") {
  // 500,000 m in international feet: zone 31's central meridian, 3 degrees east.
  const std::string bytes =
      LasFile{{{1640419.948, 0, 5}}, 2, 0, {geo_keys({{1024, 1}, {3072, 32631}, {3076, 9002}})}}
          .bytes();
  ReadReport report;
  const Crs crs = crs_from(read_las(bytes, {}, &report).crs);
  CHECK(crs.unit.metres == 0.3048);
  CHECK_THAT(crs.name, !mentions("EPSG"));
  CHECK_THAT(report.notes.at(0), mentions("unit key"));
  CHECK(std::abs(read_las(bytes, {.to_crs = "EPSG:4326"}).x[0] - 3) < 1e-8);
}

}  // namespace idwgrid::test
