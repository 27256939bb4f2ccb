// Text in spreadsheets, and files that hold several rasters.
#include <cpl_vsi.h>
#include <gdal.h>

#include <array>

#include "cli/gdal_grid_job.hpp"
#include "cli/places_job.hpp"
#include "harness/raster_file.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {
namespace {

std::string zipped_text(const std::string& archive, const std::string& member) {
  GByte* bytes = nullptr;
  REQUIRE(VSIIngestFile(nullptr, ("/vsizip/{" + archive + "}/" + member).c_str(), &bytes, nullptr,
                        -1) != 0);
  std::string text = reinterpret_cast<const char*>(bytes);
  VSIFree(bytes);
  return text;
}

}  // namespace

TEST_CASE("no text becomes a formula in a workbook") {
  const PlacesJob job;
  job.write("at.csv", "name,x,y\nof:=1+1,2,0\n=2+2,2,0\n");
  job.write("at.json", geojson({{"POINT (2 0)", R"("name": "of:=1+1")"},
                                {"POINT (2 0)", R"("name": "=2+2")"}}));
  const std::string line =
      "predict ./in.csv --at " + std::string(GENERATE("./at.csv", "./at.json"));

  CHECK_THAT(job.run(line + " -o ./r.ods").err, mentions("start with an apostrophe: 1"));
  const std::string ods = zipped_text(job / "r.ods", "content.xml");
  CHECK_THAT(ods, mentions("of:=1+1</text:p>") && mentions(">=2+2</text:p>") &&
                      !mentions("table:formula"));

  require_success(job.run(line + " -o ./r.xlsx"));
  CHECK_THAT(zipped_text(job / "r.xlsx", "xl/sharedStrings.xml"), mentions(">=2+2<"));
  CHECK_THAT(zipped_text(job / "r.xlsx", "xl/worksheets/sheet1.xml"), !mentions("<f>"));
}

TEST_CASE("a CSV guards new text behind blanks, and the formulas that it copies") {
  const PlacesJob job;
  job.write("at.json", geojson({{"POINT (1 0)", R"("name": " =1+1", "code": "-5")"}}));
  CHECK_THAT(job.table("predict ./in.csv --at ./at.json"), mentions("\n' =1+1,-5,1,0,20\n"));

  job.write("at.csv", "name,x,y\n=1+1,1,0\n@SUM(1),1,0\n-3:24:00,1,0\n+31,1,0\n");
  CHECK_THAT(job.run("predict ./in.csv --at ./at.csv -o ./r.csv").err, mentions("apostrophe: 2"));
  CHECK_THAT(contents(job / "r.csv"),
             mentions("\n'=1+1,1,0,20\n'@SUM(1),1,0,20\n-3:24:00,1,0,20\n+31,1,0,20\n"));
}

TEST_CASE("GeoJSON takes no CRS that it can't name") {
  const PlacesJob job;
  job.write("own.prj", "+proj=tmerc +lon_0=7.25 +datum=WGS84");
  const std::string line = "predict ./in.csv --at ./in.csv --crs ./own.prj --device host -o ./r.";
  job.check_refused(line + "geojson", 1, "Choose .gpkg");
  require_success(job.run(line + "gpkg"));
  CHECK_THAT(contents(job / "r.gpkg"), mentions("7.25"));
}

TEST_CASE("a template or a mask with several variables lists them, and each can be given") {
  const PlacesJob job;
  job.write("two.csv", "x,y,a,b\n0,0,1,2\n3,2,3,4\n");
  // conda-forge's GDAL has netCDF only as a plugin.
  const std::string file = GENERATE("two.nc", "two.gpkg");
  GDALAllRegister();
  if (file == "two.nc" && GDALGetDriverByName("netCDF") == nullptr) {
    WARN("netCDF is not tested: this GDAL lacks its driver");
    return;
  }
  const std::string make = "grid ./two.csv --value a --size 3,2 --crs EPSG:32631 -o ./";
  if (file == "two.nc") {
    require_success(job.run(make + "two.nc --value b"));
  } else {
    require_success(job.run(make + "a.tif"));
    const RasterFile source(job / "a.tif");
    for (const char* table : {"RASTER_TABLE=a", "RASTER_TABLE=b"}) {
      const std::array<const char*, 3> options{table, "APPEND_SUBDATASET=YES", nullptr};
      GDALClose(GDALCreateCopy(GDALGetDriverByName("GPKG"), (job / file).c_str(), &source.dataset(),
                               0, options.data(), nullptr, nullptr));
    }
  }
  for (const std::string option : {"--like", "--mask"}) {
    const std::string line = "grid ./in.csv --overwrite -o ./out.tif " +
                             std::string(option == "--like" ? "" : "--extent 0,0,3,2 --cell 1 ") +
                             option;
    const Outcome refusal = job.run(line + " ./" + file);
    CHECK(refusal.status == 1);
    REQUIRE_THAT(refusal.err, mentions("Give " + option + " one of these:"));
    require_success(job.run(line, {words(refusal.err).back()}));
    const RasterFile raster(job / "out.tif");
    CHECK(raster.transform() == std::array<double, 6>{0, 1, 0, 2, 0, -1});
    // At (0.5, 0.5) the squared distances are 0.5, 0.5 and 6.5.
    CHECK(std::abs(raster.cells()[3] - (60 + 40 / 6.5) / (4 + 1 / 6.5)) < 1e-3);
  }
}

}  // namespace idwgrid::test
