// A run that can't finish leaves the folder as it was.
#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <thread>

#include "catch.hpp"
#include "cli/places_job.hpp"
#include "harness/vector_file.hpp"

namespace idwgrid::test {
namespace {

/// With `count` points in many.csv, and earlier files under the outputs' names.
struct RepeatedJob : PlacesJob {
  explicit RepeatedJob(int count) {
    write("many.csv", scattered_table(count));
    write("few.json", geojson({{"POINT (0 0 1)"}, {"POINT (5 5 2)"}}));
    for (const char* name : {"out.tif", "out.tif.aux.xml", "out.bil", "out.hdr", "out.png",
                             "out.csv", "out.shp", "out.dbf", "out.geojson"}) {
      write(name, "earlier");
    }
  }

  /// Sends `signal` once the command has begun to write, and returns its status.
  [[nodiscard]] int stop(const std::string& line, int signal) const {
    const Words before = names();
    Process process(command(line));
    for (int tries = 0; tries < 60'000 && names() == before; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    REQUIRE(names() != before);
    process.send(signal);
    return process.wait().status;
  }
};

const std::string slow_grid =
    "grid ./many.csv --overwrite --method reference --size 3000,3000 -o ./out.tif";

}  // namespace

TEST_CASE("a full disk is an error, even where it shows only at close") {
  const std::string options = "--device host --extent 0,0,512,512 --cell 1 --overwrite";
  const GridJob whole("1,2,3\n");
  REQUIRE(whole.run(options).status == 0);
  const std::size_t size = std::filesystem::file_size(whole.output());

  const GridJob job("1,2,3\n");
  const Outcome outcome = job.run(options, {.file_size_limit = GENERATE_COPY(size / 2, size - 1)});
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("out.tif: can't be written"));
  CHECK(job.left_nothing());
}

TEST_CASE("a limit on file size leaves every earlier output as it was") {
  const RepeatedJob job(400);
  const std::string line = GENERATE(
      "grid ./in.csv --cell 1 --extent 0,0,99,99 --overwrite -o ./out.tif --format COG",
      "grid ./in.csv --cell 1 --extent 0,0,99,99 --overwrite -o ./out.bil",
      "grid ./in.csv --cell 1 --extent 0,0,99,99 --cube -o ./out.nc",
      "grid ./in.csv --cell 1 --extent 0,0,99,99 --cube -o ./out.zarr",
      "grid ./many.csv --size 9,9 --co COMPRESS=LZW --overwrite -o ./out.tif --preview ./out.png",
      "grid ./many.csv --size 9,9 --co COMPRESS=LZW --overwrite -o ./out.tif --report ./out.html",
      "validate ./in.csv --overwrite -o ./out.gpkg --report ./out.html",
      "predict ./in.csv --at ./many.csv --overwrite -o ./out.csv",
      "predict ./in.csv --at ./many.csv --overwrite -o ./out.gpkg",
      "predict ./in.csv --at ./many.csv --overwrite -o ./out.shp",
      "predict ./in.csv --at ./many.csv --overwrite -o ./out.geojson",
      "validate ./in.csv --overwrite -o ./out.csv --plot ./out.png",
      "gdal-grid ./few.json ./out.tif");
  CAPTURE(line);
  const auto before = job.snapshot();
  const Outcome outcome = Process(job.command(line), {.file_size_limit = 5000}).wait();
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("can't be written") && mentions("Make room"));
  CHECK((job.snapshot() == before));
}

TEST_CASE("the command exits under a limit on memory that its libraries just fit", "[linux]") {
  for (const char* kibibytes : {"300000", "400000"}) {
    const Outcome outcome =
        Process({"sh", "-c", R"(ulimit -v $1 && ulimit -t 5 && exec "$0" --version)",
                 idwgrid_program(), kibibytes})
            .wait();
    // It has either run or failed to load, and has not spun until the limit on time ended it.
    CHECK(outcome.status != 128 + SIGKILL);
    CHECK(outcome.status != 128 + SIGXCPU);
  }
}

TEST_CASE("a folder that takes no files is an error") {
  const std::string start =
      GENERATE("grid ./in.csv -o ./out.tif --preview ", "validate ./in.csv --plot ");
  // Not even root may write in /proc.
  const std::string file = GENERATE("/proc/out.png", "./absent/out.png");
  PlacesJob().check_refused(start + file, 1, "Choose a folder");
}

TEST_CASE("an interrupt leaves every earlier output as it was", "[linux]") {
  const auto [line, signal, count] = GENERATE(table<std::string, int, int>({
      {slow_grid, SIGINT, 500},
      {slow_grid + " --format COG --preview ./out.png", SIGTERM, 500},
      {"predict ./in.csv --at ./many.csv --overwrite -o ./out.geojson", SIGHUP, 50'000},
  }));
  CAPTURE(line);
  const RepeatedJob job(count);
  const auto before = job.snapshot();
  CHECK(job.stop(line, signal) == 128 + signal);
  CHECK((job.snapshot() == before));
}

TEST_CASE("a kill leaves only hidden folders") {
  const RepeatedJob job(500);
  const auto before = job.snapshot();
  CHECK(job.stop(slow_grid, SIGKILL) == 128 + SIGKILL);
  auto after = job.snapshot();
  // The format is tried out in a second one, for a moment.
  CHECK(std::erase_if(after, [](const auto& file) { return file.first.starts_with(".idwgrid-"); }) >
        0);
  CHECK((after == before));
}

TEST_CASE("an interrupt ends a read that is waiting for more", "[linux]") {
  const PlacesJob job;
  REQUIRE(mkfifo((job / "pipe").c_str(), S_IRWXU) == 0);
  Process process(job.command("grid ./pipe -o ./out.tif"));
  const std::ofstream once_it_reads(job / "pipe");
  process.send(SIGINT);
  CHECK(process.wait().status == 128 + SIGINT);
}

TEST_CASE("a shapefile is replaced together with what described it") {
  const PlacesJob job;
  const std::string line = "predict ./in.csv --at ./in.csv -o ./out.shp --overwrite";
  for (int i = 0; i < 2; ++i) CHECK(job.run(line + " --crs EPSG:32631").status == 0);
  CHECK(std::filesystem::exists(job / "out.prj"));
  CHECK(job.run(line).status == 0);
  CHECK_FALSE(std::filesystem::exists(job / "out.prj"));
}

}  // namespace idwgrid::test
