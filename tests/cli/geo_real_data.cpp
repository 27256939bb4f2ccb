// Real point clouds and vector files, against figures that other software took from them.
#include <cpl_string.h>

#include <fstream>
#include <map>
#include <numeric>

#include "cli/geo_job.hpp"
#include "idwgrid/io.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid::test {
namespace {

using Facts = std::map<std::string, std::string>;

/// For the files that are there.
std::vector<Facts> cloud_facts(const std::string& extension) {
  std::ifstream table(data_file("las/facts.csv"));
  std::vector<CPLStringList> lines;
  for (std::string line; std::getline(table, line);) {
    lines.emplace_back(CSLTokenizeString2(line.c_str(), ",", CSLT_ALLOWEMPTYTOKENS));
  }
  std::vector<Facts> all;
  for (std::size_t row = 1; row < lines.size(); ++row) {
    Facts facts;
    for (int i = 0; i < lines[0].size(); ++i) facts[lines[0][i]] = lines[row][i];
    facts["path"] = data_file("las/" + facts["file"]);
    if (facts["file"].ends_with(extension) && std::filesystem::exists(facts["path"])) {
      all.push_back(facts);
    }
  }
  REQUIRE(!all.empty());
  return all;
}

void check_cloud(const Facts& facts) {
  const std::string& name = facts.at("file");
  CAPTURE(name);
  ReadReport report;
  const PointSet points =
      read_points(facts.at("path"), {.where = "classification NOT IN (7, 18)"}, &report);
  const std::vector<double>& z = points.bands[0].values;
  REQUIRE(points.size() == std::stoul(facts.at("points")));
  const auto check_fact = [&](const std::string& key, double found) {
    CAPTURE(key, found);
    CHECK(std::abs(found - std::stod(facts.at(key))) <= 1e-5);
  };
  if (!facts.at("mean_z").empty()) {
    check_fact("mean_z", std::reduce(z.begin(), z.end()) / static_cast<double>(z.size()));
  }
  for (std::string count : words(facts.at("classes"))) {
    CHECK_THAT(report.notes.back(), mentions("class " + count.insert(count.find(':') + 1, " ")));
  }
  // That file's header has wrong bounds, and a CRS code in the place of a unit.
  if (name == "simple1_3.las") return;
  for (const auto& [axis, values] : {std::pair("x", points.x), {"y", points.y}, {"z", z}}) {
    check_fact(axis + std::string("min"), std::ranges::min(values));
    check_fact(axis + std::string("max"), std::ranges::max(values));
  }
  CHECK(points.crs.empty() == (facts.at("crs_records") == "none"));
  if (facts.at("crs_records") == "wkt") CHECK_THAT(points.crs, mentions(facts.at("crs_hint")));
}

}  // namespace

TEST_CASE("real LAS files give their counts, bounds and classes", "[.data]") {
  for (const Facts& facts : cloud_facts(".las")) {
    check_cloud(facts);
    CHECK(FilesJob().raster(facts.at("path") + " --size 20,20").cells().size() == 400);
  }
}

TEST_CASE("a real cloud in feet under a code in metres lands in Mississippi", "[.data]") {
  const std::string path = data_file("las/mvk-thin.las");
  const FilesJob job;
  const RasterFile file = job.raster(path + " --classes 2 --size 10,10");
  const Crs written = crs_from(file.dataset().GetProjectionRef());
  CHECK(std::abs(written.unit.metres - 1200.0 / 3937) < 1e-12);
  // EPSG:2255 is the same zone in US survey feet.
  const PointSet expected = read_points(path, {.crs = "EPSG:2255", .to_crs = "EPSG:4269"});
  const PointSet found = read_points(path, {.crs = written.wkt, .to_crs = "EPSG:4269"});
  CHECK(std::hypot(found.x[0] - expected.x[0], found.y[0] - expected.y[0]) < 1e-8);
  job.check_refused(data_file("las/epsg_4326.las").string() + " --classes 2", 1, "class 0: 5380");
}

TEST_CASE("each real LAZ file gives the raster of its LAS", "[.laz]") {
  for (const Facts& facts : cloud_facts(".laz")) check_cloud(facts);
  CHECK(crs_from(read_points(data_file("las/autzen_trim.laz")).crs).unit.metres == 0.3048);
  for (const auto& [laz, las] : {std::pair("simple.laz", "simple.las"),
                                 {"simple.copc.laz", "simple.las"},
                                 {"1_4_w_evlr.laz", "1_4_w_evlr.las"}}) {
    CAPTURE(laz);
    const std::string options =
        " --classes 2 --size 30,30 --method reference --value z --value intensity --value "
        "return_number --value gps_time --value point_source_id";
    const FilesJob one;
    const FilesJob other;
    const RasterFile packed = one.raster((data_file("las") / laz).string() + options);
    const RasterFile plain = other.raster((data_file("las") / las).string() + options);
    for (int band = 1; band <= 5; ++band) CHECK((packed.cells(band) == plain.cells(band)));
  }
}

TEST_CASE("a LAZ file in an archive gives the points of its LAS", "[.laz]") {
  const Scratch folder;
  const std::string bytes = contents(data_file("las/simple.laz"));
  VSILFILE* member = VSIFOpenL(("/vsizip/" + folder / "a.zip/a.laz").c_str(), "wb");
  VSIFWriteL(bytes.data(), 1, bytes.size(), member);
  VSIFCloseL(member);
  CHECK((read_points(folder / "a.zip").x == read_points(data_file("las/simple.las")).x));
}

TEST_CASE("a LAZ file that lacks points is refused", "[.laz]") {
  const FilesJob job;
  std::string bytes = contents(data_file("las/autzen_trim.laz"));
  job.write("short.laz", bytes.substr(0, bytes.size() / 2));
  job.write("boastful.laz", bytes.replace(107, 4, "\xff\xff\xff\x7f"));
  job.write("last_chunk.laz", bytes.replace(107, 4, std::string("\x00\x00\x02\x00", 4)));
  job.write("copc.laz", contents(data_file("las/simple.copc.laz")).replace(247, 2, "\x2a\x04"));
  job.check_refused("./last_chunk.laz", 1, "claims 131072 points");
  job.check_refused("./copc.laz", 1, "claims 1066 points, and the file holds at most 1065");
  job.check_refused("./short.laz", 1, "is damaged");
  job.check_refused("./boastful.laz", 1, "claims 2147483647 points");
}

TEST_CASE("a real GeoPackage needs no options", "[.data]") {
  const CPLJSONObject json =
      FilesJob().json(data_file("vector/air_pollution.gpkg").string() + " --cell 10km");
  CHECK(json.GetInteger("points") + json.GetInteger("skipped") == 92);
  CHECK(json.GetArray("values")[0].ToString() == "PM2.5");
  CHECK_THAT(json.GetString("crs"), mentions("EPSG:2180"));
}

}  // namespace idwgrid::test
