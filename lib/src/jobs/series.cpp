#include "jobs/series.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "base/numbers.hpp"
#include "base/strings.hpp"
#include "model/names.hpp"

namespace idwgrid {
namespace {

constexpr std::int64_t milliseconds_a_day = 86'400'000;

/// The longest step that every date lies on, and how many such steps between them have no date.
std::pair<std::string, std::size_t> step_and_gaps(const std::vector<text::Instant>& rising) {
  namespace chrono = std::chrono;
  std::vector<std::int64_t> ticks;
  std::vector<std::int64_t> months;
  std::set<unsigned> days_of_month;
  std::set<chrono::milliseconds> times_of_day;
  bool are_month_ends = true;
  for (const text::Instant instant : rising) {
    const auto day = chrono::floor<chrono::days>(instant);
    const chrono::year_month_day date(day);
    ticks.push_back(instant.time_since_epoch().count());
    months.push_back(std::int64_t{12} * static_cast<int>(date.year()) +
                     static_cast<unsigned>(date.month()));
    days_of_month.insert(static_cast<unsigned>(date.day()));
    times_of_day.insert(instant - day);
    are_month_ends &= chrono::year_month_day(day + chrono::days(1)).day() == chrono::day(1);
  }
  const bool is_monthly = times_of_day.size() == 1 && (days_of_month.size() == 1 || are_month_ends);
  if (is_monthly) ticks = months;
  std::int64_t step = 0;
  for (const std::int64_t tick : ticks) step = std::gcd(step, tick - ticks.front());
  if (step == 0) return {};
  using Units = std::vector<std::pair<std::int64_t, std::string>>;
  const Units units = is_monthly ? Units{{12, "year"}, {1, "month"}}
                                 : Units{{milliseconds_a_day, "day"},
                                         {3'600'000, "hour"},
                                         {60'000, "minute"},
                                         {1000, "second"},
                                         {1, "millisecond"}};
  const auto unit =
      std::ranges::find_if(units, [&](const auto& each) { return step % each.first == 0; });
  return {counted(static_cast<std::size_t>(step / unit->first), unit->second),
          static_cast<std::size_t>((ticks.back() - ticks.front()) / step + 1) - ticks.size()};
}

/// Puts the series in the order of time.
void add_time_axis(Series& series, PlannedCube& planned) {
  if (series.dates.instants.empty()) throw InputError(series.dates.doubt);
  std::map<text::Instant, std::size_t> key_at;
  for (std::size_t key = 0; key < series.keys.size(); ++key) {
    const auto [found, is_new] = key_at.emplace(series.dates.instants[key], key);
    if (is_new) continue;
    throw InputError(message(shown(series.keys[found->second]), " and ", shown(series.keys[key]),
                             " are the same time\nWrite each date in one way, and only once."));
  }
  const bool in_days = std::ranges::all_of(key_at, [](const auto& step) {
    return step.first.time_since_epoch().count() % milliseconds_a_day == 0;
  });
  CubeAxis& axis = planned.cube.axis;
  axis = {.name = "time",
          .time_units = message(in_days ? "days" : "seconds", " since 1970-01-01 00:00:00")};
  std::vector<text::Instant> rising;
  const std::vector<CubeVariable> given = series.values;
  for (const auto& [instant, key] : key_at) {
    for (std::size_t i = 0; i < given.size(); ++i)
      series.values[i].bands[rising.size()] = given[i].bands[key];
    rising.push_back(instant);
    axis.numbers.push_back(static_cast<double>(instant.time_since_epoch().count()) /
                           static_cast<double>(in_days ? milliseconds_a_day : 1000));
  }
  CubeReport& report = planned.report;
  report.first = series.keys[key_at.begin()->second];
  report.last = series.keys[key_at.rbegin()->second];
  std::tie(report.step, report.gaps) = step_and_gaps(rising);
}

CubeAxis axis_of_entries(const std::string& column, const std::vector<std::string>& keys) {
  CubeAxis axis{column};
  for (const std::string& key : keys) {
    const auto number = text::readings(key).point;
    if (!number || (!axis.numbers.empty() && !(*number > axis.numbers.back())))
      return {.name = column, .labels = keys};
    axis.numbers.push_back(*number);
  }
  return axis;
}

/// Among several values, a band is named after its value and then its key.
void split_among(const std::vector<std::string>& names, const PointSet& points, Series& series) {
  std::map<std::string, std::size_t> band_named;
  for (std::size_t band = 0; band < points.bands.size(); ++band)
    band_named.emplace(points.bands[band].name, band);
  for (const std::string& name : names) series.values.push_back({name});
  for (const Band& band : points.bands) {
    if (!band.name.starts_with(names[0] + ' ')) continue;
    const std::string ending = band.name.substr(names[0].size());
    const auto has_it = [&](const std::string& name) { return band_named.contains(name + ending); };
    if (!std::ranges::all_of(names, has_it)) continue;
    series.keys.push_back(ending.substr(1));
    for (CubeVariable& value : series.values)
      value.bands.push_back(band_named[value.name + ending]);
  }
}

}  // namespace

Series::Series(const JobRun& run) {
  const PointSet& points = run.survey().points;
  const std::vector<std::string>& names = run.survey().extras.keyed_values;
  if (names.size() > 1) split_among(names, points, *this);
  if (keys.empty() || keys.size() * names.size() != points.bands.size()) {
    keys.clear();
    values = {{names.size() == 1 ? names[0] : "value"}};
    for (const Band& band : points.bands) {
      values[0].bands.push_back(keys.size());
      keys.push_back(band.name);
    }
  }
  for (CubeVariable& value : values) value.units = run.settings().units;
  dates = text::dates_of(keys);
  if (dates.found || !run.settings().read.band_by.empty()) return;

  // Columns such as rain_2024-01-31.
  const std::string stem = keys[0].substr(0, keys[0].find_first_of("0123456789"));
  const auto has_stem = [&](const std::string& key) { return key.starts_with(stem); };
  if (!std::ranges::all_of(keys, has_stem)) return;
  std::vector<std::string> ends = keys;
  for (std::string& end : ends) end.erase(0, stem.size());
  dates = text::dates_of(ends);
  if (!dates.found) return;
  keys = ends;
  values[0].name = stem.substr(0, stem.find_last_not_of("_-. ") + 1);
}

PlannedCube plan_cube(const JobRun& run) {
  const Settings& settings = run.settings();
  const PointSet& points = run.survey().points;
  Series series(run);
  if (series.values.size() < run.survey().extras.keyed_values.size() ||
      points.bands.size() !=
          std::set(series.keys.begin(), series.keys.end()).size() * series.values.size()) {
    throw InputError(prose("cube"_option,
                           " needs values with different names, the same in every input\n",
                           "Rename the columns, or choose one with ", "value"_option, "."));
  }
  PlannedCube planned;
  if (series.dates.found) {
    add_time_axis(series, planned);
  } else if (!settings.read.band_by.empty()) {
    planned.cube.axis = axis_of_entries(settings.read.band_by, series.keys);
  } else {
    series.values.clear();
    for (std::size_t band = 0; band < points.bands.size(); ++band)
      series.values.push_back({points.bands[band].name, settings.units, {band}});
  }

  std::vector<CubeVariable>& variables = planned.cube.variables = series.values;
  const std::vector<Statistic>& statistics = settings.model.statistics;
  for (const CubeVariable& value : series.values) {
    for (std::size_t i = 0; i < statistics.size(); ++i) {
      CubeVariable& added = variables.emplace_back(value);
      added.name += message('_', name_of(statistics[i]));
      if (statistics[i] == Statistic::count) added.units = '1';
      if (statistics[i] == Statistic::nearest || statistics[i] == Statistic::mean_distance)
        added.units.clear();
      for (std::size_t& band : added.bands)
        band = points.bands.size() + band * statistics.size() + i;
    }
  }
  for (std::size_t i = 0; settings.stages.exceed && i < series.values.size(); ++i) {
    CubeVariable& added = variables.emplace_back(series.values[i]);
    added.name += "_exceed";
    added.units = '1';
    for (std::size_t& band : added.bands) band += points.bands.size() * (1 + statistics.size());
  }
  for (const CubeVariable& variable : variables) planned.report.variables.push_back(variable.name);
  planned.report.axis = planned.cube.axis.name;
  planned.report.steps = planned.cube.axis.size();
  return planned;
}

}  // namespace idwgrid
