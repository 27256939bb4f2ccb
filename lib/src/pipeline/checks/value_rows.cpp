// The checks on values. A number such as -999 may be a depth, so it counts as a code only by how
// far it stands from the other numbers of its column.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "pipeline/checks/column_names.hpp"
#include "pipeline/checks/rows.hpp"

namespace idwgrid {
namespace check_rows {
namespace {

/// Beside runs of one digit: the null of well logs, climate models' fill, and the ends of integers.
constexpr std::array other_codes{-999.25,       -9999.25,      1e20,         -1e20,
                                 -32768.0,      -32767.0,      32767.0,      65535.0,
                                 -2147483648.0, -2147483647.0, 2147483647.0, 4294967295.0};

/// Such as Surfer's 1.70141e38, or the largest float.
constexpr double least_huge_code = 1e30;

enum class Reading { data, unclear, code };

/// The distinct numbers of a column that a suspect is compared with, in rising order.
struct Others {
  std::span<const Extreme> numbers;

  [[nodiscard]] double low() const { return numbers.front().value; }
  [[nodiscard]] double high() const { return numbers.back().value; }
  [[nodiscard]] double range() const { return high() - low(); }
  [[nodiscard]] double gap_to(double value) const {
    return std::max(low() - value, value - high());
  }
  /// The widest step among the five numbers that are nearest to `value`.
  [[nodiscard]] double step_near(double value) const {
    const std::size_t count = std::min<std::size_t>(5, numbers.size());
    const auto nearest = value < low() ? numbers.first(count) : numbers.last(count);
    double widest = 0;
    for (std::size_t i = 1; i < count; ++i)
      widest = std::max(widest, nearest[i].value - nearest[i - 1].value);
    return widest;
  }
  [[nodiscard]] std::string text() const {
    return range() == 0 ? message("are all ", low()) : message("run from ", low(), " to ", high());
  }
};

Reading reading_of(const Extreme& suspect, const Others& others) {
  const double value = suspect.value;
  const double size = std::abs(value);
  const int digits = code_digits(value);
  const bool is_long = digits >= (value < 0 ? 3 : 4) && size > 10;
  if (others.numbers.empty()) return is_long && size > 99 ? Reading::code : Reading::data;

  const double gap = others.gap_to(value);
  const double range = others.range();
  const bool is_only_negative = value < 0 && others.low() >= 0;
  const bool stands_out = gap > others.step_near(value);
  if (size >= least_huge_code) return gap > 0.99 * size ? Reading::code : Reading::data;
  if (is_long) {
    if (is_only_negative || (gap > range && gap > size / 2)) return Reading::code;
    return gap > range / 4 && gap > size / 10 && stands_out ? Reading::unclear : Reading::data;
  }
  const bool has_company = others.numbers.size() >= 3;
  bool is_unclear = false;
  if (value < -10) {
    is_unclear = is_only_negative || (has_company && gap > range / 2 && gap > size / 2);
  } else if (value < 0) {
    is_unclear = is_only_negative && has_company && gap > 3 * others.step_near(value) &&
                 (gap > 2 * range || (suspect.count > 1 && others.low() < size / 2));
  } else {
    is_unclear = has_company && gap > size / 2 && gap > (size > 800 ? 1 : 4) * range;
  }
  return is_unclear ? Reading::unclear : Reading::data;
}

struct Suspect {
  Extreme number;
  Reading reading = Reading::data;
  /// What the other numbers are, in words.
  std::string others;
};

/// A column may have several codes, so all those at its ends are set aside, and then judged from
/// the inside out. One that turns out to be data joins the others.
std::vector<Suspect> suspects_in(const ColumnEnds& column) {
  const std::vector<Extreme> all = column.rising();
  std::size_t first = 0;
  std::size_t last = all.size();
  while (first < last && code_digits(all[first].value) > 0) ++first;
  while (first < last && code_digits(all[last - 1].value) > 0) --last;
  if (first == last) {
    // Every number looks like a code, so those nearest to 0 go first.
    first = last = static_cast<std::size_t>(
        std::ranges::count_if(all, [](const Extreme& each) { return each.value < 0; }));
  }
  std::vector<Suspect> suspects;
  for (std::size_t below = first, above = last; below > 0 || above < all.size();) {
    const bool goes_down =
        above == all.size() || (below > 0 && -all[below - 1].value < all[above].value);
    const std::size_t i = goes_down ? --below : above++;
    const Others others{std::span(all).subspan(first, last - first)};
    const Reading reading = reading_of(all[i], others);
    if (reading != Reading::data) {
      suspects.push_back({all[i], reading, first == last ? "" : others.text()});
    } else if (first == last) {
      first = i;
      last = i + 1;
    } else {
      first = std::min(first, i);
      last = std::max(last, i + 1);
    }
  }
  // A code that has been through a change of unit, as from kelvins, has no digits to know it by.
  if (suspects.empty() && all.size() > 4) {
    const Others others{std::span(all).subspan(1)};
    if (all[0].value < -900 && others.gap_to(all[0].value) > std::max(900.0, 50 * others.range()))
      suspects.push_back({all[0], Reading::unclear, others.text()});
  }
  return suspects;
}

std::string in_rows(double count) {
  return counted(static_cast<std::size_t>(count), "row");
}

std::string band_name(const PointFacts& facts, std::size_t band) {
  return band < facts.values.size() && !facts.values[band].empty() ? shown(facts.values[band])
                                                                   : "the value";
}

[[noreturn]] void refuse_unclear(const PointFacts& facts, const std::string& column,
                                 const Suspect& suspect) {
  const Extreme& number = suspect.number;
  const std::string text = spelled(number.value);
  throw InputError(prose(about(facts), column, " holds ", text, " in ", in_rows(number.count),
                         number.count > 1 ? ", such as at (" : ", at (", number.at.x, ", ",
                         number.at.y, "), and the other numbers ", suspect.others,
                         "\nIf it stands for a missing number, pass ", "missing"_option, '=', text,
                         ". If it is real, pass ", "missing"_option, "=none."));
}

/// Exact zeros at an end of a column, and the other numbers. Nothing where 0 is at neither end.
std::optional<std::pair<Extreme, Others>> zeros_in(const std::vector<Extreme>& all) {
  if (all.size() < 2) return std::nullopt;
  if (all.front().value == 0) return std::pair(all.front(), Others{std::span(all).subspan(1)});
  if (all.back().value == 0)
    return std::pair(all.back(), Others{std::span(all).first(all.size() - 1)});
  return std::nullopt;
}

/// As a shore does the soundings, or the lowest of a set of contours does the next.
bool zero_adjoins(const Others& others) {
  return others.gap_to(0) <= std::max({2.0, others.range() / 10, 1.25 * others.step_near(0)});
}

}  // namespace

int code_digits(double number) {
  // A file in single precision holds -999.9 inexactly, but it rounds 99.999999 to 100, a reading.
  const auto is_about = [number](double code) {
    return number == code || (number == static_cast<float>(code) &&
                              (number != std::round(number) || std::abs(code) >= 1e20));
  };
  const double size = std::abs(number);
  if (size >= least_huge_code || std::ranges::any_of(other_codes, is_about)) return 5;
  if (number == -1 || number == -9) return 1;
  if (number == 255) return 2;
  // Feet and metres are often converted with the code among them.
  for (const double code : {-999.0, -999.25, -9999.0, -99999.0, -32768.0}) {
    for (const double factor : {0.3048, 1 / 0.3048}) {
      if (std::abs(number / (code * factor) - 1) < 3e-6) return 4;
    }
  }
  if (!(size > 9 && size < 1e15)) return 0;
  double ones = 1;
  for (int digits = 2; digits <= 15; ++digits) {
    ones = 10 * ones + 1;
    const double sign = number < 0 ? -1 : 1;
    for (double divisor = 1; divisor < 1e7; divisor *= 10) {
      if (is_about(sign * 9 * ones / divisor)) return digits;
      if (digits < 4) continue;
      // Such as 88888.8 and 9.999e9.
      if (is_about(sign * 8 * ones / divisor) ||
          (size > 1e8 && is_about(sign * 9 * ones * divisor)))
        return digits;
    }
    if (is_about(sign * 8 * ones)) return digits;
    if (digits > 3 && (is_about(-7 * ones) || is_about(-6 * ones))) return digits;
  }
  return 0;
}

void missing_codes(const PointFacts& facts, Findings& found) {
  if (!facts.finds_missing) return;
  const std::vector<ColumnEnds>& bands = found.digest.bands;
  std::vector<std::vector<Suspect>> suspects(bands.size());
  std::ranges::transform(bands, suspects.begin(), suspects_in);
  for (std::vector<Suspect>& of_band : suspects) {
    // A cloud's fields use their whole range: 65535 is a saturated return, or white.
    std::erase_if(of_band, [&](const Suspect& suspect) {
      const double value = suspect.number.value;
      return facts.is_cloud && (suspect.reading != Reading::code || (value > 0 && value < 1e10));
    });
  }
  // A code in one band settles the same number in the others.
  std::map<double, double> rows_of_code;
  for (const std::vector<Suspect>& of_band : suspects) {
    for (const Suspect& suspect : of_band) {
      if (suspect.reading == Reading::code) rows_of_code[suspect.number.value] = 0;
    }
  }
  // Among the many bands of a series, some day's highest reading is 99 by chance. So there a number
  // is unclear only where it stands apart from the readings of all the bands.
  std::set<double> unclear_in_all;
  ColumnEnds pooled;
  for (const ColumnEnds& band : bands) pooled.merge(band);
  for (const Suspect& suspect : suspects_in(pooled)) unclear_in_all.insert(suspect.number.value);

  for (std::size_t band = 0; band < bands.size(); ++band) {
    for (const Suspect& suspect : suspects[band]) {
      const double value = suspect.number.value;
      if (rows_of_code.contains(value)) {
        rows_of_code[value] += suspect.number.count;
        found.mends.codes.resize(bands.size());
        found.mends.codes[band].push_back(value);
      } else if (bands.size() < 12 || unclear_in_all.contains(value)) {
        refuse_unclear(facts, band_name(facts, band), suspect);
      }
    }
  }
  for (const auto& [code, count] : rows_of_code) {
    found.notes.push_back(prose("left out ", counted(static_cast<std::size_t>(count), "value"),
                                " of ", spelled(code), ", a code for a missing one; ",
                                "missing"_option, "=none keeps such values"));
  }
}

void zero_heights(const PointFacts& facts, Findings& found) {
  // The ground of a normalized cloud is at 0.
  if (facts.is_cloud) return;
  for (std::size_t band = 0; band < found.digest.bands.size() && facts.finds_missing; ++band) {
    const bool is_z = facts.geometry_z == band;
    const std::vector<Extreme> all = found.digest.bands[band].rising();
    if (is_z && all.size() == 1 && all[0].value == 0 && !facts.values_are_chosen) {
      throw InputError(prose(about(facts),
                             "z is 0 at every point, so the geometry has no heights\n",
                             "Name a field as ", "value"_option, ", or name z if 0 is meant."));
    }
    const auto zeros = zeros_in(all);
    if (!zeros || zero_adjoins(zeros->second)) continue;
    const auto& [zero, others] = *zeros;
    const bool is_far = others.numbers.size() >= 3 && others.gap_to(0) > 5 * others.range();
    const bool is_named =
        band < facts.values.size() && (quantity_named(facts.values[band]) == Quantity::height ||
                                       lower_case(facts.values[band]) == "z");
    if (is_z && is_far) {
      found.mends.codes.resize(found.digest.bands.size());
      found.mends.codes[band].push_back(0);
      found.notes.push_back(prose("left out ",
                                  counted(static_cast<std::size_t>(zero.count), "point"),
                                  " with a z of 0, since the other heights ", others.text(), "; ",
                                  "missing"_option, "=none keeps such points"));
    } else if (is_z || (is_named && is_far)) {
      refuse_unclear(facts, band_name(facts, band), {zero, Reading::unclear, others.text()});
    }
  }
}

void weight_codes(const PointFacts& facts, Findings& found) {
  if (!facts.finds_missing) return;
  // A huge weight may be meant to pin the surface, so none is left out unasked.
  for (const Suspect& suspect : suspects_in(found.digest.weights)) {
    if (code_digits(suspect.number.value) < 3 || suspect.others.empty()) continue;
    refuse_unclear(facts, facts.weight.empty() ? "the weight" : shown(facts.weight), suspect);
  }
}

void directions(const PointFacts& facts, Findings& found) {
  if (!facts.purpose.interpolates || facts.purpose.has_transform) return;
  for (std::size_t band = 0; band < std::min(facts.values.size(), found.digest.bands.size());
       ++band) {
    const ColumnEnds& ends = found.digest.bands[band];
    if (ends.lowest.empty()) continue;
    const double low = ends.lowest[0].value;
    const double high = ends.highest[0].value;
    if (low < -180 || high > 360 || high - low <= 180 ||
        quantity_named(facts.values[band]) != Quantity::direction)
      continue;
    throw InputError(prose(about(facts), band_name(facts, band), " seems to hold directions, from ",
                           low, " to ", high, ", and the average of 350 and 10 would be 180\nPass ",
                           "transform"_option, "=bearing. If they are plain numbers, pass ",
                           "transform"_option, "=none."));
  }
}

void repeated_locations(const PointFacts& facts, Findings& found) {
  const std::vector<SampledSite>& sites = found.digest.sample;
  if (facts.expects_repeats || facts.repeats_by_nature || sites.size() < 3) return;
  for (std::size_t k = 0; k < sites[0].low.size(); ++k) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const SampledSite& site : sites) {
      low = std::fmin(low, site.low[k]);
      high = std::fmax(high, site.high[k]);
    }
    // A sounder pings several times for each fix, so a long log may repeat with close values.
    const double close = (high - low) * (sites.size() >= 100 ? 0.1 : 0.02);
    const auto differs = [&](const SampledSite& site) {
      return site.high[k] - site.low[k] > close;
    };
    if (2 * std::ranges::count_if(sites, differs) <= std::ssize(sites)) continue;
    const SampledSite& site = *std::ranges::find_if(sites, differs);
    throw InputError(prose(
        about(facts), "most locations have several different values, such as (", site.at.x, ", ",
        site.at.y, ") with ", in_rows(site.count), " from ", site.low[k], " to ", site.high[k],
        "\nFor a band for each date or depth, name its column as ", "band-by"_option,
        ". To average them, pass ", "duplicates"_option, "=mean, or keep to count every row."));
  }
}

void lone_outlier(const PointFacts& facts, Findings& found) {
  if (found.digest.bands.size() != 1 || found.digest.sample.size() < 20) return;
  const std::vector<Extreme> all = found.digest.bands[0].rising();
  if (all.size() < 10) return;
  for (const bool is_low : {true, false}) {
    const Extreme& end = is_low ? all.front() : all.back();
    const Others others{std::span(all).subspan(is_low ? 1 : 0, all.size() - 1)};
    const double gap = others.gap_to(end.value);
    if (end.count > 1 || gap < others.range() / 2 || gap < 5 * others.step_near(end.value))
      continue;
    found.outlier = {end.at, message(band_name(facts, 0), " is ", end.value, " at (", end.at.x,
                                     ", ", end.at.y, "), far ", is_low ? "below" : "above",
                                     " all the other values, which ", others.text())};
    return;
  }
}

}  // namespace check_rows

void check_zero_heights(const std::vector<double>& heights, const std::vector<double>& others,
                        const std::string& file) {
  if (std::ranges::count(heights, 0.0) == 0) return;
  ColumnEnds ends;
  for (const std::vector<double>* column : {&heights, &others}) {
    for (const double value : *column) {
      if (!std::isnan(value)) ends.add({value, 1});
    }
  }
  const std::vector<Extreme> all = ends.rising();
  const auto zeros = check_rows::zeros_in(all);
  if (!zeros || check_rows::zero_adjoins(zeros->second)) return;
  throw InputError(prose(Location{file}, "some lines have a z of 0, and the other heights ",
                         zeros->second.text(), "\nIf 0 stands for no height, pass ",
                         "missing"_option, "=0. If it is real, pass ", "missing"_option, "=none."));
}

}  // namespace idwgrid
