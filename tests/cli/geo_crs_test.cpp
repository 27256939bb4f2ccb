// What reprojecting does to lines, heights, datums and epochs.
#include <ogrsf_frmts.h>

#include "cli/geo_job.hpp"
#include "cli/places_job.hpp"
#include "harness/vector_file.hpp"
#include "io/gdal/crs.hpp"

namespace idwgrid::test {
namespace {

/// A GeoPackage with one point at a height of 7, and a field.
std::string one_height(const Scratch& folder, const std::string& name, const std::string& place,
                       const std::string& crs) {
  return translated(geojson({{"POINT Z (" + place + " 7)", R"("zinc": 3)"}}), folder / name,
                    "-a_srs " + crs);
}

}  // namespace

TEST_CASE("a reprojected line follows the curve that it becomes") {
  const PlacesJob job;
  job.write("a.csv", "lon,lat,z\n-110,49.3,100\n-110,47,0\n");
  // 11 m to either side of the parallel.
  job.write("at.csv", "lon,lat\n-110,48.5\n-110,48.9999\n-110,49.0001\n");
  job.write("border.json", geojson({{"LINESTRING (-123 49, -95 49)"}}, 0));
  check_columns_agree(
      csv_column(
          job.table("predict ./a.csv --at ./at.csv --barriers ./border.json --to-crs EPSG:5070"),
          2),
      {0, 0, 100});

  // The parallel sags south of its ends, to the point (-96, 23) that is the projection's origin.
  const FilesJob grid;
  grid.write("a.csv", "lon,lat,z\n-96,30,1\n");
  grid.write("shore.json", geojson({{"LINESTRING (-106 23, -86 23)"}}, 0));
  const auto extent = numbers_in(
      grid.json("./a.csv --fixed ./shore.json=0 --to-crs EPSG:5070 --size 20,20"), "extent");
  CHECK(std::abs(extent.at(1)) < 30'000);
}

TEST_CASE("a line that leaves one edge of the map doesn't cross it to the other") {
  const PlacesJob job;
  job.write("a.csv", "lon,lat,z\n0,20,100\n0,-20,0\n179,20,50\n");
  job.write("at.csv", "lon,lat\n0,0\n");
  job.write("pacific.json", geojson({{"LINESTRING (170 10, -170 10)"}}, 0));
  check_columns_agree(csv_column(job.table("predict ./a.csv --at ./at.csv --barriers "
                                           "./pacific.json --to-crs EPSG:3857 --neighbors 2"),
                                 2),
                      {50});
}

TEST_CASE("a raster's vertical CRS is true of its values, or absent with a note") {
  const FilesJob job;
  one_height(job, "feet.gpkg", "6000000 2100000", "EPSG:2227+6360");
  one_height(job, "flat.gpkg", "6000010 2100000", "EPSG:2227");
  job.write("a.csv", "x,y,elev (m),zinc\n550000,4180000,7,3\n");
  std::ignore = job.json("./a.csv --value 3 --crs EPSG:26910+5703 --cell 1");
  std::filesystem::rename(job / "out.tif", job / "metres.tif");

  const auto [line, code] = GENERATE(table<std::string, std::string>(
      {{"./feet.gpkg", "6360"},
       {"./feet.gpkg --to-crs EPSG:26910+6360", "6360"},
       {"./feet.gpkg --to-crs EPSG:26910+5703 --value-scale=0.304800609601", "5703"},
       {"./feet.gpkg --to-crs EPSG:26910+6358 --value-scale=-1", "6358"},
       {"./a.csv --value 3 --crs EPSG:26910+5703", "5703"},
       {"./feet.gpkg --to-crs EPSG:26910+5703", ""},
       {"./feet.gpkg --to-crs EPSG:26910+5702", ""},
       {"./feet.gpkg --to-crs EPSG:26910", ""},
       {"./feet.gpkg --like ./metres.tif", ""},
       {"./feet.gpkg --value-scale 0.3048", ""},
       {"./feet.gpkg --value-scale=-1", ""},
       {"./feet.gpkg --value-offset 2", ""},
       {"./feet.gpkg --value zinc", ""},
       {"./feet.gpkg --value z --value zinc", ""},
       {"./feet.gpkg ./flat.gpkg", ""},
       {"./a.csv --value 3 --like ./metres.tif", ""},
       {"./a.csv --value zinc --crs EPSG:4979 --x 3 --y 4", ""}}));
  CAPTURE(line);
  const Outcome outcome = job.run(line);
  REQUIRE(outcome.status == 0);
  const RasterFile file(job / "out.tif");
  const OGRSpatialReference& system = *file.dataset().GetSpatialRef();
  CHECK(system.GetAxesCount() == (code.empty() ? 2 : 3));
  CHECK((outcome.err.find("no vertical CRS") != std::string::npos) == code.empty());
  if (!code.empty()) CHECK(system.GetAuthorityCode("VERT_CS") == code);
}

TEST_CASE("heights that were not converted, or are of different kinds, get a warning") {
  const PlacesJob job;
  one_height(job, "feet.gpkg", "6000000 2100000", "EPSG:2227+6360");
  one_height(job, "gnss.gpkg", "5.39 52.15", "EPSG:4979");
  one_height(job, "nap.gpkg", "155000 463000", "EPSG:7415");
  one_height(job, "nap2.gpkg", "5.39 52.15", "EPSG:4289+5709");
  one_height(job, "height.gpkg", "0 0", "EPSG:32631+5714");
  one_height(job, "depth.gpkg", "9 9", "EPSG:32631+5715");
  const auto said = [&](const std::string& line) {
    const Outcome outcome = job.run(line + " --overwrite" +
                                    (line.starts_with("grid") ? " --cell 100 -o ./out.tif" : ""));
    REQUIRE(outcome.status == 0);
    return outcome.err;
  };
  CHECK_THAT(said("grid ./feet.gpkg --to-crs EPSG:26910+5703"),
             mentions("--value-scale=0.304800609601"));
  CHECK_THAT(said("grid ./nap.gpkg ./gnss.gpkg"), mentions("heights of another kind"));
  CHECK_THAT(said("grid ./height.gpkg ./depth.gpkg"), mentions("heights of another kind"));
  CHECK_THAT(said("validate ./nap.gpkg --against ./gnss.gpkg"),
             mentions("heights of another kind"));
  CHECK_THAT(said("grid ./nap.gpkg ./gnss.gpkg --value zinc"), !mentions("another kind"));
  CHECK_THAT(said("grid ./nap.gpkg ./nap2.gpkg"),
             !mentions("another kind") && !mentions("no vertical"));
}

TEST_CASE("a datum shift that PROJ leaves out gets a warning, whatever is reprojected") {
  const auto [crs, is_guess] = GENERATE(
      table<std::string, bool>({{"+proj=utm +zone=30 +ellps=intl", true},
                                {"+proj=utm +zone=30 +ellps=intl +towgs84=-87,-98,-121", false},
                                {crs_from("EPSG:23030").wkt, false}}));
  CAPTURE(crs);
  const PlacesJob job;
  const std::string prj = job.write("old.prj", crs);
  job.write("a.csv", "x,y,z\n440000,4474000,1\n440900,4474900,2\n");
  translated(
      geojson({{"POLYGON ((439000 4473000, 442000 4473000, 442000 4477000, 439000 4473000))"}}),
      job / "old.gpkg", "-a_srs " + prj);
  const std::string grid = "grid ./a.csv -o ./out.tif --overwrite --cell 100 ";
  for (const std::string& line :
       {grid + "--crs ./old.prj --to-crs EPSG:25830",
        grid + "--crs EPSG:25830 --barriers ./old.gpkg",
        grid + "--crs EPSG:25830 --mask ./old.gpkg",
        std::string(
            "predict ./a.csv --crs EPSG:25830 --at ./a.csv --at-crs ./old.prj -o ./out.csv")}) {
    CAPTURE(line);
    const Outcome outcome = job.run(line);
    REQUIRE(outcome.status == 0);
    CHECK((outcome.err.find("ballpark") != std::string::npos) == is_guess);
  }
}

TEST_CASE("a coordinate epoch moves points as it does in ogr2ogr, and stays on the output") {
  const FilesJob job;
  const std::string file = one_height(job, "a.gpkg", "9 50", "EPSG:9000 -a_coord_epoch 2025.0");
  job.write("a.csv", "9,50,7\n");
  const GDALDatasetUniquePtr peer(
      GDALDataset::Open(translated(file, job / "peer.gpkg", "-t_srs EPSG:25832").c_str()));
  const OGRFeatureUniquePtr feature(peer->GetLayer(0)->GetNextFeature());
  const OGRPoint& place = *feature->GetGeometryRef()->toPoint();
  const std::string around =
      " --to-crs EPSG:25832 --stats nearest --size 1,1 --extent " +
      std::to_string(place.getX() - 1) + ',' + std::to_string(place.getY() - 1) + ',' +
      std::to_string(place.getX() + 1) + ',' + std::to_string(place.getY() + 1);
  for (const std::string input : {"./a.gpkg", "./a.csv --crs EPSG:9000@2025"}) {
    const RasterFile moved = job.raster(input + around);
    CHECK(moved.cells(2)[0] < 1e-4);
    CHECK(moved.dataset().GetSpatialRef()->GetCoordinateEpoch() == 0);
    CHECK(job.raster(input).dataset().GetSpatialRef()->GetCoordinateEpoch() == 2025);
  }
  one_height(job, "b.gpkg", "9.1 50", "EPSG:9000 -a_coord_epoch 2010.0");
  CHECK_THAT(job.run("./a.gpkg ./b.gpkg --cell 1").err, mentions("epoch 2010"));
}

}  // namespace idwgrid::test
