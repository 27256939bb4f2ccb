#include <cmath>

#include "catch.hpp"
#include "harness/failure.hpp"
#include "harness/raster_file.hpp"
#include "harness/scratch.hpp"
#include "idwgrid/io.hpp"
#include "io/gdal/crs.hpp"
#include "pipeline/mask/mask.hpp"

namespace idwgrid::test {
namespace {

struct MaskedJob {
  /// A CSV file of geometries, with a .prj beside it where `crs` is given.
  [[nodiscard]] std::string shapes(const std::vector<std::string>& wkts,
                                   const std::string& crs = "") const {
    std::string text = "id,WKT\n";
    for (const std::string& wkt : wkts) text += "1,\"" + wkt + "\"\n";
    if (!crs.empty()) folder.write("mask.prj", crs_from(crs).wkt);
    return folder.write("mask.csv", text);
  }

  /// The rows, each ended by a slash, with # for a cell that has a value.
  [[nodiscard]] std::string kept(const std::string& mask, const Grid& grid) const {
    write_raster(folder / "out.tif", Interpolator(points, {}, {.device = "host"}), grid,
                 {.overwrite = true, .mask = mask, .verify = 20});
    std::string picture;
    for (const double cell : RasterFile(folder / "out.tif").cells()) {
      picture += std::isnan(cell) ? '.' : '#';
      if (picture.size() % (grid.columns() + 1) == grid.columns()) picture += '/';
    }
    return picture;
  }

  void in_degrees() {
    points.crs = crs_from("EPSG:4326").wkt;
    points.geographic = true;
  }

  Scratch folder;
  PointSet points{{0, 9}, {0, 9}, {{"z", {1, 2}}}};
  Grid small{0, 3, {1, 1}, {5, 3}};
};

}  // namespace

TEST_CASE_METHOD(MaskedJob, "polygons keep the cells whose centres they hold") {
  const std::string holed = "POLYGON((0 0,4.4 0,4.4 3,0 3,0 0),(1 1,3 1,3 2,1 2,1 1))";
  CHECK(kept(shapes({holed}), small) == "####./#..#./####./");
  CHECK(kept(shapes({holed, "POLYGON((2 1,2 2,9 2,9 1,2 1))"}), small) == "####./#.###/####./");
  CHECK(kept(shapes({"LINESTRING(0 0,2 0,2 1,0 1,0 0)"}), small) == "...../...../##.../");
  CHECK(kept(shapes({"CURVEPOLYGON(CIRCULARSTRING(1.3 1.5,3.7 1.5,1.3 1.5))"}), small) ==
        "..#../.###./..#../");
}

TEST_CASE_METHOD(MaskedJob, "the hull keeps the centres on its edges, across 180 degrees too") {
  points = {{0.5, 4.5, 2.5, 2.4}, {0.5, 0.5, 2.5, 1}, {{"z", {1, 2, 3, 4}}}};
  CHECK(kept("hull", small) == "..#../.###./#####/");
  points.x = {178.5, -177.5, -179.5, 180};
  in_degrees();
  CHECK(kept("hull", Grid(178, 3, {1, 1}, {5, 3})) == "..#../.###./#####/");
}

TEST_CASE_METHOD(MaskedJob, "a point of weight 0 is no corner of the hull") {
  points = {{0.5, 4.5, 2.5, 90}, {0.5, 0.5, 2.5, 90}, {{"z", {1, 2, 3, 1e9}}}};
  points.weights = {1, 2, 1, 0};
  CHECK(kept("hull", small) == "..#../.###./#####/");
}

TEST_CASE_METHOD(MaskedJob, "a mask's edges bend into the grid's CRS") {
  // On its central meridian, UTM puts 60 degrees north at 6,651,411 m. The chord between the
  // polygon's corners lies kilometres away.
  points.crs = crs_from("EPSG:32631").wkt;
  const std::string south = shapes({"POLYGON((-90 0,100 0,100 60,-90 60,-90 0))"}, "EPSG:4326");
  CHECK(kept(south, Grid(499990, 6651430, {10, 10}, {2, 4})) == "../../##/##/");

  // The meridian of 3 degrees is easting 500,000.
  in_degrees();
  const std::string east = shapes({"POLYGON((5e5 0,6e5 0,6e5 7e6,5e5 7e6,5e5 0))"}, "EPSG:32631");
  CHECK(kept(east, Grid(2.8, 50, {0.1, 0.1}, {4, 1})) == "..##/");
  CHECK(kept(east, Grid(-357.2, 50, {0.1, 0.1}, {4, 1})) == "..##/");

  const std::string cap =
      shapes({"POLYGON((-3e5 -3e5,3e5 -3e5,3e5 3e5,-3e5 3e5,-3e5 -3e5))"}, "EPSG:3413");
  CHECK(kept(cap, Grid(-180, 90, {90, 4}, {4, 2})) == "####/..../");
}

TEST_CASE_METHOD(MaskedJob, "a raster keeps the cells in pixels that are neither 0 nor nodata") {
  const std::string mask = folder.write(
      "mask.asc",
      "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 2\nNODATA_value -9\n0 5\n-1 -9\n");
  CHECK(kept(mask, small) == "..##./##.../##.../");

  // At the equator, 2 degrees are 222,639 m of Mercator.
  folder.write("mask.prj", crs_from("EPSG:4326").wkt);
  points.crs = crs_from("EPSG:3857").wkt;
  CHECK(kept(mask, Grid(222620, 100, {10, 10}, {4, 1})) == "##../");
}

TEST_CASE_METHOD(MaskedJob, "a mask over several tiles leaves the kept cells of every band right") {
  points = {{0, 900}, {0, 600}, {{"a", {1, 2}}, {"b", {50, 7}}}};
  const Interpolator surface(points, {}, {.device = "host"});
  const Grid grid(0, 600, {1, 1}, {900, 600});
  const WriteReport report =
      write_raster(folder / "out.tif", surface, grid,
                   {.mask = shapes({"POLYGON((300 0,900 0,900 600,300 0))"}), .verify = 99});
  CHECK(report.verified == 99);
  const std::vector<double> whole = surface.on(grid).read();
  const RasterFile file(folder / "out.tif");
  std::size_t wrong = 0;
  for (int band = 0; band < 2; ++band) {
    const std::vector<double> cells = file.cells(band + 1);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const bool inside = i % 900 + i / 900 >= 899;
      const double error = std::abs(cells[i] - whole[band * cells.size() + i]);
      wrong += (inside ? error < 1e-5 : std::isnan(error)) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("tiles wholly outside a mask are not computed") {
  std::vector<Mask::Row> rows(900);
  rows[300] = {{511, 513}};
  // The last two rows of tiles are wanted whole.
  rows[600] = rows[800] = {{0, 1000}};
  const Mask mask(1000, rows);
  std::vector<std::size_t> read;
  const auto note = [&](const Window& part, CellSpan /*cells*/, const Progress& /*progress*/) {
    read.insert(read.end(), {part.column, part.row, part.columns, part.rows});
  };
  const Window window = {100, 10, 900, 890};
  std::vector<float> cells(window.cells());
  masked({Grid(0, 900, {1, 1}, {1000, 900}), {"z"}, note}, mask).read(window, std::span(cells), {});
  CHECK(read == std::vector<std::size_t>{256, 256, 512, 256, 100, 512, 900, 388});
}

TEST_CASE_METHOD(MaskedJob, "verification picks only kept cells") {
  const WriteReport report =
      write_raster(folder / "out.tif", Interpolator(points, {}, {.device = "host"}), small,
                   {.mask = shapes({"POLYGON((1 0,3 0,3 2,1 2,1 0))"}), .verify = 99});
  CHECK(report.verified == 4);
}

TEST_CASE_METHOD(MaskedJob, "a mask that is of no use is refused with its cause") {
  const auto refusal = [&](const std::string& mask) {
    return failure<InputError>([&] { return kept(mask, small); });
  };
  CHECK_THAT(refusal(folder / "absent.shp"), mentions("can't be opened"));
  CHECK_THAT(refusal(shapes({"LINESTRING(0 0,1 1)"})), mentions("no polygons"));
  CHECK_THAT(refusal(shapes({"POLYGON((50 50,60 50,60 60,50 50))"})),
             mentions("covers 50,50,60,60 and the grid 0,0,5,3"));
  points.y = {0, 0};
  CHECK_THAT(refusal("hull"), mentions("--max-gap"));
  CHECK(folder.names() == std::vector<std::string>{"mask.csv"});
}

}  // namespace idwgrid::test
