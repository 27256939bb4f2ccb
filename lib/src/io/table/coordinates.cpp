#include "io/table/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"
#include "io/read/columns.hpp"
#include "io/table/names.hpp"

namespace idwgrid::text {
namespace {

/// Whether more than half of the cells that aren't missing pass the test.
template <typename Test>
bool mostly(Sample rows, std::size_t column, const std::optional<PairColumn>& pair, Test test) {
  std::ptrdiff_t lead = 0;
  for (const Record& row : rows) {
    const std::string_view cell = cell_in(row, column, pair);
    if (!is_missing(cell)) lead += test(cell) ? 1 : -1;
  }
  return lead > 0;
}

double size_of(std::string_view cell) {
  const Readings number = readings(cell);
  return std::abs(number.point.value_or(number.comma.value_or(0)));
}

std::size_t whole_digits(std::string_view cell) {
  return static_cast<std::size_t>(std::ranges::count_if(
      cell.substr(0, cell.find_first_of(".,")), [](char c) { return c >= '0' && c <= '9'; }));
}

CellFault unlike_the_others(std::string_view packed) {
  return {prose("holds ", shown(packed),
                ", which is unlike the other angles\nWrite it as they are, with every leading "
                "zero, as in 00330.3W.")};
}

/// The one column that holds pairs: of WKT, or else of any kind. "100 200" may be a number and
/// "2024/01" a month, so they count only under a name for a location.
std::optional<std::size_t> column_of_pairs(Sample rows, const std::vector<Column>& columns) {
  std::vector<std::size_t> points;
  std::vector<std::size_t> pairs;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_location = has_word(columns[i].name,
                                      " xy yx coord coords coordinates coordinate location "
                                      "position point latlon latlong latlng lonlat lnglat lat ");
    if (mostly(rows, i, {},
               [](std::string_view cell) { return pair_in(cell).value_or(Pair{}).is_wkt; }))
      points.push_back(i);
    if (mostly(rows, i, {}, [&](std::string_view cell) {
          const std::optional<Pair> pair = pair_in(cell);
          return pair && (is_location || pair->is_certain ||
                          (std::ranges::count(cell, '.') == 2 && !is_number(cell)));
        }))
      pairs.push_back(i);
  }
  if (!points.empty()) pairs = points;
  return pairs.size() == 1 ? std::optional(pairs[0]) : std::nullopt;
}

/// Whether y is written first, where the cells or the name say.
std::optional<bool> starts_with_y(const Pair& pair, const std::string& name) {
  if (pair.is_wkt) return false;
  if (const auto first = angle_in(pair.parts[0]); first && first->axis)
    return first->axis == Axis::y;
  std::string letters;
  for (const std::string& word : words_of(name)) {
    if (is_listed(word, " xy lonlat longlat lnglat ")) return false;
    if (is_listed(word, " yx latlon latlong latlng ")) return true;
    if (is_usual_name(word, Axis::x)) letters += 'x';
    if (is_usual_name(word, Axis::y)) letters += 'y';
  }
  return letters.size() == 2 && letters[0] != letters[1] ? std::optional(letters[0] == 'y')
                                                         : std::nullopt;
}

/// The column whose parts `options` ask for, or that stands in for the usual columns.
std::optional<std::size_t> wanted_pair(Sample rows, const std::vector<Column>& columns,
                                       const ReadOptions& options) {
  if (!options.columns.empty()) return std::nullopt;
  if (options.x.empty() && options.y.empty()) {
    const auto names_axis = [](const Column& column) {
      return std::ranges::any_of(std::array{Axis::x, Axis::y}, [&](Axis axis) {
        return is_usual_name(column.name, axis) || is_rarer_name(column.name, axis);
      });
    };
    return std::ranges::count_if(columns, names_axis) >= 2 ? std::nullopt
                                                           : column_of_pairs(rows, columns);
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string name =
        lower_case(columns[i].name.empty() ? message("column", i + 1) : columns[i].name);
    const std::string x = lower_case(options.x);
    const bool names_both = options.x == options.y && (x == name || x == message(i + 1));
    if ((names_both || x == name + ".1" || x == name + ".2") &&
        mostly(rows, i, {}, [](std::string_view cell) { return pair_in(cell).has_value(); }))
      return i;
  }
  return std::nullopt;
}

}  // namespace

std::string_view cell_in(const Record& row, std::size_t column,
                         const std::optional<PairColumn>& pair) {
  if (!pair || column < pair->first_part) return row.at(column);
  const std::string_view cell = row.at(pair->column);
  const std::optional<Pair> parts = pair_in(cell);
  return parts && parts->srid == pair->srid ? parts->parts[column - pair->first_part] : cell;
}

std::optional<PairColumn> split_pair(Sample rows, std::vector<Column>& columns,
                                     ReadOptions& options, const std::string& file,
                                     std::vector<Prose>& warnings) {
  const std::optional<std::size_t> column = wanted_pair(rows, columns, options);
  if (!column) return std::nullopt;
  const auto example = std::ranges::find_if(rows, [&](const Record& row) {
    return !pair_in(row.at(*column)).value_or(Pair{}).parts[0].empty();
  });
  if (example == rows.end()) return std::nullopt;
  const Pair first = pair_in(example->at(*column)).value_or(Pair{});
  const PairColumn pair{*column, columns.size(), std::string(first.srid)};
  const bool is_named = !columns[*column].name.empty();
  const std::string name = is_named ? columns[*column].name : message("column", *column + 1);
  const std::array parts{name + ".1", name + ".2"};

  const bool has_z =
      std::ranges::any_of(columns, [](const Column& other) { return is_value_name(other.name); });
  columns[*column].is_part = true;
  for (const std::string& part : parts)
    columns.push_back({.name = part, .numbers = rows.size(), .is_part = true});
  // Many writers give flat points a z of 0, which is then no measurement.
  if (std::ranges::any_of(rows, [&](const Record& row) {
        return size_of(cell_in(row, pair.first_part + 2, pair)) != 0;
      })) {
    columns.push_back({.name = has_z ? "geometry_z" : "z", .numbers = rows.size()});
  }
  if (options.x != options.y) return pair;

  std::optional<bool> y_first = starts_with_y(first, name);
  if (!y_first) {
    const auto choice = [&](std::size_t x) {
      const char* quote = name.find(' ') == std::string::npos ? "" : "'";
      return prose("x"_option, " ", quote, parts[x], quote, " ", "y"_option, " ", quote,
                   parts[1 - x], quote);
    };
    const Prose holds = prose(Location{file}, "column ", shown(name),
                              " holds both coordinates, as in ", shown(example->at(*column)));
    if (std::ranges::all_of(rows, [&](const Record& row) {
          return size_of(cell_in(row, pair.first_part, pair)) <= 90;
        })) {
      const Prose degrees = prose(", with ", "crs"_option, " EPSG:4326 for degrees.");
      throw InputError(prose(holds, ", and either may come first\nPass ", choice(1),
                             " if the latitude or y does, or else ", choice(0), degrees));
    }
    warnings.push_back(
        prose(holds, ", and x is taken to come first\nIf y does, pass ", choice(1), "."));
  }
  options.x = parts[y_first.value_or(false) ? 1 : 0];
  options.y = parts[y_first.value_or(false) ? 0 : 1];
  return pair;
}

Coordinates::Coordinates(std::array<std::size_t, 2> chosen, std::optional<PairColumn> pair,
                         Sample rows, const Record* units, std::vector<Column>& columns,
                         const std::string& file)
    : both_{{{chosen[0]}, {chosen[1]}}}, pair_(std::move(pair)) {
  const std::string& x = columns[chosen[0]].name;
  const std::string& y = columns[chosen[1]].name;
  named_as_degrees_ = suggests_degrees(x, Axis::x) && suggests_degrees(y, Axis::y);
  const auto holds = [&](std::size_t column, bool certainly) {
    return mostly(rows, column, pair_, [&](std::string_view cell) {
      const auto angle = angle_in(cell);
      return angle && (angle->is_certain || !certainly);
    });
  };
  are_angles_ = holds(chosen[0], true) || holds(chosen[1], true) ||
                (holds(chosen[0], false) && holds(chosen[1], false));
  if (pair_ || (named_as_degrees_ && find_packed(rows, columns))) return;
  find_parts(rows, columns);
  for (const Axis axis : {Axis::x, Axis::y}) {
    const std::size_t column = of(axis).column;
    const std::string_view unit = units == nullptr ? "" : units->at(column);
    find_direction(axis, columns[column].name + (unit.empty() ? "" : message(" (", unit, ")")),
                   rows, file);
  }
}

/// Both must be packed. A spreadsheet drops the zeros of 00330.3, which then passes for degrees.
bool Coordinates::find_packed(Sample rows, std::vector<Column>& columns) {
  const auto are_packed = [&](std::size_t cells) {
    return std::ranges::all_of(both_, [&](const Coordinate& one) {
      const auto is_packed = [&](const Record& row) {
        return packed_angle_in(message(row.at(one.column), cells > 1 ? row.at(one.column + 1) : ""))
            .has_value();
      };
      return one.column + cells <= columns.size() &&
             2 * std::ranges::count_if(rows, is_packed) > std::ssize(rows);
    });
  };
  if (!are_packed(1)) {
    if (!are_packed(2)) return false;
    for (Coordinate& one : both_) columns[one.hemisphere.emplace(one.column + 1)].is_part = true;
  }
  return are_angles_ = are_packed_ = true;
}

/// Takes a column for a part only where its name or the other coordinate bears that out: S and N
/// may be yes and no, and "min" a temperature.
void Coordinates::find_parts(Sample rows, std::vector<Column>& columns) {
  std::array<Coordinate, 2> found = both_;
  std::array<bool, 2> is_named{};
  for (const Axis axis : {Axis::x, Axis::y}) {
    const std::size_t which = axis == Axis::x ? 0 : 1;
    Coordinate& coordinate = found[which];
    const auto all = [&](std::size_t column, auto test) {
      return column < columns.size() && column != both_[1 - which].column &&
             mostly(rows, column, {}, test);
    };
    const auto is_hemisphere = [&](std::string_view cell) {
      return hemisphere_in(cell).value_or(Angle{}).axis == axis;
    };
    const auto is_fraction = [](std::string_view cell) {
      return angle_in(message("0 ", cell)) || angle_in(message("0 0 ", cell));
    };
    if (!all(coordinate.column, [](std::string_view cell) { return size_of(cell) <= 360; })) return;

    std::size_t next = coordinate.column + 1;
    for (const std::string_view unit :
         {" m min mins minute minutes minuten minutos latm lonm longm latmin lonmin longmin ",
          " s sec secs second seconds sek sekunden seg segundos lats lons longs latsec lonsec "
          "longsec "}) {
      const bool follows_whole = all(next - 1, [](std::string_view cell) {
        return cell.find_first_of(".,") == std::string_view::npos;
      });
      if (!follows_whole || !all(next, is_fraction)) break;
      const bool is_shown =
          columns[next].name.empty() &&
          (columns[next].texts > 0 || all(next + 1, is_hemisphere) ||
           all(next + 2, is_hemisphere) || all(coordinate.column - 1, is_hemisphere));
      if (!is_shown && !has_word(columns[next].name, unit)) break;
      coordinate.fractions.push_back(next++);
    }
    if (all(next, is_hemisphere)) coordinate.hemisphere = next;
    if (!coordinate.hemisphere && all(coordinate.column - 1, is_hemisphere))
      coordinate.hemisphere = coordinate.column - 1;
    for (std::size_t i = 0; i < columns.size() && !is_named[which]; ++i) {
      const std::string& name = columns[i].name;
      std::string letters;
      for (const std::string& word : words_of(name)) letters += word;
      is_named[which] =
          (is_listed(letters, " ns ew we ") || letters.find("hem") != std::string::npos ||
           suggests_degrees(name, axis)) &&
          all(i, is_hemisphere);
      if (is_named[which]) coordinate.hemisphere = i;
    }
  }
  const bool both_have_fractions = !found[0].fractions.empty() && !found[1].fractions.empty();
  const bool both_have_letters = found[0].hemisphere && found[1].hemisphere;
  for (std::size_t i = 0; i < 2; ++i) {
    if (both_have_fractions) both_[i].fractions = found[i].fractions;
    if (both_have_letters || is_named[i]) both_[i].hemisphere = found[i].hemisphere;
    for (const std::size_t column : both_[i].fractions) columns[column].is_part = true;
    if (const auto column = both_[i].hemisphere) columns[*column].is_part = true;
  }
  are_angles_ |= both_have_fractions || both_have_letters;
}

void Coordinates::find_direction(Axis axis, const std::string& title, Sample rows,
                                 const std::string& file) {
  Coordinate& coordinate = both_[axis == Axis::x ? 0 : 1];
  const bool is_x = axis == Axis::x;
  const bool says_so = has_word(title, is_x ? " w west oeste ouest ovest degw lonw longw "
                                            : " s south sur sul sud süd degs ") &&
                       !has_word(title, is_x ? " e east " : " n north ");
  // "W negative" and "-W" describe the usual signs, and west_lon is the side of a box.
  const std::string lower = lower_case(title);
  const bool means_other =
      has_word(title, " neg negative negativ negativo minus ") || lower.starts_with("west_") ||
      lower.starts_with("south_") ||
      std::ranges::any_of(std::array{"(-", "-)", "=", "[-", "-]"},
                          [&](const char* sign) { return lower.find(sign) != std::string::npos; });
  if (!says_so || means_other || coordinate.hemisphere || !suggests_degrees(title, axis)) return;

  std::string_view negative;
  std::string_view positive;
  for (const Record& row : rows) {
    const std::string_view cell = row.at(coordinate.column);
    const std::optional<Angle> angle = angle_in(cell);
    if ((angle && angle->axis) || size_of(cell) > 360) return;
    if (angle ? angle->degrees == 0 : size_of(cell) == 0) continue;
    (cell.starts_with('-') || cell.starts_with("\u2212") ? negative : positive) = cell;
  }
  if (!negative.empty() && !positive.empty()) {
    throw InputError(prose(Location{file}, "column ", shown(title), " counts to the ",
                           is_x ? "west" : "south", ", and holds both ", shown(positive), " and ",
                           shown(negative), "\nMake ", is_x ? "west" : "south",
                           " negative throughout, and take the direction out of the header."));
  }
  // Negative numbers under such a header have their sign already.
  coordinate.is_reversed = !positive.empty();
}

bool Coordinates::are_plain() const {
  return !pair_ && !are_packed_ && std::ranges::all_of(both_, [](const Coordinate& one) {
    return one.fractions.empty() && !one.hemisphere;
  });
}

std::optional<CellFault> Coordinates::read(const Record& row, Axis axis, const CellReader& cells,
                                           double& value) const {
  const Coordinate& coordinate = of(axis);
  std::string_view cell = cell_in(row, coordinate.column, pair_);
  std::string joined;
  if (!coordinate.fractions.empty() && !cells.is_missing(cell)) {
    // The sign keeps "40 150" from passing for a number.
    joined = is_number(cell) ? std::string(cell) + "\u00B0" : cell;
    for (const std::size_t column : coordinate.fractions) {
      const bool is_left_out = row.at(column).empty() && column != coordinate.fractions.front();
      if (!is_left_out) joined.append(" ").append(row.at(column).empty() ? "?" : row.at(column));
    }
    cell = joined;
  } else if (are_packed_ && coordinate.hemisphere && !cells.is_missing(cell)) {
    cell = joined = message(cell, row.at(*coordinate.hemisphere));
  }
  const Angles taken = are_packed_         ? Angles::packed
                       : are_angles_       ? Angles::any
                       : named_as_degrees_ ? Angles::certain
                                           : Angles::none;
  if (auto fault = read_coordinate(cell, axis, taken, cells, value)) return fault;
  if (are_packed_ && axis == Axis::x && !std::isnan(value)) {
    // Without its zeros, 0033018W would pass for degrees and minutes.
    const std::size_t in_latitude = whole_digits(row.at(of(Axis::y).column));
    if (in_latitude > 0 && whole_digits(cell) != in_latitude + 1) return unlike_the_others(cell);
  }
  if (!coordinate.hemisphere || std::isnan(value)) return std::nullopt;
  const std::string_view letter = row.at(*coordinate.hemisphere);
  const std::optional<Angle> side = hemisphere_in(letter);
  if (!side || side->axis != axis) {
    return CellFault{prose("has ", shown(letter), " for its hemisphere\nWrite ",
                           axis == Axis::x ? "E or W." : "N or S.")};
  }
  if (side->degrees < 0) value = -std::abs(value);
  return std::nullopt;
}

std::optional<CellFault> read_coordinate(std::string_view cell, Axis axis, Angles taken,
                                         const CellReader& cells, double& value) {
  const bool is_packed = taken == Angles::packed;
  if (cells.read_number(cell, value) && (!is_packed || std::isnan(value))) return std::nullopt;
  if (taken == Angles::none) return cells.fault(cell, false);
  const std::optional<Angle> angle = is_packed ? packed_angle_in(cell) : angle_in(cell);
  if (!angle && is_packed) return unlike_the_others(cell);
  if (!angle || (!angle->is_certain && taken == Angles::certain)) {
    CellFault fault = cells.fault(cell, false);
    if (has_digit(cell) && !is_number(cell) && fault.cause.parts.size() == 1) {
      fault.cause = prose("holds ", shown(cell),
                          ", which is not a number or an angle\nWrite it as -3.5, 3.5W, "
                          "3\u00B030'00\"W or -3:30:00.");
    }
    return fault;
  }
  if (angle->axis && angle->axis != axis) {
    return CellFault{
        prose("holds ", shown(cell), ", which is a ", axis == Axis::x ? "latitude" : "longitude",
              "\nGive the longitude's column as ", "x"_option, " and the latitude's as ",
              "y"_option, ", such as ", "x"_option, " 2 ", "y"_option, " 1."),
        false};
  }
  value = angle->degrees;
  return std::nullopt;
}

}  // namespace idwgrid::text
