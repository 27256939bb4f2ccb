// The thresholds of the checks on points: what is left out, what stops, and what stays quiet.
#include "pipeline/checks/checks.hpp"

#include <cmath>
#include <random>

#include "catch.hpp"
#include "model/point_summary.hpp"
#include "pipeline/checks/column_names.hpp"

namespace idwgrid::test {
namespace {

using Column = std::vector<double>;

/// "quiet", "stops", or "mends" where there is any note.
std::string verdict_on(PointSet points, const PointFacts& facts) {
  try {
    const Findings found = check_points(facts, [&](const Mends& mends) {
      mends.apply(points);
      return Digest::of(points);
    });
    return found.notes.empty() ? "quiet" : "mends";
  } catch (const InputError&) {
    return "stops";
  }
}

PointSet in_a_row(const Column& values) {
  PointSet points{.bands = {{"v", values}}};
  for (std::size_t i = 0; i < values.size(); ++i) {
    points.x.push_back(100 + 10 * static_cast<double>(i));
    points.y.push_back(200);
  }
  return points;
}

/// Adds points over a square, with coordinates to this many decimals.
PointSet with_square(PointSet points, int count, Position corner, double side, int decimals = 3) {
  std::mt19937 random(static_cast<unsigned>(count));
  const auto next = [&](double from) {
    const double unit = std::pow(10, decimals);
    return std::round((from + side * static_cast<double>(random() % 100'003) / 100'003) * unit) /
           unit;
  };
  points.bands.resize(1);
  for (int i = 0; i < count; ++i) {
    points.x.push_back(next(corner.x));
    points.y.push_back(next(corner.y));
    points.bands[0].values.push_back(20 + i % 13);
  }
  return points;
}

PointSet one_at(Position at) {
  return {.x = {at.x}, .y = {at.y}, .bands = {{"v", {25}}}};
}

}  // namespace

TEST_CASE("a number is a code only by how far it stands from the others") {
  const auto [values, expected] = GENERATE(table<Column, std::string>({
      {{5, 6, 9, 4, -9999}, "mends"},
      {{5, 6, 9, 4, -9999, -999, 9999, 1.70141e38}, "mends"},
      {{20, 3000, 8000, -999.9F}, "mends"},
      {{-25, -3, 12, 28, -99.9}, "mends"},
      {{1, 5, -999.25}, "mends"},
      {{310, 325, 340, -3047.6952}, "mends"},
      {{120, 800, 2900, 32767}, "mends"},
      {{-9999, -9999}, "mends"},
      {{5, 6, 9, 4, -99}, "stops"},
      {{0, 0.4, 1.2, 2, 3, 40, -9, -9}, "stops"},
      {{12, 30, 45, 80, 999}, "stops"},
      {{4, 5, 6, 7, 99}, "stops"},
      {{-3, 2, 8, 15, -10272.15}, "stops"},
      {{-950, -970, -999, -985, -962}, "quiet"},
      {{-20, -999, -990}, "quiet"},
      {{12, 500, 990, 999}, "quiet"},
      {{300, 450, 700, 888}, "quiet"},
      {{888, 905, 950, 999}, "quiet"},
      {{999.9, 1010.2, 1012, 1013.5}, "quiet"},
      {{1, 100}, "quiet"},
      {{-100, 2, 3, 4, 10000}, "quiet"},
      {{60, 85, 92, 99}, "quiet"},
      {{-9, -6, 3, 8.88}, "quiet"},
      {{-1, -1, 0, 1, 2, 5}, "quiet"},
      {{-99, -88, -75, -60}, "quiet"},
      {{0.01, 0.2, 0.5, 1, 5000}, "quiet"},
      {{0, 305, 306, 309, 304}, "quiet"},
  }));
  CAPTURE(values);
  CHECK(verdict_on(in_a_row(values), {}) == expected);
  CHECK(verdict_on(in_a_row(values), {.finds_missing = false}) == "quiet");
}

TEST_CASE("a code in one band settles the others, and a long series may reach 99 by chance") {
  PointSet points = in_a_row({5, 6, 9, 4, -999});
  points.bands.push_back({"depth", {-100, -350, -600, -400, -999}});
  CHECK(verdict_on(points, {}) == "mends");
  points.bands.erase(points.bands.begin());
  CHECK(verdict_on(points, {}) == "stops");

  PointSet series = in_a_row({0, 1, 3, 2, 99});
  series.bands.resize(30, {"wet", {10, 40, 120, 75, 60}});
  CHECK(verdict_on(series, {}) == "quiet");
}

TEST_CASE("a weight that may be a code stops, until it is declared") {
  PointSet points = in_a_row({5, 6, 9, 4});
  points.weights = {1, 2, 3, 9999};
  CHECK(verdict_on(points, {}) == "stops");
  CHECK(verdict_on(points, {.missing = {9999}}) == "quiet");
  CHECK(Mends{.missing = {9999, 1}}.apply(points) == 1);
  CHECK(std::isnan(points.x[3]));
}

TEST_CASE("a z of 0 is data where it adjoins the other heights") {
  const auto [values, expected] = GENERATE(table<Column, std::string>({
      {{305, 306, 309, 304, 0}, "mends"},
      {{100, 104, 106, 109, 111, 400, 0}, "stops"},
      {{0, 0, 0}, "stops"},
      {{0, 10, 20, 30}, "quiet"},
      {{0, 0, -1.5, -1.6, -1.7, -8}, "quiet"},
      {{-40, 0, 300, 301}, "quiet"},
  }));
  CAPTURE(values);
  CHECK(verdict_on(in_a_row(values), {.geometry_z = 0}) == expected);
}

TEST_CASE("a flat breakline stops, and one on the shore doesn't") {
  CHECK_THROWS_AS(check_zero_heights({7, 7, 0, 0}, {5, 6, 9, 4}, "a.dxf"), InputError);
  CHECK_NOTHROW(check_zero_heights({0, 0}, {0.5, 3, 9}, "a.dxf"));
}

TEST_CASE("a position is no fix only where it is far from the survey") {
  const PointFacts degrees{.x = "lon", .y = "lat"};
  CHECK(verdict_on(with_square(one_at({0, 0}), 30, {1000, 1000}, 50), {}) == "mends");
  CHECK(verdict_on(with_square(one_at({-9999, -9999}), 30, {1000, 1000}, 50), {}) == "mends");
  CHECK(verdict_on(with_square(one_at({0, 0}), 30, {4e5, 5e6}, 5e5), {}) == "mends");
  CHECK(verdict_on(with_square(one_at({0, 0}), 30, {-10, 35}, 35), degrees) == "mends");
  CHECK(verdict_on(with_square(one_at({181, 91}), 30, {4, 52}, 1), degrees) == "mends");
  CHECK(verdict_on(with_square(one_at({-999, 52}), 30, {-60, -60}, 120), degrees) == "mends");
  CHECK(verdict_on(with_square(one_at({0, 0}), 30, {20, 35}, 80), {}) == "quiet");
  CHECK(verdict_on(with_square(one_at({999, 999}), 30, {1000, 1000}, 50), {}) == "quiet");
  CHECK(verdict_on(with_square(one_at({0, 0}), 30, {-20, -20}, 40, 0), degrees) == "quiet");
}

TEST_CASE("numbers without a name are degrees only by their decimals and their distance from 0") {
  const PointFacts unnamed{.x = "x", .y = "y"};
  CHECK(verdict_on(with_square({}, 30, {9, 60}, 0.01, 7), unnamed) == "stops");
  CHECK(verdict_on(with_square({}, 30, {-109, 33}, 8, 4), unnamed) == "stops");
  CHECK(verdict_on(with_square({}, 30, {-109, 33}, 8, 2), unnamed) == "stops");
  CHECK(verdict_on(with_square({}, 30, {36, 139}, 1, 2), unnamed) == "stops");
  CHECK(verdict_on(with_square({}, 30, {245, 20}, 10, 5), unnamed) == "stops");
  CHECK(verdict_on(with_square({}, 30, {-125, 25}, 55, 5), unnamed) == "stops");
  CHECK(verdict_on(with_square({}, 30, {245, 20}, 10, 3), unnamed) == "quiet");
  CHECK(verdict_on(with_square({}, 30, {9, 60}, 0.01, 7), {}) == "quiet");
  CHECK(verdict_on(with_square({}, 30, {50, 60}, 20), unnamed) == "quiet");
  CHECK(verdict_on(with_square({}, 30, {0, 0}, 80, 9), unnamed) == "quiet");
  CHECK(verdict_on(with_square({}, 30, {1000, 1000}, 1, 6), unnamed) == "quiet");
}

TEST_CASE("far points stop only where they would shrink the site to a speck") {
  const PointFacts facts{.purpose = {.sets_extent = true}};
  const PointSet site = with_square({}, 5000, {5000, 5000}, 80);
  CHECK(verdict_on(with_square(site, 1, {19'000, 9000}, 1), facts) == "stops");
  CHECK(verdict_on(with_square(site, 3, {7500, 7500}, 100), facts) == "stops");
  CHECK(verdict_on(with_square(site, 1, {7500, 7500}, 1), facts) == "stops");
  CHECK(verdict_on(with_square(site, 1, {6000, 5000}, 1), facts) == "stops");
  CHECK(verdict_on(with_square(site, 1, {5500, 5000}, 1), facts) == "quiet");
  CHECK(verdict_on(with_square(site, 1, {9000, 9000}, 1), {}) == "quiet");
  CHECK(verdict_on(with_square(site, 200, {4600, 4600}, 900), facts) == "quiet");
  CHECK(verdict_on(with_square(site, 4000, {9000, 9000}, 80), facts) == "quiet");
}

TEST_CASE("a sounder's repeated positions are no series") {
  PointSet points;
  for (int i = 0; i < 2000; ++i) {
    const int fix = i / 10;
    append_point(points, one_at({100.0 + fix, 50}), 0);
    points.bands[0].values.back() = 5 + fix * 0.1 + i % 3 * 0.05;
  }
  CHECK(verdict_on(points, {}) == "quiet");
  for (std::size_t i = 0; i < points.size(); i += 10) points.bands[0].values[i] += 15;
  CHECK(verdict_on(points, {}) == "stops");
}

TEST_CASE("a digest is the same however the points are split, and survives packing") {
  const PointSet points = with_square(one_at({0, 0}), 5000, {0, 0}, 40, 0);
  std::vector<PointSet> parts(7);
  for (std::size_t i = points.size(); i-- > 0;) append_point(parts[i * i % 7], points, i);
  Digest merged;
  for (const PointSet& part : parts) merged.merge(Digest::unpacked(Digest::of(part).packed()));
  CHECK((merged.packed() == Digest::of(points).packed()));
}

TEST_CASE("names of longitude and latitude are known in many forms") {
  for (const char* name :
       {"lon", "GPS_LON", "GPSLONG", "CurrentLongitude", "dec_long_va", "lon_w", "Longitud",
        "Längengrad", "LON_W84", "degrees_east", "经度", "Долгота"}) {
    CAPTURE(name);
    CHECK(degree_axis(name) == DegreeAxis::longitude);
  }
  for (const char* name : {"LatD", "Lat (d:m:s)", "lat°", "decimalLatitude", "緯度", "ШИРОТА"}) {
    CAPTURE(name);
    CHECK(degree_axis(name) == DegreeAxis::latitude);
  }
  for (const char* name :
       {"x", "along", "plate", "lateral", "longitudinal", "lat_m", "lat_lon", "rlon"}) {
    CAPTURE(name);
    CHECK(degree_axis(name) == DegreeAxis::none);
  }
}

TEST_CASE("only names of heights are taken for them") {
  for (const char* name : {"elev (m)", "H_ft", "Höhe"})
    CHECK(quantity_named(name) == Quantity::height);
  for (const char* name : {"H2S", "z_score", "field_capacity", "tree_height", "2020"})
    CHECK(quantity_named(name) == Quantity::other);
  CHECK(may_be_alike("Elev", "height_m"));
  CHECK_FALSE(may_be_alike("depth_m", "depth_ft"));
  CHECK_FALSE(may_be_alike("NO2", "NO3"));
}

TEST_CASE("a UTM zone follows the longitude and the hemisphere") {
  CHECK(utm_code({9, 60}) == 32632);
  CHECK(utm_code({250, -1}) == 32712);
  CHECK(utm_code({-180, 0}) == 32601);
}

}  // namespace idwgrid::test
