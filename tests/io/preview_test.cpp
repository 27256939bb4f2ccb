#include <algorithm>
#include <cmath>

#include "catch.hpp"
#include "harness/failure.hpp"
#include "harness/raster_file.hpp"
#include "harness/scratch.hpp"
#include "idwgrid/io.hpp"
#include "io/pictures/ramp.hpp"
#include "io/pictures/thumbnail.hpp"
#include "io/pictures/ticks.hpp"

namespace idwgrid::test {

TEST_CASE("a preview shows high values light and north at the top") {
  const Scratch folder;
  const Interpolator surface({{5, 5}, {0, 10}, {{"z", {0, 1}}}}, {}, {.device = "host"});
  write_raster(folder / "a.tif", surface, Grid(0, 10, {1, 1}, {10, 10}),
               {.preview = folder / "a.png"});
  CHECK(folder.names() == std::vector<std::string>{"a.png", "a.tif"});
  GDALAllRegister();
  const RasterFile picture(folder / "a.png");
  CHECK(picture.cells({450, 120, 1, 1}, 2)[0] > 190);
  CHECK(picture.cells({450, 820, 1, 1}, 2)[0] < 90);
}

TEST_CASE("a preview draws each letter of a name, and outlives a name that isn't UTF-8") {
  const auto picture = [](const std::string& name) {
    const Scratch folder;
    write_raster(folder / "a.tif", Interpolator({{0}, {0}, {{name, {1}}}}, {}, {.device = "host"}),
                 Grid(0, 1, {1, 1}, {9, 1}), {.preview = folder / "a.png"});
    return contents(folder / "a.png");
  };
  // A font without these letters would draw the same box for both.
  CHECK(bool{picture("Höhe") != picture("Hµhe")});
  CHECK(bool{picture("H\xF6he") == picture("H?he")});
}

TEST_CASE("a preview neither draws nor counts a point of weight 0") {
  const auto picture = [](const PointSet& points) {
    const Scratch folder;
    write_raster(folder / "a.tif", Interpolator(points, {}, {.device = "host"}),
                 Grid(0, 1, {1, 1}, {9, 1}), {.preview = folder / "a.png"});
    return contents(folder / "a.png");
  };
  PointSet with_idle{{1, 5}, {0.5, 0.5}, {{"z", {1, 7}}}};
  with_idle.weights = {1, 0};
  CHECK(bool{picture(with_idle) == picture({{1}, {0.5}, {{"z", {1}}}})});
}

TEST_CASE("a preview follows the rules of an output") {
  const Scratch folder;
  const auto write = [&](const WriteOptions& options) {
    write_raster(folder / "a.tif", Interpolator({{0}, {0}, {{"z", {300}}}}, {}, {.device = "host"}),
                 Grid(0, 1, {1, 1}, {1, 1}), options);
  };
  const std::string old = folder.write("a.png", "precious");
  CHECK_THAT(failure<OutputError>([&] { write({.preview = old}); }), mentions("--overwrite"));
  CHECK_THROWS_AS(write({.preview = folder / "a.jpg"}), UsageError);
  CHECK_THROWS_AS(write({.type = "Byte", .overwrite = true, .preview = old}), OutputError);
  CHECK(folder.names() == std::vector<std::string>{"a.png"});
  CHECK(contents(old) == "precious");
  write({.overwrite = true, .preview = old});
  CHECK(contents(old).substr(1, 3) == "PNG");
}

TEST_CASE("a thumbnail averages the cells that have values, across windows") {
  Thumbnail thumbnail(Grid(0, 0, {1, 1}, {3600, 1}));
  thumbnail.add<double>({0, 0, 4, 1}, std::vector<double>{1, NAN, 2, 10});
  thumbnail.add<double>({4, 0, 2, 1}, std::vector<double>{20, 60});
  CHECK(std::abs(thumbnail.at(1.5 / 3600, 0.5) - 1.5) < 1e-9);
  CHECK(std::abs(thumbnail.at(4.5 / 3600, 0.5) - 30) < 1e-9);
  CHECK(std::isnan(thumbnail.at(0.5, 0.5)));
}

TEST_CASE("the ramp's luminance rises all the way") {
  const Ramp ramp;
  std::vector<double> luminances;
  for (int step = 0; step <= 50; ++step) {
    const Colour colour = ramp.at(step / 50.0);
    luminances.push_back(0.2126 * std::pow(colour.red, 2.2) + 0.7152 * std::pow(colour.green, 2.2) +
                         0.0722 * std::pow(colour.blue, 2.2));
  }
  CHECK(std::ranges::adjacent_find(luminances, std::greater_equal{}) == luminances.end());
}

TEST_CASE("ticks are round, and keep the digits that tell them apart") {
  const auto labels = [](double low, double high) {
    std::string text;
    for (const Tick& tick : round_ticks(low, high, 4)) text += tick.label + " ";
    return text;
  };
  CHECK(labels(-0.11, 0.25) == "-0.1 0 0.1 0.2 ");
  CHECK(labels(9000000.2, 9000001.7) == "9000000.5 9000001 9000001.5 ");
}

}  // namespace idwgrid::test
