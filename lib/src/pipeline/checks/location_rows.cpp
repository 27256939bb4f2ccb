// The checks on where the points are, and on what their coordinates mean.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "model/longitudes.hpp"
#include "pipeline/checks/column_names.hpp"
#include "pipeline/checks/rows.hpp"

namespace idwgrid {
namespace check_rows {
namespace {

std::string in_words(Position at) {
  return message("(", at.x, ", ", at.y, ")");
}

Bounds transposed(const Bounds& box) {
  return {box.south, box.west, box.north, box.east};
}

bool fits_globe(const Bounds& box) {
  return box.west >= -360 && box.east <= 360 && box.south >= -90 && box.north <= 90;
}

bool is_named_as(const PointFacts& facts, DegreeAxis x, DegreeAxis y) {
  return degree_axis(facts.x) == x && degree_axis(facts.y) == y;
}

/// Whether most of the sites need more than this many decimals, even in single precision.
bool have_more_decimals(const std::vector<SampledSite>& sites, int decimals) {
  const double unit = std::pow(10, decimals);
  const auto needs_more = [&](double number) {
    const double rounded = std::round(number * unit) / unit;
    return std::abs(number - rounded) > 1e-7 * std::abs(number);
  };
  return 2 * std::ranges::count_if(sites,
                                   [&](const SampledSite& site) {
                                     return needs_more(site.at.x) || needs_more(site.at.y);
                                   }) >
         std::ssize(sites);
}

/// Degrees fit the globe, have more decimals than a tape or a total station gives, and lie far from
/// 0 for their span, whereas a local grid starts near its origin.
bool look_like_degrees(const Digest& digest) {
  const Bounds box = digest.bounds();
  const double span = longer_side(box);
  if (span == 0 || !(fits_globe(box) || fits_globe(transposed(box)))) return false;
  // A fifth decimal is a metre of a degree, and finer than any survey measures a length. With it,
  // lying wholly in the western hemisphere is enough, whichever way its longitudes are counted.
  if (fits_globe(box) && (box.west > 180 || box.east < -30) && have_more_decimals(digest.sample, 4))
    return true;
  // Otherwise a number beyond 180 is no sign of longitudes, since few maps count them so.
  const auto from_zero = [](double low, double high) {
    return high > 180 ? 0 : std::max({low, -high, 0.0});
  };
  const double distance = std::max(from_zero(box.west, box.east), from_zero(box.south, box.north));
  if (have_more_decimals(digest.sample, 3)) return distance > (box.east > 180 ? 4 : 1.5) * span;
  // With few decimals, they must be too small for a site, or as far west as no local grid lies.
  return have_more_decimals(digest.sample, 0) &&
         ((span < 3 && distance > 15 * span) || (box.east < -30 && distance > 4 * span));
}

/// The option that takes coordinates as they are. Points that are only read have no distances.
Prose flat_option(const PointFacts& facts) {
  return facts.purpose.interpolates ? prose("distance"_option, "=planar")
                                    : prose("crs"_option, "=none");
}

Prose swap_advice() {
  return prose("x must be the easting or the longitude: name the columns with ", "x"_option,
               " and ", "y"_option, ".");
}

/// In degrees, and 0 inside the area.
double distance_outside(const CrsFacts& crs, Position at) {
  const Position place = crs.geographic ? at : crs.to_degrees(at);
  if (!std::isfinite(place.x + place.y) || std::abs(place.y) > 90) return HUGE_VAL;
  if (!crs.area) return 0;
  Bounds area = *crs.area;
  if (area.east < area.west) area.east += 360;
  // Satellite images continue the northern UTM zones south of the equator.
  if (area.south == 0 && area.east - area.west == 6) area.south = -80;
  const double longitude = turned_towards(place.x, centre_of(area).x);
  const double across = std::cos(place.y * std::numbers::pi / 180);
  return std::max({(area.west - longitude) * across, (longitude - area.east) * across,
                   area.south - place.y, place.y - area.north, 0.0});
}

/// The least and the greatest length on the map of one metre on the ground, in metres.
std::pair<double, double> scales_at(const CrsFacts& crs, Position at) {
  // Positions in space avoid the poles and the seam at 180 degrees. Every planet's flattening is
  // near enough to the Earth's.
  const auto in_space = [&](Position on_map) {
    constexpr double squared_eccentricity = 0.00669438;
    const Position place = crs.to_degrees(on_map);
    const double longitude = place.x * std::numbers::pi / 180;
    const double latitude = place.y * std::numbers::pi / 180;
    const double sine = std::sin(latitude);
    const double normal = crs.radius / std::sqrt(1 - squared_eccentricity * sine * sine);
    return std::array{normal * std::cos(latitude) * std::cos(longitude),
                      normal * std::cos(latitude) * std::sin(longitude),
                      normal * (1 - squared_eccentricity) * sine};
  };
  constexpr double step = 100;
  const auto here = in_space(at);
  const auto east = in_space({at.x + step / crs.metres, at.y});
  const auto north = in_space({at.x, at.y + step / crs.metres});
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (std::size_t k = 0; k < here.size(); ++k) {
    xx += (east[k] - here[k]) * (east[k] - here[k]);
    yy += (north[k] - here[k]) * (north[k] - here[k]);
    xy += (east[k] - here[k]) * (north[k] - here[k]);
  }
  // These are the axes of Tissot's ellipse.
  const double spread = std::hypot((xx - yy) / 2, xy);
  return {step / std::sqrt((xx + yy) / 2 + spread), step / std::sqrt((xx + yy) / 2 - spread)};
}

/// Rounded outwards, so that points along a line have an area too.
Prose extent_around(const Bounds& box) {
  const double step = std::pow(10, std::floor(std::log10(longer_side(box))) - 1);
  const auto edge = [&](double at, double outwards) {
    return (std::round(at / step) + outwards) * step;
  };
  return prose("extent"_option, '=', edge(box.west, -1), ',', edge(box.south, -1), ',',
               edge(box.east, 1), ',', edge(box.north, 1));
}

}  // namespace

void rows_without_fix(const PointFacts& facts, Findings& found) {
  if (!facts.finds_missing) return;
  const Digest& digest = found.digest;
  const bool in_degrees = facts.crs.geographic || (facts.crs.name.empty() && facts.say_degrees());
  // Ships' transponders send a longitude of 181 and a latitude of 91 where they have no fix.
  const auto is_code = [&](double number, double beyond) {
    return code_digits(number) >= 3 ||
           (in_degrees && std::abs(number) >= beyond && code_digits(number) > 0) ||
           (in_degrees && beyond == 91 && number == 91);
  };
  std::vector<SampledSite> others = digest.sample;
  std::erase_if(others, [&](const SampledSite& site) {
    return is_code(site.at.x, 361) || is_code(site.at.y, 91) ||
           std::ranges::count(digest.near_origin, site.at, &SampledSite::at) > 0;
  });
  Bounds box = no_box;
  for (const SampledSite& site : others) box = joined(box, box_at(site.at));
  if (others.size() < 2) return;
  const double span = longer_side(box) * (others.size() < 3 ? 100 : 1);
  const auto note = [&](double count, const std::string& where) {
    found.notes.push_back(prose("left out ", counted(static_cast<std::size_t>(count), "row"), where,
                                ", which stands for no position; ", "missing"_option,
                                "=none keeps such rows"));
  };

  for (const SampledSite& site : digest.near_origin) {
    const double gap = std::sqrt(squared_gap(box, box_at(site.at)));
    bool is_no_fix = gap > (site.count > 1 ? 2 : 10) * span;
    if (site.at == Position{} && others.size() >= 3 && digest.near_origin.size() == 1) {
      // The origin of a national grid is far from any survey, and that of the globe is at sea. A
      // lattice or a line of buoys may include either.
      const auto is_beside = [](const SampledSite& other) {
        return other.at.x == 0 || other.at.y == 0 || std::hypot(other.at.x, other.at.y) < 3;
      };
      is_no_fix |= in_degrees
                       ? have_more_decimals(others, 1) && std::ranges::none_of(others, is_beside) &&
                             (gap > 0 || others.size() < 512 || site.count > 1)
                       : gap > 10'000 && (gap > span || !facts.crs.name.empty());
    }
    if (!is_no_fix) continue;
    found.mends.no_fix.push_back(site.at);
    note(site.count, " at " + in_words(site.at));
  }

  for (const bool is_x : {false, true}) {
    const double beyond = is_x ? 361 : 91;
    for (const Extreme& end : (is_x ? digest.x : digest.y).rising()) {
      const double gap = is_x ? std::max(box.west - end.value, end.value - box.east)
                              : std::max(box.south - end.value, end.value - box.north);
      const bool is_off_globe = in_degrees && fits_globe(box) && std::abs(end.value) >= beyond;
      if (!is_code(end.value, beyond) || !(gap > 10 * span || is_off_globe)) continue;
      (is_x ? found.mends.x_codes : found.mends.y_codes).push_back(end.value);
      if (is_x && std::ranges::count(found.mends.y_codes, end.at.y) > 0) continue;
      note(end.count, message(is_x ? " whose x is " : " whose y is ", spelled(end.value)));
    }
  }
}

void named_degrees(const PointFacts& facts, Findings& found) {
  const Bounds box = found.digest.bounds();
  const bool keeps_flat = facts.purpose.keeps_flat;
  const bool is_everyday = may_name_length(facts.x) || may_name_length(facts.y);
  if (is_named_as(facts, DegreeAxis::latitude, DegreeAxis::longitude) && !keeps_flat &&
      fits_globe(transposed(box)) && (!is_everyday || look_like_degrees(found.digest))) {
    throw InputError(prose(about(facts), "x is ", shown(facts.x), " and y is ", shown(facts.y),
                           ", so longitude and latitude seem swapped\nGive the longitude as ",
                           "x"_option, " and the latitude as ", "y"_option,
                           ". To take them as they are, pass ", flat_option(facts), "."));
  }
  if (!facts.crs.name.empty() || !facts.say_degrees()) return;
  if (is_everyday && !facts.written_as_angles && (keeps_flat || !look_like_degrees(found.digest)))
    return;
  const bool fits = std::max(-box.west, box.east) <= 720 && std::max(-box.south, box.north) <= 90;
  if (!fits && keeps_flat) return;
  if (!fits) {
    check_degrees(
        found.digest.outermost(), facts.file.empty() ? "the points" : facts.file,
        prose("Say what they are in with ", "crs"_option, ", or pass ", flat_option(facts), "."));
  }
  found.in_degrees = true;
}

void unnamed_degrees(const PointFacts& facts, Findings& found) {
  if (found.in_degrees || facts.crs.geographic || facts.purpose.keeps_flat) return;
  const Position example = found.digest.sample[0].at;
  if (!facts.crs.name.empty()) {
    const bool are_named = facts.say_degrees() && !may_name_length(facts.x);
    if (!(are_named && fits_globe(found.digest.bounds())) && !look_like_degrees(found.digest))
      return;
    throw InputError(prose(
        about(facts), "coordinates such as ", in_words(example),
        " seem to be degrees, and are taken to be in ", facts.crs.name, "\nIf they are degrees, ",
        facts.borrows_crs
            ? prose("name their columns lon and lat")
            : prose("pass ", "crs"_option, "=EPSG:4326, and reproject with ", "to-crs"_option),
        ". If they are not, pass ", flat_option(facts), "."));
  }
  if ((facts.x.empty() && facts.y.empty()) || !look_like_degrees(found.digest)) return;
  const bool is_swapped = !fits_globe(found.digest.bounds());
  throw InputError(prose(about(facts), "coordinates such as ", in_words(example),
                         " seem to be degrees, and have no CRS\nIf they are, pass ", "crs"_option,
                         "=EPSG:4326, ", is_swapped ? "and give" : "with", " the longitude as ",
                         "x"_option, ". If they are lengths, pass ", flat_option(facts), "."));
}

void area_of_use(const PointFacts& facts, Findings& found) {
  const CrsFacts& crs = facts.crs;
  if (facts.purpose.keeps_flat || !(crs.geographic ? crs.area.has_value() : bool(crs.to_degrees)))
    return;
  const Position middle = found.digest.middle();
  // A latitude beyond 90 has a message of its own.
  if (crs.geographic && std::abs(middle.y) > 90) return;
  // Countries stretch one zone over their whole width, so a few degrees outside are ordinary.
  const double outside = distance_outside(crs, middle);
  if (outside <= 1) return;
  const bool is_swapped = crs.area && distance_outside(crs, {middle.y, middle.x}) == 0;
  if (outside <= 15 && !is_swapped) return;
  throw InputError(prose(about(facts), "the points lie around ", in_words(middle),
                         ", far outside the area where ", crs.name, " is used",
                         is_swapped ? ", and x and y seem swapped\n" : "\n", swap_advice(),
                         " If the system is wrong, correct ", "crs"_option, " or ", "to-crs"_option,
                         ". If all is right, pass ", flat_option(facts), "."));
}

void true_scale(const PointFacts& facts, Findings& found) {
  const Purpose& purpose = facts.purpose;
  if (!purpose.interpolates || purpose.keeps_flat || facts.crs.geographic || !facts.crs.to_degrees)
    return;
  std::vector<SampledSite> sites = found.digest.sample;
  std::ranges::sort(sites, {}, [](const SampledSite& site) { return site.at.y; });
  for (const std::size_t quarter : {2U, 1U, 3U}) {
    const Position at = sites[sites.size() * quarter / 4].at;
    const auto [least, most] = scales_at(facts.crs, at);
    // An even scale changes no weight. The equal-area maps of continents stretch one direction by a
    // few per cent, which moves a value far less than the choice of power does.
    const bool matters =
        most / least > 1.05 || (purpose.measures_lengths && std::max(most - 1, 1 - least) > 0.01);
    if (!matters) continue;
    const auto rounded = [](double scale) { return std::round(scale * 100) / 100; };
    const bool is_wide = longer_side(found.digest.bounds()) * facts.crs.metres / most > 1.5e6;
    throw InputError(prose(about(facts), facts.crs.name, " is not true to scale at ", in_words(at),
                           ": a metre on the ground measures ",
                           rounded(least) == rounded(most) ? "" : message(rounded(least), " to "),
                           rounded(most), " m on the map\nFor true distances and areas, pass ",
                           "to-crs"_option, is_wide ? "=EPSG:4326" : "=utm",
                           ". To keep the map's own, pass ", flat_option(facts), "."));
  }
}

void far_outliers(const PointFacts& facts, Findings& found) {
  const Digest& digest = found.digest;
  if (!facts.purpose.sets_extent || digest.sample.size() < 4) return;
  const Position middle = digest.middle();
  const bool wraps = (facts.crs.geographic || found.in_degrees) && !facts.purpose.keeps_flat;
  std::vector<Position> places;
  const auto add = [&](Position at) {
    places.push_back({wraps ? turned_towards(at.x, middle.x) : at.x, at.y});
  };
  const auto distance = [&](Position at) {
    return std::max(std::abs(at.x - middle.x), std::abs(at.y - middle.y));
  };
  for (const SampledSite& site : digest.sample) add(site.at);
  std::ranges::sort(places, {}, distance);
  // The core is the box of the locations nearest to the middle: four fifths of many, or two thirds
  // of a few.
  const std::size_t in_core = places.size() - places.size() / (places.size() < 20 ? 3 : 5);
  Bounds core = no_box;
  for (std::size_t i = 0; i < in_core; ++i) core = joined(core, box_at(places[i]));
  const PointSet outermost = digest.outermost();
  for (std::size_t i = 0; i < outermost.size(); ++i) add({outermost.x[i], outermost.y[i]});
  std::ranges::sort(places, {}, distance);
  const double size = longer_side(core);

  Bounds site = core;
  Bounds all = core;
  for (const Position at : places) {
    // The site goes on for as long as its points follow each other closely.
    if (squared_gap(site, box_at(at)) <= size * size) site = joined(site, box_at(at));
    all = joined(all, box_at(at));
  }
  if (longer_side(all) <= 10 * longer_side(site)) return;
  // Several points on the outskirts, or one beside a handful, may well belong to the survey, so
  // those must lie farther out.
  const auto is_another_far = [&](Position at) {
    return at != places.back() && squared_gap(site, box_at(at)) > 0;
  };
  const bool is_lone = digest.sample.size() >= 20 && std::ranges::none_of(places, is_another_far);
  if (!is_lone && distance(places.back()) <= 20 * size) return;
  throw InputError(
      prose(about(facts), "most points lie near ", in_words(middle), ", and some as far away as ",
            in_words(places.back()),
            ", so the raster would be nearly all empty ground\nTo map the main site, pass ",
            extent_around(site), ". To map them all, pass ", extent_around(all), "."));
}

}  // namespace check_rows

}  // namespace idwgrid
