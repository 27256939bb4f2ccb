#include <algorithm>
#include <cmath>
#include <limits>

#include "catch.hpp"
#include "harness/failure.hpp"
#include "harness/raster_file.hpp"
#include "harness/scratch.hpp"
#include "idwgrid/io.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid::test {
namespace {

using Names = std::vector<std::string>;

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// One cell, whose bands have these values.
struct OneCell {
  explicit OneCell(const std::vector<double>& values) {
    for (const double value : values) points.bands.push_back({"z", {value}});
  }

  RasterFile write(const WriteOptions& options) const {
    write_raster(folder / "out.tif", Interpolator(points, {}, {.device = "host"}),
                 Grid(0, 1, {1, 1}, {1, 1}), options);
    return RasterFile(folder / "out.tif");
  }

  template <typename Expected>
  [[nodiscard]] std::string refusal(const WriteOptions& options) const {
    std::string cause = failure<Expected>([&] { write(options); });
    CHECK(folder.names().empty());
    return cause;
  }

  Scratch folder;
  PointSet points{.x = {0.5}, .y = {0.5}};
};

Interpolator slope(std::size_t bands) {
  PointSet points{.x = {10, 700}, .y = {-20, -500}};
  for (std::size_t band = 0; band < bands; ++band) {
    points.bands.push_back({"z", {static_cast<double>(band), 1000}});
  }
  return Interpolator(points, {}, {.device = "host", .memory = 16U << 20U});
}

}  // namespace

TEST_CASE("every cell lands in its place, whatever the windows and blocks") {
  const Names options =
      GENERATE(Names{}, Names{"COMPRESS=DEFLATE", "PREDICTOR=3", "NUM_THREADS=2"},
               Names{"INTERLEAVE=PIXEL", "COMPRESS=LZW"}, Names{"TILED=NO"},
               Names{"BLOCKXSIZE=48", "BLOCKYSIZE=512"}, Names{"BIGTIFF=YES", "ENDIANNESS=BIG"});
  CAPTURE(options);
  const Scratch folder;
  const Interpolator surface = slope(3);
  const Grid grid(0, 0, {1, 2}, {601, 299});
  write_raster(folder / "out.tif", surface, grid, {.type = "Float64", .creation_options = options});

  const RasterFile file(folder / "out.tif");
  CHECK(file.transform() == std::array<double, 6>{0, 1, 0, 0, 0, -2});
  double worst = 0;
  for (int band = 0; band < 3; ++band) {
    const std::vector<double> cells = file.cells(band + 1);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t row = i / 601;
      const double x = static_cast<double>(i % 601) + 0.5;
      const double y = -2 * static_cast<double>(row) - 1;
      const double a = (x - 10) * (x - 10) + (y + 20) * (y + 20);
      const double b = (x - 700) * (x - 700) + (y + 500) * (y + 500);
      const double error = std::abs(cells[i] - (band * b + 1000 * a) / (a + b));
      if (!(error <= worst)) worst = std::isnan(error) ? 1000 : error;
    }
  }
  CHECK(worst <= 1e-5 * 998);
}

TEST_CASE("many bands in little memory get smaller tiles") {
  const Scratch folder;
  const WriteReport report =
      write_raster(folder / "out.tif", slope(100), Grid(0, 0, {9, 9}, {70, 70}), {.verify = 50});
  int columns = 0;
  int rows = 0;
  RasterFile(folder / "out.tif").band(100).GetBlockSize(&columns, &rows);
  CHECK(columns == 64);
  CHECK(report.verified == 50);
}

TEST_CASE("a small or thin raster is not padded to large tiles") {
  const GridSize size = GENERATE(GridSize{2, 2}, GridSize{1, 3000}, GridSize{3000, 3},
                                 GridSize{30, 1000}, GridSize{1000, 30}, GridSize{100, 100});
  CAPTURE(size.columns, size.rows);
  const Scratch folder;
  const Grid grid(0, 0, {1, 1}, size);
  write_raster(folder / "out.tif", slope(1), grid, {.type = "Float64"});
  CHECK(std::filesystem::file_size(folder / "out.tif") < 2000 + 11 * grid.whole().cells());
  const double x = static_cast<double>(size.columns) - 0.5;
  const double y = 0.5 - static_cast<double>(size.rows);
  const double a = std::pow(std::hypot(x - 10, y + 20), 2);
  const double b = std::pow(std::hypot(x - 700, y + 500), 2);
  CHECK(std::abs(RasterFile(folder / "out.tif").cells().back() - 1000 * a / (a + b)) <= 0.01);
}

TEST_CASE("the tiles of a COG, which hold every band, fit the memory") {
  const Scratch folder;
  const WriteReport report =
      write_raster(folder / "out.tif", slope(40), Grid(0, 0, {9, 9}, {70, 70}), {.format = "COG"});
  CHECK(report.warnings.empty());
  int columns = 0;
  int rows = 0;
  const RasterFile file(folder / "out.tif");
  file.band(40).GetBlockSize(&columns, &rows);
  CHECK(columns * rows * 40 * 4 <= 2 << 20);
  CHECK(file.band(40).GetOverviewCount() == 0);
}

TEST_CASE("copying a raster stays within the memory, and leaves GDAL's cache limit alone") {
  const Scratch folder;
  const GIntBig limit = GDALGetCacheMax64();
  const GIntBig before = GDALGetCacheUsed64();
  GIntBig most_used = 0;
  bool limit_stays = true;
  const auto watch = [&](double /*done*/) {
    most_used = std::max(most_used, GDALGetCacheUsed64() - before);
    limit_stays &= GDALGetCacheMax64() == limit;
    return true;
  };
  // 12 MB of cells, against half of 16 MB.
  const Interpolator surface({{0}, {0}, {{"z", {1}}}}, {.radius = 2}, slope(1).engine());
  write_raster(folder / "out.img", surface, Grid(0, 0, {1, 1}, {1250, 1200}),
               {.type = "Float64", .progress = watch});
  CHECK(limit_stays);
  CHECK(most_used > 0);
  CHECK(most_used <= 8 << 20);
}

TEST_CASE("a raster carries its CRS, band names and model") {
  const Scratch folder;
  const std::string name = "<a href=\"b\"> & c";
  const PointSet points{{0}, {0}, {{"zinc", {1}}, {name, {2}}}, crs_from("EPSG:28992").wkt};
  write_raster(folder / "out.tif", Interpolator(points, {2.5, 0.1}), Grid(0, 1, {1, 1}, {1, 1}));

  const RasterFile file(folder / "out.tif");
  CHECK(folder.names() == Names{"out.tif"});
  CHECK(file.band().GetRasterDataType() == GDT_Float32);
  CHECK_THAT(file.dataset().GetProjectionRef(), mentions("\"28992\""));
  CHECK(std::string(file.band(1).GetDescription()) == "zinc");
  CHECK(std::string(file.band(2).GetDescription()) == name);
  CHECK(std::string(file.dataset().GetMetadataItem("IDW_POWER")) == "2.5");
  CHECK(std::string(file.dataset().GetMetadataItem("IDW_SMOOTHING")) == "0.1");
}

TEST_CASE("a raster's CRS is the one given, whether or not WKT1 can express it") {
  // Projected, in feet, geographic, with heights, in three dimensions, Equal Earth, and custom.
  const std::string definition =
      GENERATE("EPSG:32631", "EPSG:2263", "EPSG:4326", "EPSG:7415", "EPSG:4979", "EPSG:8857",
               "+proj=tmerc +lon_0=7.5 +x_0=1000 +ellps=GRS80");
  CAPTURE(definition);
  OneCell cell({1});
  cell.points.crs = crs_from(definition).wkt;
  cell.points.geographic = crs_from(definition).geographic;
  const RasterFile file = cell.write({});
  OGRSpatialReference given;
  REQUIRE(given.SetFromUserInput(definition.c_str()) == OGRERR_NONE);
  given.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  REQUIRE(file.dataset().GetSpatialRef() != nullptr);
  CHECK(file.dataset().GetSpatialRef()->IsSame(&given));
}

TEST_CASE("integers round halves away from zero") {
  const RasterFile file = OneCell({7.6, 2.5, -2.5, -0.4}).write({.type = "Int16"});
  CHECK(file.cells(1)[0] == 8);
  CHECK(file.cells(2)[0] == 3);
  CHECK(file.cells(3)[0] == -3);
  CHECK(file.cells(4)[0] == 0);
}

TEST_CASE("a cell without a value holds the tagged nodata") {
  const auto check = [](const WriteOptions& options, double nodata) {
    CAPTURE(options.type);
    const OneCell cell({7, no_value});
    const RasterFile file = cell.write(options);
    int tagged = 0;
    const double tag = file.band(2).GetNoDataValue(&tagged);
    CHECK(tagged == 1);
    CHECK(file.cells(1)[0] == 7);
    for (const double found : {tag, file.cells(2)[0]}) {
      CHECK((found == nodata || (std::isnan(found) && std::isnan(nodata))));
    }
  };
  check({}, no_value);
  check({.type = "Float64"}, no_value);
  check({.nodata = -9999}, -9999);
  check({.nodata = -3.4028235e38}, std::numeric_limits<float>::lowest());
  check({.type = "Byte"}, 255);
  check({.type = "byte", .nodata = 0}, 0);
  check({.type = "Int16"}, -32768);
  check({.type = "UInt16"}, 65535);
  check({.type = "Int32"}, -2147483648.0);
  check({.type = "UInt32"}, 4294967295.0);
}

#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0)
TEST_CASE("64-bit integers are tagged exactly") {
  CHECK(OneCell({7}).write({.type = "Int64"}).band().GetNoDataValueAsInt64() == INT64_MIN);
  CHECK(OneCell({7}).write({.type = "UInt64"}).band().GetNoDataValueAsUInt64() == UINT64_MAX);
  CHECK_THAT(OneCell({0x1p63}).refusal<OutputError>({.type = "Int64"}), mentions("doesn't fit"));
}
#endif

TEST_CASE("a value that doesn't fit or equals nodata leaves no file") {
  CHECK_THAT(OneCell({255.5}).refusal<OutputError>({.type = "Byte"}), mentions("doesn't fit Byte"));
  CHECK_THAT(OneCell({-0.5}).refusal<OutputError>({.type = "Byte"}), mentions("doesn't fit"));
  CHECK_THAT(OneCell({1e39}).refusal<OutputError>({}), mentions("doesn't fit Float32"));
  CHECK_THAT(OneCell({254.5}).refusal<OutputError>({.type = "Byte"}), mentions("as nodata, 255"));
  CHECK_THAT(OneCell({0.1}).refusal<OutputError>({.nodata = 0.1}), mentions("as nodata"));
}

TEST_CASE("impossible output options are usage errors") {
  const OneCell cell({1});
  CHECK_THAT(cell.refusal<UsageError>({.type = "CFloat32"}), mentions("Float64"));
  CHECK_THAT(cell.refusal<UsageError>({.type = "Byte", .nodata = -1}), mentions("can't hold"));
  CHECK_THAT(cell.refusal<UsageError>({.type = "Int16", .nodata = 0.5}), mentions("can't hold"));
  CHECK_THAT(cell.refusal<UsageError>({.creation_options = {"COMPRES=LZW"}}), mentions("COMPRES"));
  CHECK_THAT(cell.refusal<UsageError>({.creation_options = {"TILED"}}), mentions("KEY=VALUE"));
}

TEST_CASE("an existing file is replaced only on request, and only by a whole raster") {
  const OneCell cell({300});
  const std::string path = cell.folder.write("out.tif", "precious");
  cell.folder.write("out.tif.aux.xml", "old statistics");
  CHECK_THAT(failure<OutputError>([&] { cell.write({}); }), mentions("--overwrite"));
  CHECK_THROWS_AS(cell.write({.type = "Byte", .overwrite = true}), OutputError);
  CHECK(contents(path) == "precious");
  CHECK(cell.folder.names() == Names{"out.tif", "out.tif.aux.xml"});

  CHECK(cell.write({.creation_options = {"TFW=YES"}, .overwrite = true}).cells()[0] == 300);
  CHECK(cell.folder.names() == Names{"out.tfw", "out.tif"});
}

TEST_CASE("progress rises to 1, and cancelling leaves nothing") {
  const Scratch folder;
  const Grid grid(0, 0, {1, 1}, {1100, 600});
  std::vector<double> reports;
  const auto until_half = [](double done) { return done < 0.5; };
  const auto record = [&](double done) {
    reports.push_back(done);
    return true;
  };
  CHECK_THROWS_AS(write_raster(folder / "out.tif", slope(1), grid, {.progress = until_half}),
                  Cancelled);
  CHECK(folder.names().empty());

  write_raster(folder / "out.tif", slope(1), grid, {.progress = record});
  REQUIRE(reports.size() > 2);
  CHECK(std::ranges::is_sorted(reports));
  CHECK(reports.back() == 1);
}

}  // namespace idwgrid::test
