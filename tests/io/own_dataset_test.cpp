#include <cmath>

#include "catch.hpp"
#include "harness/raster_file.hpp"
#include "idwgrid/gdal.hpp"
#include "io/gdal/crs.hpp"
#include "io/reading.hpp"

namespace idwgrid::test {
namespace {

/// Three cells in a row: 10.5, none and 20.25.
struct OwnDataset {
  OwnDataset() { create(GDT_Float32); }

  void create(GDALDataType type, int bands = 1, const std::string& tiff_options = "",
              int columns = 3, int rows = 1) {
    GDALAllRegister();
    dataset.reset();
    const bool in_memory = tiff_options.empty();
    dataset.reset(GetGDALDriverManager()
                      ->GetDriverByName(in_memory ? "MEM" : "GTiff")
                      ->Create(in_memory ? "" : path.c_str(), columns, rows, bands, type,
                               CPLStringList(CSLTokenizeString(tiff_options.c_str())).List()));
    place({100, 1, 0, 201, 0, -1});
    dataset->SetProjection(points.crs.c_str());
  }

  void place(std::array<double, 6> transform) const { dataset->SetGeoTransform(transform.data()); }
  [[nodiscard]] GDALRasterBand& band(int number = 1) const {
    return *dataset->GetRasterBand(number);
  }

  WriteReport write(const DatasetOptions& options = {}) const {
    return write_raster(*dataset, Interpolator(points, model, {.device = "host"}), options);
  }

  [[nodiscard]] Numbers cells(int number = 1) const {
    const int columns = dataset->GetRasterXSize();
    const int rows = dataset->GetRasterYSize();
    Numbers all(static_cast<std::size_t>(columns) * rows);
    REQUIRE(band(number).RasterIO(GF_Read, 0, 0, columns, rows, all.data(), columns, rows,
                                  GDT_Float64, 0, 0) == CE_None);
    return all;
  }

  void check_refused(const std::string& cause) const {
    CHECK_THAT(failure<OutputError>([&] { write(); }), mentions(cause));
    CHECK(cells() == Numbers{0, 0, 0});
    int tagged = 0;
    band().GetNoDataValue(&tagged);
    CHECK(tagged == 0);
  }

  Scratch folder;
  std::string path = folder / "own.tif";
  PointSet points{
      {100.5, 102.5}, {200.5, 200.5}, {{"z", {10.5, 20.25}}}, crs_from("EPSG:32631").wkt};
  Model model{.radius = 0.6};
  GDALDatasetUniquePtr dataset;
};

}  // namespace

TEST_CASE_METHOD(OwnDataset, "a dataset gives the grid, the type and each band's nodata") {
  CHECK(write({.verify = 3}).warnings.empty());
  CHECK(cells()[0] == 10.5);
  CHECK(std::isnan(cells()[1]));
  CHECK(std::isnan(band().GetNoDataValue()));

  model.statistics = {Statistic::count};
  create(GDT_Int16, 2);
  band(1).SetNoDataValue(-1);
  write();
  CHECK(cells(1) == Numbers{11, -1, 20});
  CHECK(cells(2) == Numbers{1, 0, 1});
  CHECK(band(2).GetNoDataValue() == -32768);

  band(1).SetNoDataValue(20);
  CHECK_THAT(failure<OutputError>([&] { write(); }), mentions("another nodata value"));
  band(1).SetNoDataValue(0.5);
  CHECK_THAT(failure<OutputError>([&] { write(); }), mentions("can't be used in Int16"));
  create(GDT_Byte, 2);
  points.bands[0].values[0] = 300;
  CHECK_THAT(failure<OutputError>([&] { write(); }), mentions("doesn't fit Byte"));
}

TEST_CASE_METHOD(OwnDataset, "every window lands in its place, in any layout of blocks") {
  const std::string layout = GENERATE("", "COMPRESS=LZW INTERLEAVE=PIXEL",
                                      "TILED=YES BLOCKXSIZE=48 BLOCKYSIZE=80 INTERLEAVE=BAND");
  CAPTURE(layout);
  points = {{110, 700}, {180, -300}, {{"a", {0, 1}}, {"b", {5, 4}}}, points.crs};
  create(GDT_Float64, 2, layout, 601, 530);
  band().Fill(-7);
  // This memory holds windows of 131,072 cells.
  const Interpolator surface(points, {}, {.tolerance = 0, .device = "host", .memory = 16U << 20U});
  write_raster(*dataset, surface);
  if (!layout.empty()) {
    dataset.reset();
    dataset.reset(GDALDataset::Open(path.c_str()));
  }
  const Numbers a = cells(1);
  const Numbers b = cells(2);
  std::size_t wrong = 0;
  for (std::size_t row = 0, i = 0; row < 530; ++row) {
    for (std::size_t column = 0; column < 601; ++column, ++i) {
      const double x = 100.5 + static_cast<double>(column);
      const double y = 200.5 - static_cast<double>(row);
      const double first = std::pow(x - 110, 2) + std::pow(y - 180, 2);
      const double share = first / (first + std::pow(x - 700, 2) + std::pow(y + 300, 2));
      wrong += std::abs(a[i] - share) < 2e-12 && std::abs(b[i] - (5 - share)) < 2e-12 ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE_METHOD(OwnDataset, "a dataset that would misplace or alter the cells is left as it is") {
  SECTION("bands") {
    create(GDT_Float32, 2);
    check_refused("2 instead of 1");
    create(GDT_CFloat32);
    check_refused("CFloat32");
    create(GDT_Int16);
    band().SetScale(0.1);
    check_refused("scale");
    create(GDT_Byte, 1, "NBITS=4");
    check_refused("NBITS=4");
    create(GDT_Float32);
    dataset->AddBand(GDT_Byte, nullptr);
    model.statistics = {Statistic::count};
    check_refused("different types");
  }
  SECTION("place") {
    place({100, 1, 0, 200, 0, 1});
    check_refused("flipped");
    dataset.reset(dataset->GetDriver()->Create("", 3, 1, 1, GDT_Float32, nullptr));
    check_refused("SetGeoTransform");
  }
  SECTION("CRS") {
    OGRSpatialReference system;
    system.importFromEPSG(32632);
    dataset->SetSpatialRef(&system);
    check_refused("zone 32N (EPSG:32632), and the points are in WGS 84 / UTM zone 31N");
    system.importFromEPSG(4326);
    system.SetDataAxisToSRSAxisMapping({1, 2});
    dataset->SetSpatialRef(&system);
    check_refused("OAMS_TRADITIONAL_GIS_ORDER");
  }
  SECTION("access") {
    create(GDT_Float32, 1, "TILED=NO");
    dataset.reset();
    dataset.reset(GDALDataset::Open(path.c_str()));
    check_refused("read-only");
  }
}

TEST_CASE_METHOD(OwnDataset, "a CRS on one side only is a warning") {
  dataset->SetSpatialRef(nullptr);
  CHECK_THAT(write().warnings.at(0), mentions("the dataset has no CRS"));
  create(GDT_Float32);
  points.crs.clear();
  CHECK_THAT(write().warnings.at(0), mentions("the points have no CRS"));
}

TEST_CASE_METHOD(OwnDataset, "a CRS on one side only must suit the other's coordinates") {
  points.crs.clear();
  place({500'000, 1, 0, 201, 0, -1});
  check_refused("lies far from the points");
  place({100, 1, 0, 201, 0, -1});
  dataset->SetProjection(crs_from("EPSG:4326").wkt.c_str());
  CHECK_THAT(failure<Error>([&] { write(); }), mentions("Distance::planar"));
  model.distance = Distance::planar;
  write();
  CHECK(cells()[2] == 20.25);
}

TEST_CASE_METHOD(OwnDataset, "what described the old cells is removed or computed again") {
  create(GDT_Float32, 1, "TILED=NO");
  band().SetStatistics(0, 0, 0, 0);
  band().SetMetadataItem("SURVEY", "spring");
  int half = 2;
  REQUIRE(GDALBuildOverviews(dataset.get(), "NEAREST", 1, &half, 0, nullptr, nullptr, nullptr) ==
          CE_None);
  CHECK(write().warnings.empty());
  float last = 0;
  REQUIRE(band().GetOverview(0)->RasterIO(GF_Read, 1, 0, 1, 1, &last, 1, 1, GDT_Float32, 0, 0) ==
          CE_None);
  CHECK(last == 20.25F);
  CHECK(band().GetMetadataItem("STATISTICS_MAXIMUM") == nullptr);
  CHECK(std::string(band().GetMetadataItem("SURVEY")) == "spring");
}

TEST_CASE_METHOD(OwnDataset, "a dataset takes a mask, and can be cancelled") {
  band().SetNoDataValue(-1);
  write({.mask = folder.write("m.csv", "id,WKT\n1,\"POLYGON((102 0,200 0,102 900,102 0))\"\n")});
  CHECK(cells() == Numbers{-1, -1, 20.25});
  CHECK_THROWS_AS(write({.progress = [](double) { return false; }}), Cancelled);
}

}  // namespace idwgrid::test
