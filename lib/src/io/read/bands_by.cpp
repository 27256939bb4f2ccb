#include "io/read/bands_by.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "base/dates.hpp"
#include "model/checks.hpp"
#include "pipeline/checks/digest.hpp"

namespace idwgrid {
namespace {

/// Each takes time even where it is empty. A column of ids or times would ask for this many long
/// before it reached the limit on bands.
constexpr std::size_t max_keyed_values = 500'000'000;

/// The points with one location and weight.
struct Station {
  std::vector<std::size_t> points;
  /// How many of them the key at hand has taken.
  std::size_t key = 0;
  std::size_t taken = 0;
};

/// Merging would give all the readings at a location one weight.
void check_station_weight(const PointSet& readings, std::size_t i, double first) {
  if (readings.weights[i] == first) return;
  throw InputError(prose("the readings at (", readings.x[i], ", ", readings.y[i],
                         ") have the weights ", first, " and ", readings.weights[i], ", and ",
                         "band-by"_option, " with ", "duplicates"_option,
                         " needs one weight for each location\nMake them equal, "
                         "or grid one entry at a time with ",
                         "where"_option, "."));
}

}  // namespace

BandsBy::BandsBy(std::span<Input> inputs, const ReadOptions& options, Spill& spill)
    : merges_repeats_(options.duplicates != Duplicates::keep), threads_(options.threads) {
  for (const Band& band : inputs[0].points.bands) values_.push_back(band.name);
  std::map<std::string, double> places;
  std::vector<std::string> found;
  for (const Input& input : inputs) {
    for (const std::string& key : input.extras.keys) {
      if (places.emplace(key, 0).second) found.push_back(key);
    }
  }
  for (const std::size_t i : text::natural_order(found)) {
    places[found[i]] = static_cast<double>(keys_.size());
    keys_.push_back(found[i]);
  }
  for (Input& input : inputs) {
    if (input.extras.keys == keys_) continue;
    std::vector<double> renumbered;
    for (const std::string& key : input.extras.keys) renumbered.push_back(places[key]);
    spill.revise(input, [&](PointSet& /*points*/, Extras& extras) {
      for (double& key : extras.key_of) key = renumbered[static_cast<std::size_t>(key)];
    });
  }
}

void BandsBy::check_size(std::size_t points) const {
  if (bands() <= max_bands && bands() * points <= max_keyed_values) return;
  throw InputError(prose("band-by"_option, " would make ", bands(), " bands of ", points,
                         " points, which is too many\nName a column whose entries repeat, "
                         "such as a date, or keep fewer rows with ",
                         "where"_option, "."));
}

std::vector<std::vector<std::uint32_t>> BandsBy::rows_of_keys(
    std::span<const double> key_of) const {
  std::vector<std::vector<std::uint32_t>> rows(keys_.size());
  for (std::uint32_t i = 0; i < key_of.size(); ++i)
    rows[static_cast<std::size_t>(key_of[i])].push_back(i);
  return rows;
}

PointSet BandsBy::widened(const PointSet& rows, std::span<const double> key_of) const {
  return widened(rows, key_of, bands());
}

PointSet BandsBy::widened(const PointSet& rows, std::span<const double> key_of,
                          std::size_t count) const {
  const auto rows_of_key = rows_of_keys(key_of);
  PointSet points;
  const bool is_weighted = !rows.weights.empty();
  const auto add_point = [&](Station& station, std::size_t row) {
    station.points.push_back(points.size());
    points.x.push_back(rows.x[row]);
    points.y.push_back(rows.y[row]);
    if (is_weighted) points.weights.push_back(rows.weights[row]);
  };
  std::map<std::array<double, 3>, Station> stations;
  std::vector<Station*> station_of(key_of.size());
  for (std::size_t i = 0; i < key_of.size(); ++i) {
    Station& station =
        stations[{rows.x[i], rows.y[i], is_weighted && !merges_repeats_ ? rows.weights[i] : 1}];
    if (station.points.empty()) add_point(station, i);
    if (is_weighted) check_station_weight(rows, i, points.weights[station.points[0]]);
    station_of[i] = &station;
  }
  std::vector<std::size_t> point_of(key_of.size());
  for (std::size_t key = 0; key < keys_.size(); ++key) {
    for (const std::size_t i : rows_of_key[key]) {
      Station& station = *station_of[i];
      if (std::exchange(station.key, key) != key) station.taken = 0;
      if (station.taken == station.points.size()) add_point(station, i);
      point_of[i] = station.points[station.taken++];
    }
  }

  if (count == bands()) check_size(points.size());
  for (std::size_t made = 0; made < count; ++made) {
    const std::size_t index = made * (bands() - 1) / std::max<std::size_t>(count - 1, 1);
    const std::size_t value = index / keys_.size();
    const std::size_t key = index % keys_.size();
    Band band{values_.size() == 1 ? keys_[key] : values_[value] + ' ' + keys_[key],
              std::vector(points.size(), std::nan(""))};
    for (const std::size_t i : rows_of_key[key])
      band.values[point_of[i]] = rows.bands[value].values[i];
    points.bands.push_back(std::move(band));
  }
  return points;
}

PointSource BandsBy::widened(const PointSource& rows,
                             const std::function<void(const PointSet&)>& note) const {
  // A list has all the rows of its locations, and fits even where each row has one of its own.
  const auto fitting = [&](std::size_t width) {
    return room_for_points(bytes_for_points(rows.room, 1) / 4, width);
  };
  std::vector<std::vector<PointFile::Batch>> lists(1 + rows.rows / fitting(bands()));
  const auto list_of = [&](Position at) {
    return static_cast<std::uint32_t>(hash_of_group(at) % lists.size());
  };
  const auto file = std::make_shared<PointFile>(rows.output);
  bool has_column = false;
  rows.for_each({}, [&](PointSet some) {
    has_column = some.bands.size() > values_.size() + 1;
    file->deal(std::move(some), list_of, lists, threads_);
  });
  const auto in_batches = [&](std::size_t width) {
    std::vector<std::vector<PointFile::Batch>> batches(1 + rows.rows / fitting(width));
    for (std::size_t i = 0; i < lists.size(); ++i)
      std::ranges::copy(lists[i], std::back_inserter(batches[i % batches.size()]));
    const auto read = [file, batches](std::size_t i) { return file->read(batches[i]); };
    return PointSource{rows.output, rows.room, batches.size(), read, rows.rows};
  };

  const PointSource narrow = in_batches(values_.size() + 16);
  std::size_t count = 0;
  narrow.for_each({}, [&](PointSet some) {
    const Extras extras = without_extras(some, has_column, true);
    check(some);
    const PointSet points = widened(some, extras.key_of, SampledSite().low.size());
    count += points.size();
    note(points);
  });
  // Entries with hardly more than a row each are ids or times.
  if (rows.rows < 3 * keys_.size()) check_size(count);

  PointSource wide = in_batches(bands()).mapped([self = *this, has_column, count](PointSet some) {
    self.check_size(count);
    Extras extras = without_extras(some, has_column, true);
    PointSet points = self.widened(some, std::exchange(extras.key_of, {}));
    extras.follow(some, points);
    return with_extras(std::move(points), extras);
  });
  const auto by_band = [self = *this, narrow](const Progress& progress, const auto& visit) {
    narrow.for_each(progress, [&](PointSet some) {
      const auto rows_of_key = self.rows_of_keys(without_extras(some, false, true).key_of);
      for (std::size_t key = 0; key < rows_of_key.size(); ++key) {
        const PointSet own = rows_of(some, rows_of_key[key]);
        for (std::size_t value = 0; value < own.bands.size(); ++value)
          visit(band_of(own, value), value * rows_of_key.size() + key);
      }
    });
  };
  if (!has_column) wide.by_band = by_band;
  wide.survey({});
  wide.rows = count;
  return wide;
}

std::size_t count_locations(const std::vector<Input>& inputs) {
  std::set<std::pair<double, double>> locations;
  for (const Input& input : inputs) {
    for (std::size_t i = 0; i < input.points.size(); ++i)
      locations.insert({input.points.x[i], input.points.y[i]});
  }
  return locations.size();
}

}  // namespace idwgrid
