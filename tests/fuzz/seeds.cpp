// Writes the fuzzers' first inputs into FOLDER/algorithm, FOLDER/las and FOLDER/table.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/las_file.hpp"

#ifdef IDWGRID_HAS_LASZIP
#include <laszip/laszip_api.h>
#endif

// Long tables are split over several literals.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
namespace {

using namespace idwgrid::test;
using Seeds = std::vector<std::string>;

const std::vector<LasPoint> seed_points{{1, 2, 3, 2, 10}, {4, 5, 6, 7, 20}, {7, 8, 9, 1, 30, true}};

Seeds algorithm_seeds() {
  return {"invdist:power=2.5:smoothing=1:radius1=3:radius2=4:angle=30:max_points=8:min_points=2",
          "invdistnn:radius=2e2:max_points_per_quadrant=3:max_points=12:nodata=-9999",
          "average:radius=5:min_points_per_quadrant=0:nodata=nan",
          "nearest:radius1=1:radius2=1",
          "minimum",
          "maximum:radius=1",
          "range:min_points=1",
          "count:radius=3",
          "average_distance:radius=3"};
}

Seeds table_seeds() {
  return {
      "x,y,z\n1,2,3\n4.5,5e1,-6\n7,8,NA\n",
      "\xEF\xBB\xBFSurvey\r\nEasting;Northing;z\r\nm;m;m\r\n1,5;2,5;1.003,5\r\n4;5;6\r\nEnd\r\n",
      "# x y z\n1 2 3\n4\t5  6\n// note\n7 8 9\n",
      "x,y,z,w,day\n1,2,3,1,2024-01-02\n1,2,4,1,\"Jan \"\"3\"\"\"\n5,6,#N/A,2,\"a\nb\"\n",
      "1,200.5,100.5,3,tree, oak\n2,201,101,4,fence\n",
      "id|name|code\n1|2|a\nlon|lat|z1|z2\r4|52|1|2\r5|53||3\rlon|lat|z1|z2\r6|54|1|1\r",
      "x (m) y (m) z\n1 2 3\nstation height code\n1 2 a\nx (m) y (m) z\n4 5 6\n",
      "name         x    y   z day\n---------- --- ---- --- ---\nOld Lane     1    2 < 1 a b\n#2   "
      "        3    4     c\nTotal        4    6  --\n",
      "\"x\" \"y\" \"z\"\n\"1\" 1 2 ND(0.5)\n\"2\" 3 4 <LOD\n",
      "Pits\n3\nX east\nY north\nz in ppm\n1 2 3\n4 5 6D+01\n",
      "/ X Y z\n2\nLine 10\n1 2 3\n4 5 *\n",
      "lat,lon (W),z\n40\u00B015'30\"N,3:30:00,5\nS40 15.5,3d30m,6\n",
      "lat_deg,lat_min,ns,lon_deg,lon_min,ew,z\n40,15,N,3,30.5,W,5\n",
      "WKT,z\n\"SRID=4326;POINT Z (1 2 3)\",5\nPOINT EMPTY,6\n",
      "lat/lon;z\n(40.5, -3.5);5\n40N 3W;6\n"};
}

#ifdef IDWGRID_HAS_LASZIP
std::string compressed(const std::string& las) {
  const auto require = [](int status) {
    if (status != 0) throw std::runtime_error("LASzip can't compress a seed");
  };
  std::istringstream from(las);
  std::ostringstream to;
  void* reader = nullptr;
  void* writer = nullptr;
  laszip_BOOL is_compressed = 0;
  laszip_header* header = nullptr;
  laszip_point* point = nullptr;
  require(laszip_create(&reader) | laszip_create(&writer));
  require(laszip_open_reader_stream(reader, from, &is_compressed));
  require(laszip_get_header_pointer(reader, &header) | laszip_get_point_pointer(reader, &point));
  require(laszip_set_header(writer, header));
  require(laszip_set_chunk_size(writer, 2));
  require(laszip_open_writer_stream(writer, to, 1, 0));
  for (std::size_t i = 0; i < seed_points.size(); ++i) {
    require(laszip_read_point(reader));
    require(laszip_set_point(writer, point));
    require(laszip_write_point(writer));
  }
  require(laszip_close_writer(writer) | laszip_close_reader(reader));
  require(laszip_destroy(writer) | laszip_destroy(reader));
  return to.str();
}
#endif

Seeds las_seeds() {
  // A scaled 16-bit number with a value that stands for none.
  LasRecord depth{4, std::string(192, '\0'), "LASF_Spec"};
  depth.data.replace(2, 7,
                     "\x04\x19"
                     "depth");
  put(depth.data, 112, 0.01);
  const LasRecord wkt{2112, R"(LOCAL_CS["site",UNIT["metre",1]])"};
  const LasRecord named = geo_keys({{1024, 1}, {3072, 28992}, {4096, 5709}, {4099, 9001}});
  const LasRecord own = geo_keys({{1024, 1}, {2048, 4269}, {3072, 32767}, {3075, 1}, {3076, 9002}});

  Seeds seeds{
      LasFile{seed_points, 0, 0}.bytes(), LasFile{seed_points, 2, 3, {named}}.bytes(),
      LasFile{seed_points, 3, 5, {own, {34736, std::string(16, '\0')}, {34737, "site|"}}}.bytes(),
      LasFile{seed_points, 4, 6, {depth}, {wkt}, "ab"}.bytes(),
      LasFile{seed_points, 4, 10}.bytes()};
#ifdef IDWGRID_HAS_LASZIP
  seeds.push_back(compressed(LasFile{seed_points, 2, 3}.bytes()));
  seeds.push_back(compressed(LasFile{seed_points, 4, 8, {depth}, {}, "ab"}.bytes()));
#endif
  return seeds;
}

Seeds landxml_seeds() {
  return {
      R"(<LandXML><Units><Imperial linearUnit="foot" elevationUnit="meter"/></Units>)"
      R"(<CoordinateSystem epsgCode="32631" ogcWktCode=""/><Surfaces><Surface name="G"><Pnts>)"
      R"(<P id="1">2 1 5</P><P id="2" pntRef="a"/></Pnts><F>1 2 3</F><F i="1">2 3 4</F></Surface>)"
      R"(</Surfaces><CgPoints><CgPoint name="a" code="GS">4 3 6</CgPoint></CgPoints></LandXML>)",
      "<LandXML><Surface><PntList3D>1 2 3 4 5 6</PntList3D></Surface></LandXML>"};
}

Seeds instrument_seeds() {
  const std::string ply =
      " 1.0\nelement vertex 1\nproperty float x\nproperty short y\nproperty uchar z\nend_header\n";
  const std::string pcd = "FIELDS x y z\nSIZE 4 2 1\nTYPE F I U\nCOUNT 1 1 1\nPOINTS 1\nDATA ";
  return {"ply\nformat ascii" + ply + "1 2 3\n",
          "ply\nformat binary_big_endian" + ply + "ABCDEFG",
          pcd + "ascii\n1 2 3\n",
          pcd + "binary\nABCDEFG",
          "1\n1\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n1 2 3 0.5\n",
          "110001+00000001 81..00+00100000 82..06-00200000 83..00+00005000 71....+000000GS\n"};
}

/// Each seed goes behind each of `choices`, the bytes that choose a reader's options.
void write_seeds(const std::filesystem::path& folder, const Seeds& seeds, const Seeds& choices) {
  std::filesystem::create_directories(folder);
  int count = 0;
  for (const std::string& seed : seeds) {
    for (const std::string& choice : choices) {
      std::ofstream(folder / std::to_string(++count), std::ios::binary) << choice << seed;
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "Usage: idwgrid_fuzz_seeds FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = arguments[1];
  const Seeds choices{"\x80", "\x01", "\x03", "\x1D", "\x21"};
  write_seeds(folder / "algorithm", algorithm_seeds(), {""});
  write_seeds(folder / "instruments", instrument_seeds(), {"0", "1", "2", "3"});
  write_seeds(folder / "landxml", landxml_seeds(), choices);
  write_seeds(folder / "las", las_seeds(), choices);
  write_seeds(folder / "table", table_seeds(), choices);
}
// NOLINTEND(bugprone-suspicious-missing-comma)
