#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "catch.hpp"
#include "idwgrid/errors.hpp"
#include "idwgrid/points.hpp"
#include "support/scenes.hpp"

namespace idwgrid::test {
namespace {

constexpr std::array merging_rules = {Duplicates::mean, Duplicates::median, Duplicates::min,
                                      Duplicates::max};

double merged_at_one_location(const std::vector<double>& values, Duplicates rule) {
  const std::vector<double> same(values.size(), 5);
  const PointSet merged = merge_duplicates({.x = same, .y = same, .bands = {{"z", values}}}, rule);
  REQUIRE(merged.size() == 1);
  return merged.bands[0].values.at(0);
}

/// By a map and a sort. Its means are exact only for small whole numbers.
PointSet merged_through_map(const PointSet& points, Duplicates rule) {
  PointSet merged;
  std::map<std::pair<double, double>, std::vector<double>> locations;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::vector<double>& values = locations[{points.x[i], points.y[i]}];
    if (values.empty()) {
      merged.x.push_back(points.x[i]);
      merged.y.push_back(points.y[i]);
    }
    values.push_back(points.bands[0].values[i]);
  }
  std::vector<double>& results = merged.bands.emplace_back().values;
  for (std::size_t i = 0; i < merged.size(); ++i) {
    std::vector<double>& values = locations[{merged.x[i], merged.y[i]}];
    std::ranges::sort(values);
    const std::size_t count = values.size();
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    if (rule == Duplicates::mean) results.push_back(sum / static_cast<double>(count));
    if (rule == Duplicates::median)
      results.push_back((values[(count - 1) / 2] + values[count / 2]) / 2);
    if (rule == Duplicates::min) results.push_back(values.front());
    if (rule == Duplicates::max) results.push_back(values.back());
  }
  return merged;
}

TEST_CASE("each rule merges a location into its first point") {
  PointSet points = points_of({{3, 1, 9}, {1, 3, 7}, {3, 1, 1}, {3, 2, 5}, {3, 1, 2}, {3, 1, 4}});
  points.crs = "a CRS";
  const auto [rule, expected] = GENERATE(table<Duplicates, double>({{Duplicates::mean, 4},
                                                                    {Duplicates::median, 3},
                                                                    {Duplicates::min, 1},
                                                                    {Duplicates::max, 9}}));
  const PointSet merged = merge_duplicates(points, rule);
  CHECK(merged.x == std::vector<double>{3, 1, 3});
  CHECK(merged.y == std::vector<double>{1, 3, 2});
  CHECK(merged.bands[0].values == std::vector<double>{expected, 7, 5});
  CHECK(merged.bands[0].name == "z");
  CHECK(merged.crs == "a CRS");
}

TEST_CASE("keeping duplicates changes nothing") {
  const PointSet kept = merge_duplicates(points_of({{3, 1, 9}, {3, 1, 1}}), Duplicates::keep);
  CHECK(kept.x == std::vector<double>{3, 3});
  CHECK(kept.bands[0].values == std::vector<double>{9, 1});
}

TEST_CASE("only equal coordinates merge, and 0 equals -0") {
  PointSet points =
      points_of({{0, -0.0, 1}, {-0.0, 0, 3}, {1, 1, 4}, {std::nextafter(1, 2), 1, 5}});
  CHECK(merge_duplicates(points, Duplicates::mean).bands[0].values == std::vector<double>{2, 4, 5});
  // Closer together than the index can divide.
  for (int i = 0; i < 200; ++i) add(points, {(1 + i % 100) * 1e-305, 0, 0});
  CHECK(merge_duplicates(points, Duplicates::mean).size() == 103);
}

TEST_CASE("each band merges the values that it has") {
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  const PointSet points{
      .x = {1, 1, 1},
      .y = {2, 2, 2},
      .bands = {{"a", {gap, 6, gap}}, {"b", {gap, gap, gap}}, {"c", {2, gap, 4}}}};
  for (const Duplicates rule : merging_rules) {
    const PointSet merged = merge_duplicates(points, rule);
    CHECK(merged.bands[0].values == std::vector<double>{6});
    CHECK(std::isnan(merged.bands[1].values.at(0)));
  }
  CHECK(merge_duplicates(points, Duplicates::mean).bands[2].values == std::vector<double>{3});
}

TEST_CASE("merged values don't depend on the order of the rows") {
  for (std::vector<double> values :
       {std::vector{-1e9, 0.1, 0.2, 0.7, 1e9}, std::vector{-0.0, 0.0}}) {
    for (const Duplicates rule : merging_rules) {
      const double first = merged_at_one_location(values, rule);
      for (std::size_t turn = 1; turn < values.size(); ++turn) {
        std::rotate(values.begin(), values.begin() + 1, values.end());
        const double again = merged_at_one_location(values, rule);
        CHECK(again == first);
        CHECK(std::signbit(again) == std::signbit(first));
      }
    }
  }
}

TEST_CASE("merged values survive the ends of double's range, and cancellation") {
  constexpr double most = std::numeric_limits<double>::max();
  constexpr double least = std::numeric_limits<double>::denorm_min();
  for (const Duplicates rule : {Duplicates::mean, Duplicates::median}) {
    CHECK(merged_at_one_location({most, most, most}, rule) == most);
    CHECK(merged_at_one_location({most, -most}, rule) == 0);
    CHECK(merged_at_one_location({-0x1p1023, -0x1.8p1023}, rule) == -0x1.4p1023);
    CHECK(merged_at_one_location({least, 3 * least}, rule) == 2 * least);
    CHECK(merged_at_one_location({0.1, 0.1, 0.1}, rule) == 0.1);
  }
  CHECK(merged_at_one_location({1e20, 3, -1e20}, Duplicates::mean) == 1);
}

TEST_CASE("many points merge as a map merges them, on any number of threads") {
  Random random(1);
  PointSet points = points_of({{1e6, 1e6, 0}});
  for (int i = 0; i < 150'000; ++i) {
    const std::size_t side = i % 2 == 0 ? 1 : 200;
    add(points, {0.1 * static_cast<double>(random.below(side)),
                 0.1 * static_cast<double>(random.below(side)),
                 static_cast<double>(random.below(2001)) - 1000});
  }
  for (const Duplicates rule : merging_rules) {
    const PointSet expected = merged_through_map(points, rule);
    for (const unsigned threads : {1U, 0U}) {
      CAPTURE(rule, threads);
      const PointSet merged = merge_duplicates(points, rule, threads);
      CHECK(std::ranges::equal(merged.x, expected.x));
      CHECK(std::ranges::equal(merged.y, expected.y));
      CHECK(std::ranges::equal(merged.bands[0].values, expected.bands[0].values));
    }
  }
}

TEST_CASE("merging refuses unusable points") {
  const Duplicates rule = GENERATE(Duplicates::keep, Duplicates::mean);
  CHECK_THROWS_AS(merge_duplicates({}, rule), InputError);
  CHECK_THROWS_WITH(merge_duplicates(points_of({{std::nan(""), 0, 1}}), rule), mentions("point 1"));
  CHECK_THROWS_WITH(merge_duplicates(points_of({{0, 0, HUGE_VAL}}), rule), mentions("infinite"));
  CHECK_THROWS_WITH(merge_duplicates({.x = {0, 0}, .y = {0, 0}, .bands = {{"z", {1}}}}, rule),
                    mentions("1 values for 2 points"));
}

}  // namespace
}  // namespace idwgrid::test
