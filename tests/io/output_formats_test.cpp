#include <cmath>

#include "catch.hpp"
#include "harness/failure.hpp"
#include "harness/raster_file.hpp"
#include "harness/scratch.hpp"
#include "idwgrid/io.hpp"
#include "io/gdal/crs.hpp"
#include "jobs/write_raster.hpp"

namespace idwgrid::test {
namespace {

using FileNames = std::vector<std::string>;

/// Three cells in a row: 10.5, none and 20.25.
struct FormatJob {
  WriteReport write(const std::string& name, const WriteOptions& options = {}) const {
    return write_raster(folder / name, Interpolator(points, {.radius = 0.6}, {.device = "host"}),
                        Grid(0, 2, {1, 1}, {3, 2}), options);
  }

  Scratch folder;
  PointSet points{{0.5, 2.5}, {1.5, 1.5}, {{"z", {10.5, 20.25}}}, crs_from("EPSG:32631").wkt};
};

}  // namespace

TEST_CASE_METHOD(FormatJob, "each format holds the cells, their place, nodata and statistics") {
  const std::string name =
      GENERATE("a.tif", "a.asc", "a.img", "a.bil", "a.sdat", "a.gpkg", "A.ASC");
  CAPTURE(name);
  CHECK(write(name).warnings.empty());
  const RasterFile file(folder / name);
  CHECK(file.transform() == std::array<double, 6>{0, 1, 0, 2, 0, -1});
  CHECK(file.cells()[0] == 10.5);
  CHECK(file.cells()[2] == 20.25);
  int tagged = 0;
  const double nodata = file.band().GetNoDataValue(&tagged);
  CHECK(tagged == 1);
  CHECK((name == "a.tif" ? std::isnan(nodata) && std::isnan(file.cells()[1])
                         : nodata == -9999 && file.cells()[1] == -9999));
  CHECK(file.band().GetMinimum() == 10.5);
  CHECK(file.band().GetMaximum() == 20.25);
  // GDAL 3.6 has no place for the rest in a GeoPackage.
  if (name == "a.gpkg") return;
  std::array<double, 4> found{};
  CHECK(file.band().GetStatistics(0, 0, &found[0], &found[1], &found[2], &found[3]) == CE_None);
  CHECK(found == std::array{10.5, 20.25, 15.375, 4.875});
}

TEST_CASE_METHOD(FormatJob, "no file records the folder that it was staged in") {
  const auto [format, name] = GENERATE(table<std::string, std::string>(
      {{"ENVI", "a.dat"}, {"netCDF", "a.nc"}, {"PCIDSK", "a.pix"}}));
  GDALAllRegister();
  if (format == "netCDF" && GDALGetDriverByName("netCDF") == nullptr) {
    WARN("netCDF is not tested: this GDAL lacks its driver, which is a plugin in conda-forge's");
    return;
  }
  write(name, {.format = format});
  for (const std::string& file : folder.names()) {
    CAPTURE(file);
    // PCIDSK would keep only the start of the path.
    CHECK(contents(folder / file).find(folder.path().string().substr(0, 40)) == std::string::npos);
  }
  const RasterFile file(folder / name);
  CHECK(file.cells()[2] == 20.25);
}

TEST_CASE_METHOD(FormatJob, "overwriting leaves no stale side file") {
  write("a.asc");
  CHECK(folder.names() == FileNames{"a.asc", "a.asc.aux.xml", "a.prj"});
  CHECK_THAT(contents(folder / "a.asc"), mentions("-9999"));
  folder.write("a.asc.ovr", "old overviews");
  folder.write("a.csv", "not the raster's");
  points.crs.clear();
  write("a.asc", {.overwrite = true});
  CHECK(folder.names() == FileNames{"a.asc", "a.asc.aux.xml", "a.csv"});
}

TEST_CASE_METHOD(FormatJob, "a replaced file and its side files keep its permissions") {
  namespace fs = std::filesystem;
  const fs::perms mode = GENERATE(fs::perms(0600), fs::perms(0664));
  fs::permissions(folder.write("a.asc", "old"), mode);
  write("a.asc", {.overwrite = true});
  REQUIRE(folder.names() == FileNames{"a.asc", "a.asc.aux.xml", "a.prj"});
  for (const std::string& name : folder.names())
    CHECK(fs::status(folder / name).permissions() == mode);
}

TEST_CASE_METHOD(FormatJob, "overwriting a link replaces the file that it leads to") {
  namespace fs = std::filesystem;
  const Scratch store;
  const std::string stored = GENERATE("b.tif", "no_extension");
  if (GENERATE(true, false)) {
    store.write(stored, "old");
    store.write(stored + ".ovr", "old overviews");
    folder.write("a.tif.aux.xml", "old statistics");
  }
  fs::create_symlink(store / stored, folder / "middle");
  fs::create_symlink("middle", folder / "a.tif");
  CHECK_THAT(failure<OutputError>([&] { write("a.tif"); }), mentions("already exists"));
  write("a.tif", {.overwrite = true});
  CHECK(fs::is_symlink(folder / "a.tif"));
  CHECK(folder.names() == FileNames{"a.tif", "middle"});
  CHECK(store.names() == FileNames{stored});
  CHECK(RasterFile(store / stored).cells()[0] == 10.5);
}

TEST_CASE_METHOD(FormatJob, "side files follow a link, and a loop of links is refused") {
  namespace fs = std::filesystem;
  write("b.bil");
  fs::create_symlink("b.bil", folder / "a.bil");
  fs::create_symlink("b.hdr", folder / "a.hdr");
  write("a.bil", {.type = "Int16", .overwrite = true});
  CHECK(fs::is_symlink(folder / "a.hdr"));
  for (const char* name : {"a.bil", "b.bil"}) CHECK(RasterFile(folder / name).cells()[2] == 20);

  fs::create_symlink("loop.tif", folder / "loop.tif");
  CHECK_THROWS_AS(write("loop.tif", {.overwrite = true}), OutputError);
}

TEST_CASE_METHOD(FormatJob, "what is known before computing is warned of before it, and once") {
  const Interpolator surface(points, {}, {.device = "host"});
  double done = 0;
  std::vector<std::string> early;
  const auto progress = [&](double share) { return (done = share) >= 0; };
  const auto warn = [&](const std::string& warning) {
    CHECK(done == 0);
    early.push_back(warning);
  };
  Pipeline pipeline({surface});
  const TimedReport report = write_cells(folder / "a.xyz", pipeline, Grid(0, 2, {1, 1}, {3, 2}),
                                         {.progress = progress}, {}, {.warn = warn});
  REQUIRE(early.size() == 1);
  CHECK_THAT(early[0], mentions("doesn't keep the CRS"));
  CHECK(report.warnings.empty());
  CHECK(write("a.xyz", {.overwrite = true}).warnings.at(0) == early[0]);
}

TEST_CASE_METHOD(FormatJob, "a side file of something else is not replaced") {
  folder.write("a.prj", "precious");
  CHECK_THAT(failure<OutputError>([&] { write("a.asc"); }), mentions("a.prj already exists"));
  folder.write("a.shp", "");
  CHECK_THAT(failure<OutputError>([&] { write("a.asc", {.overwrite = true}); }),
             mentions("shapefile"));
  CHECK(contents(folder / "a.prj") == "precious");
  CHECK(folder.names() == FileNames{"a.prj", "a.shp"});
}

TEST_CASE_METHOD(FormatJob, "a stray .prj neither labels a new raster nor is overwritten") {
  const std::string name = GENERATE("site.asc", "site.bil", "site.sdat");
  if (GENERATE(true, false)) points.crs.clear();
  const std::string other = crs_from("EPSG:28992").wkt;
  folder.write("site.prj", other);
  bool has_computed = false;
  const auto progress = [&](double done) {
    has_computed |= done > 0;
    return true;
  };
  CHECK_THAT(failure<OutputError>([&] { write(name, {.overwrite = true, .progress = progress}); }),
             mentions("site.prj already exists") && mentions("move that file away"));
  CHECK_FALSE(has_computed);
  CHECK(contents(folder / "site.prj") == other);
  std::filesystem::rename(folder / "site.prj", folder / "kept.prj");
  write(name);
  CHECK(RasterFile(folder / name).cells()[2] == 20.25);
}

TEST_CASE_METHOD(FormatJob, "what a deleted raster has left behind doesn't describe the next") {
  write("a.asc");
  std::filesystem::remove(folder / "a.asc");
  write("a.asc");
  folder.write("b.tif.aux.xml", "<PAMDataset><SRS>EPSG:28992</SRS></PAMDataset>");
  write("b.tif");
  CHECK(folder.names() == FileNames{"a.asc", "a.asc.aux.xml", "a.prj", "b.tif"});
}

TEST_CASE_METHOD(FormatJob, "XYZ has no rows for empty cells, unless nodata is chosen") {
  write("a.xyz");
  CHECK(contents(folder / "a.xyz") == "0.5 1.5 10.5\n2.5 1.5 20.25\n");
  write("b.xyz", {.nodata = -1});
  CHECK_THAT(contents(folder / "b.xyz"), mentions("\n1.5 1.5 -1\n"));
}

TEST_CASE_METHOD(FormatJob, "a format that changes the values is refused, unless asked to round") {
  CHECK_THAT(failure<OutputError>([&] { write("a.jpg", {.type = "Byte"}); }),
             mentions("changes these values"));
  CHECK(folder.names().empty());
  CHECK_THAT(write("a.asc", {.creation_options = {"DECIMAL_PRECISION=0"}}).warnings.at(0),
             mentions("rounds the values"));
  write("a.tif", {.type = "Byte"});
  CHECK(RasterFile(folder / "a.tif").cells()[2] == 20);
}

TEST_CASE_METHOD(FormatJob, "a format that can't hold the raster leaves nothing") {
  CHECK_THAT(failure<UsageError>([&] { write("a.png"); }), mentions("--preview"));
  CHECK_THAT(failure<UsageError>([&] { write("a.grd"); }), mentions("GS7BG"));
  CHECK_THAT(failure<UsageError>([&] { write("a"); }), mentions("--format"));
  CHECK_THROWS_AS(write("a.vrt", {.format = "VRT"}), UsageError);
  points.bands.push_back({"w", {1, 2}});
  CHECK_THROWS_AS(write("a.asc"), OutputError);
  CHECK(folder.names().empty());
}

TEST_CASE("TIFFs store the statistics that GDAL computes, and a COG has overviews") {
  const auto [format, type] = GENERATE(table<std::string, std::string>(
      {{"GTiff", "Float64"}, {"GTiff", "Int32"}, {"COG", "Float32"}}));
  CAPTURE(format, type);
  const Scratch folder;
  const PointSet points{{100, 400}, {-50, -200}, {{"z", {1e6, 1e6 + 90}}}};
  write_raster(folder / "a.tif", Interpolator(points, {.radius = 260}, {.device = "host"}),
               Grid(0, 0, {1, 1}, {603, 301}), {.format = format, .type = type});
  CHECK(folder.names() == FileNames{"a.tif"});
  const RasterFile file(folder / "a.tif");
  CHECK(file.band().GetOverviewCount() == (format == "COG" ? 1 : 0));
  CHECK(std::string(file.band().GetDescription()) == "z");
  CHECK(std::string(file.dataset().GetMetadataItem("IDW_DISTANCE")) == "planar");
  std::array<double, 4> stored{};
  std::array<double, 4> exact{};
  REQUIRE(file.band().GetStatistics(0, 0, &stored[0], &stored[1], &stored[2], &stored[3]) ==
          CE_None);
  file.band().ComputeStatistics(0, &exact[0], &exact[1], &exact[2], &exact[3], nullptr, nullptr);
  for (std::size_t i = 0; i < exact.size(); ++i) CHECK(std::abs(stored[i] - exact[i]) < 1e-5);
}

}  // namespace idwgrid::test
