// Tables that gridding tools are known to misread.
#include <cmath>

#include "catch.hpp"
#include "cli/command.hpp"
#include "model/checks.hpp"

namespace idwgrid::test {

TEST_CASE("an empty value on the cell is skipped and reported") {
  const GridJob job("-1,0,10\n1,0,10\n0,0,\n");
  CHECK(summary(job.run(message("--json", one_cell))).GetInteger("skipped") == 1);
  CHECK(RasterFile(job.output()).cells() == std::vector<double>{10});
}

TEST_CASE("a sentinel is left out, whether or not it is declared") {
  const std::string table = "-1,0,10\n1,0,20\n0,1,-9999\n";
  const std::string cell = one_cell;
  check_cell(table, "--missing=-9999" + cell, 15, 10);
  check_cell(table, "--missing=-1,-9999 --missing 20" + cell, 10, 10);
  check_cell(table, "--value-range 0,99 --value-scale=-2 --value-offset 1" + cell, -29, 20);
  check_cell(table, cell, 15, 10);
}

TEST_CASE("northing and easting are never swapped by a guess") {
  const std::string table = "1,5000000,500000,12.5,GS\n";
  check_refusal(table, "", 1, "--columns pnezd");
  const GridJob job(table);
  const auto transform = job.raster("--columns pnezd").transform();
  CHECK(std::abs(transform[0] - 500'000) <= 1);
  CHECK(std::abs(transform[3] - 5'000'000) <= 1);
}

TEST_CASE("a table with several possible values lists them") {
  check_refusal("x,y,zinc,lead\n1,2,3,4\n", "", 1, "3 \"zinc\", 4 \"lead\"");
}

TEST_CASE("an instrument report gives only its points") {
  const GridJob job(
      "Job 7\nPoint,East,North,Height\n1,-1,0,10\n2,1,0,20\n\n"
      "Observations\nPoint,Hz,V,Distance\n1,0.1,0.2,900\n2,0.3,0.1,800\n3,0,0,700\n");
  const Outcome outcome = job.run(message("--json", one_cell));
  CHECK(summary(outcome).GetInteger("points") == 2);
  CHECK_THAT(outcome.err, mentions("points.csv:6: another table"));
  CHECK(RasterFile(job.output()).cells() == std::vector<double>{15});
}

TEST_CASE("days are kept apart as bands") {
  const std::string table =
      "station,date,x,y,rain\nA,2024-01-02,-1,0,10\nA,2024-01-01,-1,0,2\nB,2024-01-02,1,0,20\n"
      "B,2024-01-03,1,0,7\n";
  const GridJob job(table);
  const Outcome outcome = job.run(message("--band-by date", one_cell));
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.err, !mentions("warning"));
  const RasterFile file(job.output());
  CHECK(std::string(file.band(1).GetDescription()) == "2024-01-01");
  CHECK(std::vector{file.cells(1)[0], file.cells(2)[0], file.cells(3)[0]} ==
        std::vector<double>{2, 15, 7});
}

TEST_CASE("options that leave no point leave no file") {
  check_refusal("1,2,-9999\n", "--missing=-9999", 1, "no usable points");
  check_refusal("1,2,3\n", "--where z>3", 1, "no usable points");
  check_refusal("x,y,z\n1,2,a\n", "--skip-bad-rows", 1, "Most rows can't be read");
  check_refusal("x,y,z\n1,2,3\n", "--band-by dtae", 1, "no column \"dtae\"");
  check_refusal("1,2,3\n", "--missing=1,,2", 2, "--missing takes");
  check_refusal("1,2,3\n", "--below-limit third", 2, "--below-limit takes half, zero, limit or");
  check_refusal("1,2,3\n", "--encoding klingon", 2, "--encoding takes a name");
  check_refusal("1,2,3\n", "--skip-lines 1", 1, "leaves nothing of its 1 line");
  check_refusal("1,2,3\n", "--value-range 2,1", 2, "--value-range takes");
  check_refusal("1,2,3\n", "--value-scale 0", 2, "--value-scale takes");
  check_refusal("1,2,3\n", "--classes 256", 2, "--classes takes");
}

TEST_CASE("the option that a refusal names then gives the right value") {
  struct Case {
    std::string table;
    std::string offending_text;
    std::string advice;
    /// At (120, 230).
    double expected = 7.68367;
  };
  const auto with_rows = [](const std::string& header, const std::string& start,
                            const std::string& end = "") {
    std::string table = header + '\n';
    int number = 0;
    for (const char* row : {"100 200 5", "110 260 6", "130 220 9", "150 250 4"}) {
      table += message(start, number += 3, ' ', row, end, '\n');
    }
    return table;
  };
  const std::string rest = "110,260,6\n130,220,9\n150,250,4\n";
  std::string wide = "\xFF\xFE";
  for (const char c : "x,y,z\r\n100,200,5\r\n" + rest) wide += {c, '\0'};
  const std::vector<Case> cases{
      {with_rows("x y z", ""), "\"3 100 200 5\"",
       "--skip-lines 1 and give the columns by number, such as --x 2 --y 3 --value 4"},
      {with_rows("x y z soil", "", " clay"), "\"3 100 200 5 clay\"",
       "--skip-lines 1 and give the columns by number, such as --x 2 --y 3 --value 4"},
      {with_rows("Pits\nname x y z soil", "Pit ", " clay"), ":2: the header has 5 names",
       "--skip-lines 2 and give the columns by number, such as --x 3 --y 4 --value 5"},
      {"x,y,z\n100,200,5\n" + rest + "121,231,--\n", "\"--\"", "--missing=--"},
      {"x,y,z\n100,200,5\n" + rest + "121,231,ND\n", "\"ND\"", "--missing=ND"},
      {"x,y,As\n100,200,5\n110,260,<1\n130,220,< 1\n150,250,4\n", "\"<1\"", "--below-limit half",
       1.31633},
      {"x,y,H\xF6he\n100,200,5\n" + rest, "\"H?he\"", "--encoding CP1252"},
      {wide, "x?,?y?,?z", "--encoding UTF-16"},
      {"x,y,z\n100,200,5\n110,260,6\nEast,North,Level\n130,220,9\n150,250,4\n",
       "\"East,North,Level\"", "--other-tables join"},
      {"id,x,y,z\nA1,100,200,5\nA2,110,260,6\n#3,130,220,9\nA4,150,250,4\n", "\"#3,130,220,9\"",
       "--comment none"},
      {"Northing Easting Level (m) AOD\n200,100,5\n260,110,6\n220,130,9\n250,150,4\n",
       "\"Northing Easting", "--columns yxz"},
      {"well,x,y\n1,100,200\n2,110,260\n3,130,220\n4,150,250\n", "looks like an id", "--value well",
       2.76531},
      {"x,y,z,zinc\n100,200,1,4\n100,200,2,6\n110,260,1,5\n110,260,2,7\n", "several \"z\"",
       "--value z --duplicates mean", 1.5},
      {"at,z\n\"(80, 100)\",5\n\"(20, 110)\",6\n", "\"(80, 100)\"", "--x at.2 --y at.1",
       (5 / 22900.0 + 6 / 44200.0) / (1 / 22900.0 + 1 / 44200.0)}};
  for (const Case& given : cases) {
    CAPTURE(given.table);
    const std::string cell = " --device host --extent 119,229,121,231 --cell 2";
    const Outcome refused = GridJob(given.table).run(cell);
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, mentions(given.offending_text) && mentions(given.advice));
    const Words said = words(given.advice);
    std::string options;
    for (std::size_t i = 0; i < said.size(); ++i) {
      if (said[i].starts_with("--") || (i > 0 && said[i - 1].starts_with("--")))
        options += ' ' + said[i];
    }
    check_cell(given.table, options.substr(1) + cell, given.expected, 5);
  }
}

TEST_CASE("tables as services and instruments write them give the right value") {
  const std::string cell = " --device host --extent 119,229,121,231 --cell 2";
  check_cell("name,x,y,z\nAisne,100,200,5\nNord,110,260,6\nOise,150,250,4\nSomme,130,220,9\n", cell,
             7.68367, 5);
  check_cell("x y z\n1 100 200 5\n2 110 260 6\n3 130 220 9\n4 150 250 4\n", cell, 7.68367, 5);
  check_cell(
      "x,y,site,1,2,3,4\n100,200,A,5,0,1,2\n110,260,B,6,0,1,2\n130,220,C,9,0,1,2\n150,250,D,4,0,1,"
      "2\n",
      "--value column:4" + cell, 7.68367, 5);
  check_cell(
      "Id Hoehe x y Stationsname Land\n-- ----- --- --- ------------------------- ----------\n"
      "00000        5     100.0     200.0 Alder                     Westmark\n"
      "00001        6     110.0     260.0 Birch Hill (Airfield)     Westmark\n"
      "00002        9     130.0     220.0 Cedar Gap                 Westmark\n"
      "00003        4     150.0     250.0 Dun                       Westmark\n"
      "00004       50     121.0     231.0 Elm                       Eastmark\n",
      "--value Hoehe --where Land='Westmark'" + cell, 7.68367, 5);
}

TEST_CASE("angles in several columns, or run together, give the right value") {
  const auto at = [](double x, double y) {
    return message(" --device host --size 1,1 --extent=", x - 0.01, ",", y - 0.01, ",", x + 0.01,
                   ",", y + 0.01);
  };
  const std::string japanese =
      "地点,緯度(度),緯度(分),経度(度),経度(分),標高(m)\n甲,35,20.4,139,10.2,5\n"
      "乙,36,5.4,140,40.8,6\n丙,37,45.6,138,25.2,9\n丁,38,30.0,141,50.4,4\n";
  check_refusal(japanese, "--x 4 --y 2 --value 6", 1, "--x 4+5 --y 2+3");
  check_cell(japanese, "--x 4+5 --y 2+3" + at(139.5, 36.5), 6.14253, 5);
  check_cell(
      "А 66.10 с.ш. 177.20 в.д. 5\nБ 67.00 с.ш. 179.40 в.д. 6\nВ 66.40 с.ш. 178.60 з.д. 9\n"
      "Г 65.80 с.ш. 176.90 з.д. 4\n",
      "--x 4+5 --y 2+3 --value 6" + at(-179, 66.4), 8.75497, 5);
  check_cell(
      "latitud,longitud,altitud\n402000N,031030W,5\n405530N,025000W,6\n410500N,034015W,9\n394545N,"
      "002500E,4\n",
      at(-2.5, 40.5), 5.86905, 5);
  const std::string gps =
      "Grid\tLat/Lon hddd mm.mmm\nDatum\tWGS "
      "84\n\nHeader\tName\tType\tPosition\tAltitude\tDepth\tSymbol\n\n"
      "Waypoint\t000\tUser Waypoint\tN58 12.000 E24 06.000\t5 m\t\tFlag\n"
      "Waypoint\t001\tUser Waypoint\tN58 15.600 E24 06.600\t6 m\t\tFlag\n"
      "Waypoint\t002\tUser Waypoint\tN58 13.200 E24 07.800\t9 m\t\tFlag\n"
      "Waypoint\t003\tUser Waypoint\tN58 15.000 E24 09.000\t4 m\t\tFlag\n\n"
      "Header\tPosition\tTime\tAltitude\n\nTrackpoint\tN58 12.000 E24 06.000\t01/02/2031 "
      "10:00:00\t50 m\n";
  check_refusal(gps, "", 1, "--other-tables skip");
  check_cell(gps, "--other-tables skip" + at(24.12, 58.23), 7.69796, 5);
}

TEST_CASE("places are read by the rules of tables, under options of their own") {
  const Scratch folder;
  folder.write("points.csv", "lon,lat,z\n-3.5,40.25,5\n3.5,40.25,9\n");
  const auto predict = [&](const std::string& places, const std::string& options) {
    folder.write("places.csv", places);
    return Process(joined({idwgrid_program()}, words_in(folder,
                                                        "predict ./points.csv --at ./places.csv -o "
                                                        "./out.csv --overwrite --device host" +
                                                            options)))
        .wait();
  };
  const std::string latin =
      "3 4 5\nname,lat,lon\nA\xF1o,40\xB0"
      "15'N,3\xB0"
      "30'W\n";
  CHECK_THAT(predict(latin, " --at-skip-lines 1").err, mentions("--at-encoding CP1252"));
  REQUIRE(predict(latin, " --at-skip-lines 1 --at-encoding CP1252").status == 0);
  CHECK_THAT(contents(folder / "out.csv"), mentions("A\u00F1o,40\u00B015'N,3\u00B030'W,5\n"));
  folder.write("named.csv", "name,lon,lat\nA\xF1o,1,2\n");
  const Words to_json = words_in(folder, "predict ./points.csv --at ./named.csv -o ./out.geojson");
  CHECK_THAT(Process(joined({idwgrid_program()}, to_json)).wait().err,
             mentions("--at-encoding CP1252"));
  for (const char* places :
       {"WKT\nPOINT (-3.5 40.25)\n", "Lon (W),Lat\n3.5,40.25\n", "3.5W 40.25N\n"}) {
    CAPTURE(places);
    REQUIRE(predict(places, "").status == 0);
    CHECK_THAT(contents(folder / "out.csv"), mentions(",5\n"));
  }
  CHECK_THAT(predict("id,lon,lat\nA,1,2\n#2,3,4\n", "").err,
             mentions(":3: \"#2,3,4\" may be a comment") && mentions("--at-comment none"));
  REQUIRE(predict("id,lon,lat\nA,1,2\n#2,3.5,40.25\n", " --at-comment none").status == 0);
  CHECK_THAT(contents(folder / "out.csv"), mentions("\"#2\",3.5,40.25,9\n"));
}

TEST_CASE("a table comes through a pipe") {
  const Scratch folder;
  const Words pipe{"sh", "-c", R"(printf '1,2,7\n' | "$0" grid - -o "$1")"};
  REQUIRE(Process(joined(pipe, {idwgrid_program(), folder / "out.tif"})).wait().status == 0);
  CHECK(RasterFile(folder / "out.tif").cells() == std::vector<double>{7});
}

TEST_CASE("real tables grid with the options that a user would guess", "[.data]") {
  struct Table {
    std::string file;
    std::string options;
    int points;
    /// The first row's location.
    double x;
    double y;
  };
  const Table table = GENERATE(values<Table>({
      {"baja_ship_bathymetry.xyz", "--crs EPSG:4326", 82'970, 245.00891, 27.49555},
      {"davis_table_5_11.txt", "", 52, 0.3, 6.1},
      {"hu_penz_bom.csv", "--columns penz --extent=655000,257000,669000,273000", 161, 667568.278,
       271801.865},
      {"hu_semicolon.csv", "--columns penz", 59, 119.197, 118.827},
      {"meuse.csv", "--value zinc", 155, 181072, 333611},
      {"park_pnezd.asc", "--columns pnezd", 1311, 1455644.371, 538542.57},
      {"sic97_test.csv", "", 367, 23427, 101974},
      {"sic97_train.csv", "", 100, -140463, -30977},
      {"texas_weather.csv", "--value air_*", 186, -97.7756, 33.6017},
  }));
  CAPTURE(table.file);
  const GridJob job(contents(data_file("tables/" + table.file)));
  const Outcome outcome = job.run("--json --device host --size 8,8 " + table.options);
  CHECK(summary(outcome).GetInteger("points") == table.points);
  const auto at = RasterFile(job.output()).transform();
  const auto is_within = [](double cells) { return cells > -1e-6 && cells < 8 + 1e-6; };
  CHECK(is_within((table.x - at[0]) / at[1]));
  CHECK(is_within((table.y - at[3]) / at[5]));
}

}  // namespace idwgrid::test
