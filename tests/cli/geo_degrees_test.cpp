// Longitude and latitude.
#include "cli/geo_job.hpp"

namespace idwgrid::test {

TEST_CASE("degrees aren't taken as flat") {
  const std::string options =
      GENERATE("--method auto", "--method reference", "--method direct --device host") +
      std::string(" --crs EPSG:4326 --extent=-0.5,59.5,0.5,60.5 --cell 1");
  check_cell("1,60,0\n0,61,10\n", options, 1.99997, 10);
  check_cell("1,60,0\n0,61,10\n", options + " --distance planar", 5, 10);
}

TEST_CASE("distances cross 180 degrees") {
  const std::string options =
      GENERATE("--method auto", "--method reference", "--neighbors 2 --device host") +
      std::string(" --crs EPSG:4326 --extent 179,-0.5,180,0.5 --cell 1");
  check_cell("179,0,10\n-179,0,20\n", options, 11, 10);
  check_cell("179,0,10\n181,0,20\n", options, 11, 10);
}

TEST_CASE("the default extent takes the short way round") {
  const auto edges = [](const std::vector<int>& longitudes, const std::string& options = "") {
    std::string table = "lon,lat,z\n";
    for (const int longitude : longitudes) table += std::to_string(longitude) + ",0,1\n";
    const auto extent =
        numbers_in(summary(GridJob(table).run("--cell 1 --json " + options)), "extent");
    return std::pair(extent[0], extent[2]);
  };
  CHECK(edges({179, -179}) == std::pair(179.0, 181.0));
  CHECK(edges({1, 359}) == std::pair(-1.0, 1.0));
  CHECK(edges({245, 255}) == std::pair(245.0, 255.0));
  CHECK(edges({-175, -120, -70, -20, 30, 80, 130, 175}) == std::pair(-175.0, 175.0));
  CHECK(edges({179, -179}, "--distance planar") == std::pair(-179.0, 179.0));
}

TEST_CASE("columns named lon and lat are EPSG:4326, and the run says so") {
  const Outcome outcome = GridJob("Lat,Lon,z\n50,5,1\n").run("--json");
  CHECK_THAT(summary(outcome).GetString("crs"), mentions("EPSG:4326"));
  CHECK(summary(outcome).GetString("distance") == "sphere");
  CHECK_THAT(outcome.err, mentions("Lon and Lat are taken as EPSG:4326"));
}

TEST_CASE("a latitude beyond 90 is refused with its likely cause") {
  check_refusal("30,-97,1\n31,-98,2\n", "--crs EPSG:4326", 1, "seem swapped");
  check_refusal("lon,lat,z\n500000,5000000,1\n", "", 1, "seem projected");
  check_refusal("lon,lat,z\n5,50,1\n5,501,2\n", "", 1, "(5, 501) has a latitude beyond 90");
}

TEST_CASE("on the sphere a length carries a unit") {
  const std::string table = "lon,lat,z\n0,1,10\n0,-2,90\n";
  check_cell(table, "--radius 112km" + one_cell, 10, 80);
  for (const std::string option :
       {"--radius 2", "--max-gap 2", "--smoothing 2", "--ellipse 2km,1,0"}) {
    check_refusal(table, option, 2, "needs a unit");
  }
  CHECK_THAT(summary(GridJob(table).run("--cell 50km --json")).GetString("crs"),
             mentions("UTM zone 31N"));
  check_refusal(table, "--distance planar --radius 5km", 2, "in degrees");
  check_refusal("0,1,10\n", "--distance sphere --crs EPSG:32631", 2,
                "needs longitude and latitude");
}

}  // namespace idwgrid::test
