#include "io/table/doubts.hpp"

#include <algorithm>
#include <cmath>

#include "io/table/names.hpp"

namespace idwgrid::text {

Prose id_warning(const std::string& name, const std::string& file) {
  return prose(
      Location{file}, shown(name),
      " is gridded as the only column of numbers, and looks like an id\nName the value with ",
      "value"_option, ", even if it is that column.");
}

void doubt_value(const Layout& layout, Sample rows, const std::string& file,
                 std::vector<Prose>& warnings) {
  const std::size_t column = layout.used[2];
  const std::string& name = layout.columns[column].name;
  if (name.empty() || is_value_name(name)) return;
  bool counts_up = rows.size() > 2 && column < layout.used[0];
  double last = 0;
  for (const Record& row : rows) {
    if (!is_whole_number(row.at(column)) && !is_missing(row.at(column))) return;
    const double number = readings(row.at(column)).point.value_or(0);
    counts_up &= &row == rows.data() || number == last + 1;
    last = number;
  }
  if (counts_up || suggests_id(name)) warnings.push_back(id_warning(name, file));
}

void doubt_degrees(Input& input, const std::string& file) {
  const std::string& x = input.report.x;
  const std::string& y = input.report.y;
  const bool is_named = suggests_degrees(x, Axis::x) && suggests_degrees(y, Axis::y);
  const bool is_swapped = !is_named && suggests_degrees(x, Axis::y) && suggests_degrees(y, Axis::x);
  const auto within = [](const std::vector<double>& numbers, double size) {
    return std::ranges::all_of(numbers, [=](double number) { return std::abs(number) <= size; });
  };
  if (!(is_named || is_swapped) || !within(input.points.x, is_named ? 360 : 90) ||
      !within(input.points.y, is_named ? 90 : 360))
    return;
  input.warnings.push_back(prose(
      Location{file}, shown(x), " and ", shown(y),
      " seem to hold degrees, and have no CRS\nFor distances on the globe, pass ", "crs"_option,
      " EPSG:4326", is_swapped ? prose(", with the longitude as ", "x"_option, ".") : prose(".")));
}

void doubt_zones(const Layout& layout, Sample rows, const std::string& file,
                 std::vector<Prose>& warnings) {
  const auto is_easting = [&](const Record& row) {
    const Readings x = readings(row.at(layout.used[0]));
    const double easting = x.point.value_or(x.comma.value_or(0));
    return easting > 100'000 && easting < 900'000;
  };
  for (std::size_t i = 0; i < layout.width; ++i) {
    if (!has_word(layout.columns[i].name, " zone utmzone zona huso fuso fuseau ")) continue;
    const auto zone = [&](const Record& row) {
      return row.at(i).substr(0, row.at(i).find_first_not_of("0123456789"));
    };
    const auto is_in_zone = [&](const Record& row) {
      return !zone(row).empty() && row.at(i).size() <= 4 && is_easting(row);
    };
    const auto other =
        std::ranges::find_if(rows, [&](const Record& row) { return zone(row) != zone(rows[0]); });
    if (other == rows.end() || !std::ranges::all_of(rows, is_in_zone)) continue;
    warnings.push_back(prose(Location{file}, "column ", shown(layout.columns[i].name),
                             " holds both ", shown(rows[0].at(i)), " and ", shown(other->at(i)),
                             ", and all the points are taken to be in one system\nIf those are UTM "
                             "zones, keep one with ",
                             "where"_option, "."));
  }
}

}  // namespace idwgrid::text
