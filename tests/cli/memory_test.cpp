// Points that don't fit --memory. Its least setting holds about 175,000.
#include <chrono>
#include <csignal>
#include <thread>

#include "base/message.hpp"
#include "cli/cloud_job.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {

TEST_CASE("clouds that don't fit give the raster of those that do") {
  const CloudJob job;
  job.write_tiles(3, 65'000);
  const std::string options =
      "./tiles --classes all --cell 5 --mask hull --value-scale 2 --duplicates max --fit plane";
  const auto tiled = job.grid(options + " --memory 16M --preview ./out.png");
  const auto whole = job.grid(options);
  CHECK_THAT(tiled.said, mentions("so the area was done in"));
  CHECK_THAT(whole.said, !mentions("--memory"));
  for (const char* key : {"points", "merged", "width", "height"})
    CHECK(tiled.json.GetInteger(key) == whole.json.GetInteger(key));
  check_same_cells(tiled.cells, whole.cells, 74);
  CHECK(job.names() == Words{"in.csv", "out.png", "out.tif", "tiles"});
}

TEST_CASE("a table that doesn't fit is cleaned, reprojected and rid of its totals all the same") {
  const CloudJob job;
  std::string table = "id,x,y,z\n";
  std::array<double, 2> sums{};
  std::mt19937 random(1);
  // Long rows make the table span several of the reader's blocks.
  const std::string id(40, 'p');
  for (int i = 0; i < 260'000; ++i) {
    const std::array place = {500'000 + random() % 3000, 5'400'000 + random() % 3000};
    sums = {sums[0] + static_cast<double>(place[0]), sums[1] + static_cast<double>(place[1])};
    table += id + ',' + std::to_string(place[0]) + ',' + std::to_string(place[1]) +
             (i % 100 == 0 ? ",-9999\n" : ',' + std::to_string(random() % 50) + '\n');
  }
  job.write("big.csv",
            table + "Sum," + std::to_string(sums[0]) + ',' + std::to_string(sums[1]) + ",7\n");
  const std::string options =
      "./big.csv --value z --missing -9999 --crs EPSG:32631 --to-crs EPSG:32632 --cell 100";
  const auto tiled = job.grid(options + " --memory 16M");
  CHECK_THAT(tiled.said, mentions("so the area was done in") && mentions("--missing: 2600") &&
                             mentions("sums up the others"));
  CHECK(tiled.json.GetInteger("points") == 257'400);
  check_same_cells(tiled.cells, job.grid(options).cells, 49);
}

TEST_CASE("points on disk that lie across 180 degrees get the extent that they do in memory") {
  const CloudJob job;
  std::string table = "lon,lat,z\n179.5,10.5,1\n";
  std::mt19937 random(1);
  const auto share = [&] { return static_cast<double>(random() % 100'000) / 1e5; };
  for (int i = 0; i < 180'000; ++i) {
    // No sample is likely to hold these two outermost points.
    const double east = i == 7 ? 178.6 : (i == 9 ? 181.4 : 179.5 + share());
    table += std::to_string(east > 180 ? east - 360 : east) + ',' + std::to_string(10 + share()) +
             ',' + std::to_string(i % 50) + '\n';
  }
  job.write("big.csv", table);
  const auto tiled = job.grid("./big.csv --cell 0.25 --neighbors 4 --memory 16M");
  CHECK_THAT(tiled.said,
             mentions("so the area was done in") && mentions("extent 178.5,10,181.5,11"));
}

TEST_CASE("contours whose points don't fit give the raster of those that do") {
  const CloudJob job;
  // Each of 60 wavy lines is drawn in two parts, and becomes about 3,200 points.
  std::vector<GeoFeature> lines;
  for (int part = 0; part < 120; ++part) {
    std::string vertices;
    for (int x = part % 2 * 1600; x <= (part % 2 + 1) * 1600; x += 100) {
      vertices += message(vertices.empty() ? "" : ",", 500'000 + x, ' ',
                          5'400'000 + part / 2 * 40 + x * (x + part / 2) % 17);
    }
    lines.push_back({"LINESTRING (" + vertices + ")", message("\"z\": ", part / 2 % 9)});
  }
  job.write("contours.geojson", geojson(lines));
  const std::string options =
      "./contours.geojson --value z --line-spacing 1 --cell 97 --mask hull " +
      std::string(GENERATE("", "--fit tin", "--fit plane"));
  const auto tiled = job.grid(options + " --memory 16M");
  const auto whole = job.grid(options);
  CHECK_THAT(tiled.said, mentions("so the area was done in") && !mentions("held at once"));
  CHECK(tiled.json.GetInteger("points") == 120 * 17);
  check_same_cells(tiled.cells, whole.cells, 8);
}

TEST_CASE("a job that can't be done in tiles holds all its points, and says why") {
  const CloudJob job;
  job.write_tiles(1, 180'000);
  CHECK_THAT(
      job.grid("./tiles --classes all --cell 10 --memory 16M --neighbors 8 --sectors 4").said,
      mentions("take about 17 MiB") && mentions("with --sectors and no --radius"));
}

TEST_CASE("several bands, a covariate's column and the stages go through tiles too") {
  const CloudJob job;
  job.write_tiles(1, 180'000);
  const std::string dem =
      job.write("dem.asc", "ncols 2\nnrows 1\nxllcorner -1e7\nyllcorner 0\ncellsize 1e7\n0 0\n");
  const std::string options =
      "./tiles --classes all --cell 20 --value z --value x --neighbors 4 --clamp 0,inf --verify 3 "
      "--gradient 0.1 --covariate intensity=" +
      dem;
  const auto tiled = job.grid(options + " --memory 16M");
  CHECK_THAT(tiled.said, mentions("so the area was done in") && mentions("verified 3 cells"));
  check_same_cells(tiled.cells, job.grid(options).cells, 37);
}

TEST_CASE("a series whose stations move is done in tiles, and gives the same bands") {
  const CloudJob job;
  std::array<std::string, 2> tables = {"x,y,day,z\n", "x,y,day,z\n"};
  std::mt19937 random(1);
  // 8,000 locations in 130 bands take 17 MB. The second file has the days in another order.
  for (int i = 0; i < 8000; ++i) {
    const int day = i % 2 == 0 ? i / 2 % 130 : 129 - i / 2 % 130;
    tables.at(i % 2) +=
        message(random() % 1000, ',', random() % 1000, ",d", day, ',', day + random() % 10, '\n');
  }
  job.write("a.csv", tables[0]);
  job.write("b.csv", tables[1]);
  // The rows are taken a band at a time, but a transform has them side by side.
  const std::string options =
      "./a.csv ./b.csv --band-by day --cell 500 --neighbors 4 " +
      GENERATE(as<std::string>(), "--value z", "--value y --value z", "--value z --transform rain");
  const auto tiled = job.grid(options + " --memory 16M");
  const auto whole = job.grid(options);
  CHECK_THAT(tiled.said, mentions("so the area was done in") && mentions("d129"));
  CHECK(tiled.json.GetInteger("points") == whole.json.GetInteger("points"));
  check_same_cells(tiled.cells, whole.cells, 9);
}

TEST_CASE("a full disk or a kill while points are on disk leaves nothing behind", "[linux]") {
  const CloudJob job;
  job.write_tiles(1, 180'000);
  const Words command =
      job.command("grid ./tiles --classes all --cell 0.01 --memory 16M -o ./out.tif");
  const Outcome full = Process(command, {.file_size_limit = 1U << 20U}).wait();
  CHECK(full.status == 1);
  CHECK_THAT(full.err, mentions("can't be kept beside it"));
  CHECK(job.names() == Words{"in.csv", "tiles"});

  Process process(command);
  for (int tries = 0; tries < 60'000 && job.names().size() == 2; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  process.send(SIGTERM);
  CHECK(process.wait().status == 128 + SIGTERM);
  CHECK(job.names() == Words{"in.csv", "tiles"});
}

}  // namespace idwgrid::test
