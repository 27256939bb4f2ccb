// What reprojecting does to lines, datums and epochs.
#include <netinet/in.h>
#include <ogrsf_frmts.h>
#include <sys/socket.h>
#include <unistd.h>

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

/// A port on the loopback interface that this test holds, and that refuses every connection.
class ClosedPort {
 public:
  ClosedPort() : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    address_.sin_family = AF_INET;
    address_.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    socklen_t size = sizeof address_;
    REQUIRE(bind(socket_, reinterpret_cast<sockaddr*>(&address_), size) == 0);
    REQUIRE(getsockname(socket_, reinterpret_cast<sockaddr*>(&address_), &size) == 0);
  }
  ClosedPort(const ClosedPort&) = delete;
  ClosedPort& operator=(const ClosedPort&) = delete;
  ~ClosedPort() { close(socket_); }

  [[nodiscard]] std::string number() const { return std::to_string(ntohs(address_.sin_port)); }

 private:
  int socket_;
  sockaddr_in address_{};
};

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

TEST_CASE("a datum shift that PROJ would leave out stops the job, whatever is reprojected") {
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
  REQUIRE(job.run("grid ./a.csv --crs ./old.prj --extent 439000,4473000,442000,4476000 "
                  "--cell 500 -o ./old.tif")
              .status == 0);
  const std::string grid = "grid ./a.csv -o ./out.tif --overwrite --cell 100 ";
  for (const std::string& line :
       {grid + "--crs ./old.prj --to-crs EPSG:25830",
        grid + "--crs EPSG:25830 --barriers ./old.gpkg",
        grid + "--crs EPSG:25830 --mask ./old.gpkg", grid + "--crs EPSG:25830 --extent ./old.gpkg",
        grid + "--crs EPSG:25830 --covariate ./old.tif",
        std::string(
            "predict ./a.csv --crs EPSG:25830 --at ./a.csv --at-crs ./old.prj -o ./out.csv")}) {
    CAPTURE(line);
    const Outcome outcome = job.run(line);
    CHECK(outcome.status == (is_guess ? 1 : 0));
    CHECK_THAT(outcome.err, is_guess ? mentions("no datum shift") : mentions(" by "));
  }
}

TEST_CASE("a system's code, or its shift, is the way on from a missing datum shift") {
  const PlacesJob job;
  job.write("a.csv", "x,y,z\n530100,180200,5\n530110,180260,6\n530130,180220,9\n530150,180250,4\n");
  // Where gdaltransform puts (530120, 180230).
  job.write("at.csv", "x,y\n699409.555,5710014.888\n");
  const std::string airy =
      "+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000 +ellps=airy";
  const std::string line = "predict ./a.csv --to-crs EPSG:32630 --at ./at.csv --at-crs EPSG:32630";
  job.write("bare.prj", airy);
  job.check_refused(line + " --crs ./bare.prj -o ./out.csv", 1, "+towgs84");
  const std::string shifted = airy + " +towgs84=446.448,-125.157,542.06,0.15,0.247,0.842,-20.489";
  // The national grid of shifts, where it is installed, moves the points by a further 2 m.
  for (const std::string& crs : {shifted, std::string("EPSG:27700")})
    CHECK(std::abs(csv_column(job.table(line, {"--crs", crs}), 2).at(0) - 7.68367) <
          (crs == shifted ? 1e-3 : 0.5));
}

TEST_CASE("a sphere, or a modern ellipsoid without a datum, needs no shift") {
  const FilesJob job;
  job.write("a.csv", "lon,lat,z\n111,30,1\n111.1,30.1,2\n");
  job.write("to.prj", GENERATE(as<std::string>(), "+proj=sinu +lon_0=111 +R=6371007.181",
                               "+proj=utm +zone=49 +ellps=GRS80", crs_from("EPSG:4490").wkt));
  CHECK(job.json("./a.csv --to-crs ./to.prj --size 2,2").GetInteger("points") == 2);
}

TEST_CASE("a grid that PROJ can't fetch stops the job, and the summary names one that it lacks",
          "[linux]") {
  const PlacesJob job;
  job.write("a.csv", "x,y,z\n500000,4200000,1\n500100,4200100,4\n");
  const ClosedPort port;
  const auto run = [&](const std::string& network) {
    return Process(job.command("grid ./a.csv --crs EPSG:26710 --to-crs EPSG:26910 --size 1,1 "
                               "--overwrite --json -o ./out.tif"),
                   {{{"PROJ_NETWORK", network},
                     {"PROJ_NETWORK_ENDPOINT", "http://127.0.0.1:" + port.number()},
                     {"PROJ_USER_WRITABLE_DIRECTORY", job / "proj"},
                     {"no_proxy", "*"}}})
        .wait();
  };
  const Outcome offline = run("OFF");
  // The shift there is about 95 m to the west.
  CHECK(std::abs(numbers_in(summary(offline), "extent").at(0) - 499'905) < 10);
  CHECK_THAT(offline.out, mentions("accurate to"));
  if (offline.out.find("PROJ lacks the grid") == std::string::npos) {
    // This machine has the grid, so nothing would be fetched.
    CHECK_THAT(offline.out, mentions("NAD27 to NAD83"));
    return;
  }
  const Outcome online = run("ON");
  CHECK(online.status == 1);
  CHECK_THAT(online.err, mentions("can't fetch") && mentions("PROJ_NETWORK=OFF"));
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
