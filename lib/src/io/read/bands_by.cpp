#include <limits>
#include <map>
#include <utility>

#include "base/dates.hpp"
#include "io/read/values.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

/// 4 GB, which a column of ids or times would ask for long before the limit on bands.
constexpr std::size_t max_keyed_values = 500'000'000;

/// The points at one location.
struct Station {
  std::vector<std::size_t> points;
  /// How many of them the key at hand has taken.
  std::size_t key = 0;
  std::size_t taken = 0;
};

void check_station_weight(const PointSet& readings, std::size_t i, double first) {
  if (readings.weights[i] == first) return;
  throw InputError(prose("the readings at (", readings.x[i], ", ", readings.y[i],
                         ") have the weights ", first, " and ", readings.weights[i], ", and ",
                         "band-by"_option,
                         " needs one weight for each location\nMake them equal, "
                         "or grid one entry at a time with ",
                         "where"_option, "."));
}

}  // namespace

void check_keyed_size(std::size_t bands, std::size_t points) {
  if (bands <= max_bands && bands * points <= max_keyed_values) return;
  throw InputError(prose("band-by"_option, " would make ", bands, " bands of ", points,
                         " points, which is too many\nName a column whose entries repeat, "
                         "such as a date, or keep fewer rows with ",
                         "where"_option, "."));
}

PointSet bands_by(PointSet readings, const std::vector<std::string>& keys,
                  const std::vector<std::size_t>& key_of, Extras* extras) {
  std::vector<std::vector<std::size_t>> readings_of(keys.size());
  for (std::size_t i = 0; i < key_of.size(); ++i) readings_of[key_of[i]].push_back(i);

  PointSet points{.crs = std::move(readings.crs), .geographic = readings.geographic};
  std::vector<std::size_t> point_of(key_of.size());
  std::map<std::pair<double, double>, Station> stations;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    for (const std::size_t i : readings_of[key]) {
      Station& station = stations[{readings.x[i], readings.y[i]}];
      if (std::exchange(station.key, key) != key) station.taken = 0;
      if (station.taken == station.points.size()) {
        station.points.push_back(points.size());
        points.x.push_back(readings.x[i]);
        points.y.push_back(readings.y[i]);
        if (!readings.weights.empty()) points.weights.push_back(readings.weights[i]);
      }
      if (!readings.weights.empty())
        check_station_weight(readings, i, points.weights[station.points[0]]);
      point_of[i] = station.points[station.taken++];
    }
  }

  if (extras != nullptr) extras->follow(readings.x, readings.y, points);
  for (std::size_t i = 0; extras != nullptr && i < readings.bands.size(); ++i)
    extras->keyed_values.push_back(readings.bands[i].name);
  check_keyed_size(keys.size() * readings.bands.size(), points.size());
  const std::vector<std::size_t> order = text::natural_order(keys);
  for (const Band& source : readings.bands) {
    for (const std::size_t key : order) {
      Band band{readings.bands.size() == 1 ? keys[key] : source.name + ' ' + keys[key],
                std::vector(points.size(), std::numeric_limits<double>::quiet_NaN())};
      for (const std::size_t i : readings_of[key]) band.values[point_of[i]] = source.values[i];
      points.bands.push_back(std::move(band));
    }
  }
  return points;
}

}  // namespace idwgrid
