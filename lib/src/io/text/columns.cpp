#include "io/text/columns.hpp"

#include <algorithm>
#include <charconv>

#include "io/text/records.hpp"
#include "model/checks.hpp"

namespace idwgrid::text {
namespace {

// Lists of bare names, with a space on either side of each.
struct Axis {
  std::string_view letter;
  std::string_view usual;
  /// Counts only where there is no usual name, since "n" may as well be a count.
  std::string_view initial;
};
constexpr Axis x_axis{
    "x",
    " x xcoord xcoordinate coordx pointx utmx utme east easting eastings lon long lng longitude ",
    " e "};
constexpr Axis y_axis{
    "y", " y ycoord ycoordinate coordy pointy utmy utmn north northing northings lat latitude ",
    " n "};
constexpr std::string_view value_names = " z value ";
constexpr std::string_view label_names =
    " id fid oid gid objectid index no nr number p pt point pointid pointno pointnumber name "
    "station stationid site siteid sampleid code ";

/// "X_Coord (m)" as "xcoord".
std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name.substr(0, name.find_first_of("([")));
  for (const std::string_view unit : {"_m", " m", "_ft", " ft", "_deg", "_dd"}) {
    if (bare.ends_with(unit)) bare.resize(bare.size() - unit.size());
  }
  std::erase_if(bare, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
  return bare;
}

bool is_among(std::string_view list, std::string_view name) {
  return list.find(' ' + bare_name(name) + ' ') != std::string_view::npos;
}

class Chooser {
 public:
  Chooser(const std::vector<Column>& columns, const std::string& file)
      : columns_(columns), file_(file) {}

  [[nodiscard]] bool has_names() const {
    return !matching([](const Column& column) { return !column.name.empty(); }).empty();
  }

  [[nodiscard]] std::size_t given(const std::string& choice) const {
    auto found = matching([&](const Column& column) { return column.name == choice; });
    if (found.empty()) {
      found = matching(
          [&](const Column& column) { return lower_case(column.name) == lower_case(choice); });
    }
    if (found.size() == 1) return found[0];
    if (found.size() > 1) {
      fail(message("several columns are named ", shown(choice)), "Give the column's number");
    }
    std::size_t number = 0;
    const char* end = choice.data() + choice.size();
    if (std::from_chars(choice.data(), end, number).ptr != end || number < 1 ||
        number > columns_.size()) {
      fail(message("there is no column ", shown(choice)), "Give a name or a number");
    }
    return number - 1;
  }

  [[nodiscard]] std::size_t coordinate(const Axis& axis) const {
    auto found = named(axis.usual);
    if (found.empty()) found = named(axis.initial);
    if (found.size() == 1) return found[0];
    fail(message(found.empty() ? "no column has" : "several columns have", " a usual name for ",
                 axis.letter),
         "Choose with --x and --y");
  }

  [[nodiscard]] std::size_t value(std::size_t x, std::size_t y) const {
    const bool with_names = has_names();
    const auto others = [&](auto wanted) {
      auto found = matching([&](const Column& column) {
        const bool is_label =
            with_names && (column.name.empty() || is_among(label_names, column.name));
        return !is_label && wanted(column);
      });
      std::erase_if(found, [&](std::size_t index) { return index == x || index == y; });
      return found;
    };
    auto found = others([](const Column& column) { return is_among(value_names, column.name); });
    if (found.empty()) found = others([](const Column& column) { return column.numbers > 0; });
    // A lone column without numbers is still the one meant, and reading it says what is wrong.
    if (found.empty()) found = others([](const Column&) { return true; });
    if (found.size() == 1) return found[0];
    fail(found.empty() ? "no column looks like the value" : "several columns could be the value",
         "Choose with --value");
  }

  [[noreturn]] void fail(const std::string& cause, std::string_view remedy) const {
    constexpr std::size_t most_listed = 40;
    std::string list;
    for (std::size_t i = 0; i < std::min(columns_.size(), most_listed); ++i) {
      list += message(i == 0 ? "" : ", ", i + 1);
      if (!columns_[i].name.empty()) list += ' ' + shown(columns_[i].name);
    }
    if (columns_.size() > most_listed) list += message(", and so on to ", columns_.size());
    throw InputError(message(file_, ": ", cause, "\n", remedy, ". The columns are ", list, "."));
  }

 private:
  template <typename Test>
  [[nodiscard]] std::vector<std::size_t> matching(Test test) const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (test(columns_[i])) found.push_back(i);
    }
    return found;
  }

  [[nodiscard]] std::vector<std::size_t> named(std::string_view list) const {
    return matching([&](const Column& column) { return is_among(list, column.name); });
  }

  const std::vector<Column>& columns_;
  const std::string& file_;
};

}  // namespace

std::size_t names_recognised(const std::vector<std::string_view>& names,
                             const ReadOptions& options) {
  const auto has_given = [&](const std::string& choice) {
    // A column's number could match a cell of data.
    if (choice.find_first_not_of("0123456789") == std::string::npos) return false;
    return std::ranges::any_of(
        names, [&](std::string_view name) { return lower_case(name) == lower_case(choice); });
  };
  const auto has_axis = [&](const Axis& axis, const std::string& choice) {
    return has_given(choice) || std::ranges::any_of(names, [&](std::string_view name) {
             return is_among(axis.usual, name) || is_among(axis.initial, name);
           });
  };
  return static_cast<std::size_t>(std::ranges::count_if(options.values, has_given)) +
         (has_axis(x_axis, options.x) ? 1 : 0) + (has_axis(y_axis, options.y) ? 1 : 0);
}

std::vector<std::size_t> choose_columns(const std::vector<Column>& columns,
                                        const ReadOptions& options, const std::string& file) {
  const Chooser chooser(columns, file);
  const bool by_name = chooser.has_names();
  if (!by_name && columns.size() != 3 && (options.x.empty() || options.y.empty())) {
    chooser.fail(message("the ", columns.size(),
                         " columns have no names, and easting may come before or after northing"),
                 "Give their numbers, such as --x 3 --y 2 --value 4 for PNEZD");
  }
  const auto coordinate = [&](const std::string& choice, const Axis& axis, std::size_t place) {
    if (!choice.empty()) return chooser.given(choice);
    return by_name ? chooser.coordinate(axis) : place;
  };
  const std::size_t x = coordinate(options.x, x_axis, 0);
  const std::size_t y = coordinate(options.y, y_axis, 1);
  if (x == y) chooser.fail(message("x and y are both column ", x + 1), "Choose with --x and --y");

  std::vector<std::size_t> chosen{x, y};
  for (const std::string& choice : options.values) chosen.push_back(chooser.given(choice));
  if (options.values.empty()) chosen.push_back(chooser.value(x, y));
  return chosen;
}

}  // namespace idwgrid::text
