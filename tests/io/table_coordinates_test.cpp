// Coordinates that are more than two columns of plain numbers.
#include <cmath>

#include "catch.hpp"
#include "io/reading.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {
namespace {

/// 40°15'36" south and 3°30'18" west.
void check_south_west(const std::string& table, const ReadOptions& options = {}) {
  CAPTURE(table);
  PointSet points;
  CHECK_NOTHROW(points = read_text(table, options));
  if (points.size() == 0) return;
  CHECK(std::abs(points.x[0] + 3.505) < 1e-12);
  CHECK(std::abs(points.y[0] + 40.26) < 1e-12);
  CHECK(points.bands[0].values[0] == 5);
  CHECK(points.geographic);
}

}  // namespace

TEST_CASE("degrees, minutes and seconds are read however they are written") {
  for (const char* both : {"-40:15:36;-003:30:18",
                           "40:15:36S;3:30:18W",
                           "-40:15.6;-3:30.3",
                           "40.26S;3.505W",
                           "40,26 s;3,505 w",
                           "S40.26;W3.505",
                           "40.26 South;3.505 West",
                           "40.26°S;3.505° W",
                           "-40.26°;−3.505°",
                           "40°15'36\"S;3°30'18\"W",
                           "\"40°15'36\"\"S\";\"3°30'18\"\"W\"",
                           "40° 15′ 36″ S;3° 30′ 18″ W",
                           "40º15’36”S;3º30´18´´W",
                           "-40°15'36'';-3°30'18,0''",
                           "S 40° 15.600';W 003° 30.300'",
                           "S40 15.6;W3 30.3",
                           "40 15 36 S;3 30 18 W",
                           "-40 15 36;-3 30 18",
                           "40d15m36sS;3d30m18sW",
                           "-40d15m36s;-3d30m18s",
                           "40d15'36\"S;3d30'18\"W",
                           "40-15-36.0S;003-30-18.0W",
                           "40 deg 15' 36.00\" S;3 deg 30' 18.00\" W"}) {
    check_south_west(message("lat;lon;z\n", both, ";5\n"));
    check_south_west(message("id;b;l;z\n1;", both, ";5\n"), {.x = "l", .y = "b"});
  }
  check_south_west("lat,lon,z\n40 15 36 S,3 30 18 W,5\n");
  check_south_west("3.505W 40.26S 5\n");
  check_south_west("LAT_DMS\tLON_DMS\tz\n-40 15 36\t-3 30 18\t5\n");
  check_south_west(
      "lat         lon        z\n40 15 36 S  3 30 18 W  5\n41 16 37 S  4 31 19 W  6\n");
  check_south_west("   Latitude   Longitude  z\n 40 15 36 S   3 30 18 W  5\n");
  CHECK(read_text("lat,lon,z\n-0:30:00,0°30'E,5\n").y == Numbers{-0.5});
}

TEST_CASE("digits that are run together are angles where that is sure, or declared") {
  for (const char* both : {"4015.6S,00330.3W", "401536S,0033018W", "S401536.0,W0033018.0"})
    check_south_west(message("lat,lon,z\n", both, ",5\n"));
  check_south_west("lat,ns,lon,ew,z\n4015.600,S,00330.300,W,5\n");
  check_south_west("$GPGGA,1,4015.600,S,00330.300,W,5\n", {.x = "5", .y = "3", .values = {"7"}});
  check_south_west("lat,lon,z\n401536S,033018W,5\n");
  CHECK_THAT(refusal("x,y,z\n10000E,1000N,5\n"), mentions("--angles ddmm"));
  CHECK(triples("x,ew,y,ns,z\n10000,E,1000,N,5\n", {.angles = AngleForm::degrees}) ==
        Numbers{10000, 1000, 5});
  for (const char* both : {"4015.6S,330.3W", "-4015.6,-330.3"}) {
    const std::string table = message("lat,lon,z\n", both, ",5\n");
    CHECK_THAT(refusal(table), mentions("--angles ddmm,"));
    check_south_west(table, {.angles = AngleForm::ddmm});
  }
  const std::string lost_zeros = "lat,ns,lon,ew,z\n401536,S,33018,W,5\n";
  CHECK_THAT(refusal(lost_zeros), mentions("--angles ddmmss"));
  check_south_west(lost_zeros, {.angles = AngleForm::ddmmss});
  check_south_west("33018W 401536S 5\n", {.angles = AngleForm::ddmmss});
  check_south_west("-3.3018,-40.1536,5\n", {.angles = AngleForm::dd_mmss});
  for (const char* cell : {"330.3W", "-3.505", "00375.0W"}) {
    CHECK_THAT(refusal(message("lat,lon,z\n4015S,00330W,1\n4016S,00331W,2\n4017S,", cell, ",3\n")),
               mentions(":4: ") && mentions("unlike the other angles"));
  }
}

TEST_CASE("a table's own words for the hemispheres can be named") {
  const std::vector<std::string> spanish{"N", "S", "E", "O"};
  for (const char* table :
       {"lat\tlon\tz\n40°15.6'S\t3°30.3'O\t5\n", "lat,a,lon,b,z\n40.26,S,3.505,O,5\n",
        "lat,lat_min,a,lon,lon_min,b,z\n40,15.6,S,3,30.3,O,5\n"}) {
    CHECK_THAT(refusal(table), mentions("--hemispheres"));
    check_south_west(table, {.hemispheres = spanish});
  }
  check_south_west("40.26 ю.ш. 3.505 з.д. 5\n", {.x = "3", .y = "1"});
  CHECK(triples("lon,u,lat,v,z\n1.5,deg,2.5,deg,3\n") == Numbers{1.5, 2.5, 3});
}

TEST_CASE("whole degrees are not taken without the minutes beside them") {
  const std::string table = "b,bb,bbb,l,ll,lll,z\n-40,15,36,-3,30,18,5\n";
  CHECK_THAT(refusal(table, {.x = "l", .y = "b"}), mentions("--x 4+5+6 --y 1+2+3"));
  check_south_west(table, {.x = "4+5+6", .y = "b+bb+bbb"});
  CHECK(triples(table, {.x = "l", .y = "b", .angles = AngleForm::degrees}) == Numbers{-3, -40, 5});
  const std::string apart = "lat,lon,lat_min,lon_min,z\n-40,-3,15.6,30.3,5\n";
  CHECK_THAT(refusal(apart), mentions("--x 2+4 --y 1+3"));
  check_south_west(apart, {.x = "2+4", .y = "1+3"});
  CHECK(triples("x,sx,y,sy,z\n3,1,40,1,5\n") == Numbers{3, 40, 5});
}

TEST_CASE("a direction that is in doubt can be given") {
  const std::string table = "lat,lon_w_raw,z\n-40.26,3.505,5\n";
  CHECK_THAT(refusal(table), mentions("--x 2+W") && mentions("--x 2+E"));
  check_south_west(table, {.x = "2+W"});
  CHECK(read_text(table, {.x = "2+E"}).x == Numbers{3.505});
  const std::string lettered = "lat,lon,z,h\n-40.26,3.505,5,W\n";
  CHECK_THAT(refusal(lettered), mentions("--x 2+4"));
  check_south_west(lettered, {.x = "2+4"});
  CHECK_THAT(refusal("lon,Latitude(s),z\n1,2,3\n"), mentions("--y 2+N"));
}

TEST_CASE("what is no angle is refused") {
  for (const char* cell :
       {"40:75:00", "40.5°30'", "-40.5S", "95N", "4015.6N", "40:15:36:00", "40 15"}) {
    CHECK_THAT(refusal(message("lat,lon,z\n1,2,3\n2,3,4\n", cell, ",3,5\n")),
               mentions(":4: ") && mentions(cell));
  }
  CHECK_THAT(refusal("x,y,z\n1,2,3\n2,3,4\n12E,3,5\n"), mentions("\"12E\", which is not a number"));
  CHECK_THAT(refusal("40.26S,3.505W,5\n", {.skip_bad_rows = true}),
             mentions("is a latitude") && mentions("--x 2 --y 1"));
  check_south_west("40.26S,3.505W,5\n", {.x = "2", .y = "1"});
}

TEST_CASE("a coordinate takes its sign and its minutes from the header and other columns") {
  for (const char* table :
       {"Latitude (°S),Longitude (°W),z\n40.26,3.505,5\n",
        "Latitude (°S),Longitude (°W),z\n-40.26,-3.505,5\n", "lat_s,lon_w,z\n40.26,3.505,5\n",
        "Lat °S,Long °W,z\n40.26,3.505,5\n", "South Latitude,West Longitude,z\n40.26,3.505,5\n",
        "lat,lon,z\ndegrees_south,degrees_west,m\n40.26,3.505,5\n",
        "lat [deg S];lon [deg W];z\n40°15.6';3°30.3';5\n", "lat,NS,lon,EW,z\n40.26,S,3.505,W,5\n",
        "lat,lon,z,lat_ref,lon_ref\n40.26,3.505,5,South,West\n",
        "lat,N/S,lon,E/W,z\n40.26,S,3.505,W,5\n1,N,2,E,6\n",
        "lat,lon,hemisphere,z\n40.26,-3.505,S,5\n",
        "lat_deg,lat_min,lat_sec,lon_deg,lon_min,lon_sec,rain\n-40,15,36,-3,30,18,5\n",
        "lat_d,lat_m,lat_s,lon_d,lon_m,lon_s,rain\n-40,15,36,-3,30,18,5\n",
        "LatD,LatM,NS,LonD,LonM,EW,rain\n40,15.6,S,3,30.3,W,5\n"}) {
    check_south_west(table);
  }
  check_south_west("40 15 36 S 3 30 18 W 5\n", {.x = "5", .y = "1"});
  check_south_west("40° 15' 36\" S 3° 30' 18\" W 5\n", {.x = "5", .y = "1"});
  check_south_west("40.26,S,3.505,W,5\n", {.x = "3", .y = "1"});
  check_south_west("40.26,S,3.505,W,5\n1,N,2,E,6\n", {.x = "3", .y = "1"});
  CHECK_THAT(refusal("lat,lon (W),z\n1,2,3\n4,-5,6\n"), mentions("both \"2\" and \"-5\""));
  CHECK_THAT(refusal("lat,NS,lon,EW,z\n1,S,2,W,5\n1,S,3,W,5\n1,,4,W,5\n"),
             mentions(":4: ") && mentions("N or S"));
}

TEST_CASE("letters and names that only resemble a hemisphere change nothing") {
  for (const char* table :
       {"lon,lat,activo,z\n1,2,S,3\n", "lon (W negative),lat (S negative),z\n1,2,3\n",
        "lon (E+/W-),lat,z\n1,2,3\n", "x (W),y (s),z\n1,2,3\n", "lon,lat,min\n1,2,3\n",
        "Lon (degs),Lat (degs),z\n1,2,3\n", "lon,Lat (d:m:s),z\n1,2,3\n", "LON_W84,LAT,z\n1,2,3\n",
        "lon_s,lat_s,z\n1,2,3\n"}) {
    CAPTURE(table);
    CHECK(triples(table) == Numbers{1, 2, 3});
  }
  CHECK(triples("west_lon,south_lat,z\n1,2,3\n", {.x = "1", .y = "2"}) == Numbers{1, 2, 3});
}

TEST_CASE("eastings of several zones are refused, wherever the second starts") {
  std::string table = "zone,easting,northing,z\n";
  for (int i = 0; i < 600; ++i)
    table += message("32U,", 700'000 + i, ",", 5'000'000 + i % 37, ",1\n");
  table += "33U,300000,5000000,2\n";
  CHECK_THAT(refusal(table), mentions("both \"32U\" and \"33U\"") && mentions("zone = '32U'"));
  CHECK(read_text(table, {.where = "zone = '32U'"}).size() == 600);
  CHECK(read_text("zone,x,y,z\n1,700000,5000000,1\n2,300000,5000000,2\n",
                  {.where = "zone IS NOT NULL"})
            .size() == 2);
  CHECK(read_text("zone,x,y,z\n1,700000,5000000,1\n2,700300,5000000,2\n").size() == 2);
}

TEST_CASE("coordinates are found under other names for degrees") {
  for (const char* names : {"latitud,longitud", "dec_lat_va,dec_long_va", "GPS_LAT,GPS_LON",
                            "Широта,Долгота", "CurrentLatitude,CurrentLongitude", "纬度,经度"}) {
    CAPTURE(names);
    CHECK(triples(message(names, ",t\n60,20,7\n")) == Numbers{20, 60, 7});
  }
}

TEST_CASE("both coordinates may stand in one column") {
  for (const char* table :
       {"WKT,z\n\"POINT (100 200)\",5\n", "id;geom;depth\n1;Point(100.0 2e2);5\n",
        "POINT (100 200),5\n", "geometry\nPOINT Z (100 200 5)\n",
        "wkt,depth\nPOINT Z (100 200 0),5\n", "wkt,z\nPOINT Z (100 200 7),5\n",
        "wkt,z\nMULTIPOINT ((100 200)),5\nPOINT EMPTY,6\n,7\n", "wkt z\n\"POINT (100 200)\" 5\n",
        "xy,z\n100 200,5\n", "\"y, x\",z\n\"[200.0, 100.0]\",5\n",
        "geometry,z\n\"c(100, 200)\",5\n"}) {
    CAPTURE(table);
    Numbers read;
    CHECK_NOTHROW(read = triples(table));
    CHECK(read == Numbers{100, 200, 5});
  }
  for (const char* table :
       {"where,z\n\"40°15'36\"\"S, 3°30'18\"\"W\",5\n", "where;z\n40.26 S 3.505 W;5\n",
        "lat/lon;z\n-40.26, -3.505;5\n", "latlng,z\n\"-40.26,-3.505\",5\n",
        "geom,z\nSRID=4326;POINT(-3.505 -40.26),5\n"}) {
    check_south_west(table);
  }
  CHECK_THAT(refusal("rechts,hoch,month,z\n1,2,2024/01,5\n"), mentions("Choose with --x and --y"));
  CHECK(triples("x,y,wkt,depth\n1,2,POINT (3 4),5\n") == Numbers{1, 2, 5});
  CHECK(triples("x,y,wkt,z\n1,2,POINT (3 4),5\n", {.x = "wkt", .y = "wkt"}) == Numbers{3, 4, 5});
  CHECK_THAT(refusal("location,z\n\"(100, 200)\",5\n"), mentions("--x location.2 --y location.1"));
  CHECK(triples("coords,z\n\"500100,5000200\",5\n") == Numbers{500100, 5000200, 5});
  const std::string unknown = "geom,z\nSRID=1;POINT(1 2),5\n";
  CHECK_THAT(refusal(unknown), mentions("--crs"));
  CHECK(read_text(unknown, {.crs = "EPSG:4326"}).geographic);
  CHECK_THAT(refusal("wkt,z\nPOINT (1 2),5\nPOINT (1 3),5\nPOINT (1),6\n"),
             mentions(":4: ") && mentions("POINT (1)"));
  CHECK_THAT(refusal("wkt,z\n\"LINESTRING (1 2, 3 4, 5 6)\",5\n"), mentions("is no point"));
}

}  // namespace idwgrid::test
