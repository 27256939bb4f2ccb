#include "io/read/columns.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>

#include "base/compiler.hpp"
#include "base/numbers.hpp"
#include "idwgrid/errors.hpp"
#include "io/table/encoding.hpp"
#include "io/table/records.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

template <typename Test>
std::vector<std::size_t> names_that(const std::vector<std::string>& names, Test test) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty() && test(names[i])) found.push_back(i);
  }
  return found;
}

std::optional<std::size_t> column_named(const std::vector<std::string>& names,
                                        const std::string& choice, const std::string& file) {
  auto found = names_that(names, [&](const std::string& name) { return name == choice; });
  if (found.empty()) {
    found = names_that(
        names, [&](const std::string& name) { return lower_case(name) == lower_case(choice); });
  }
  if (found.size() > 1) {
    refuse_columns(names, file, prose("several columns are named ", shown(choice)),
                   prose("Give the column's number"));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::size_t column_numbered(const std::vector<std::string>& names, const std::string& choice,
                            const std::string& file) {
  std::size_t number = 0;
  const char* end = choice.data() + choice.size();
  if (number_from_chars(choice.data(), end, number).ptr != end || number < 1 ||
      number > names.size()) {
    refuse_columns(names, file, prose("there is no column ", shown(choice)),
                   prose("Give a name or a number"));
  }
  return number - 1;
}

bool matches_glob(std::string_view name, std::string_view glob) {
  // Only the last star ever needs to take more.
  std::size_t star = std::string_view::npos;
  std::size_t star_end = 0;
  std::size_t g = 0;
  for (std::size_t n = 0; n < name.size();) {
    if (g < glob.size() && glob[g] == '*') {
      star = g++;
      star_end = n;
    } else if (g < glob.size() && (glob[g] == '?' || glob[g] == name[n])) {
      ++g;
      ++n;
    } else if (star != std::string_view::npos) {
      g = star + 1;
      n = ++star_end;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == std::string_view::npos;
}

std::vector<std::size_t> columns_in_range(const std::vector<std::string>& names,
                                          const std::string& range, const std::string& file) {
  const std::size_t dots = range.find("..");
  const std::string from = range.substr(0, dots);
  const std::string to = range.substr(dots + 2);
  // Where the days are named 1 to 365, 4..368 still counts columns at both ends.
  const bool counts = text::is_number(from) && text::is_number(to) &&
                      !(column_named(names, from, file) && column_named(names, to, file));
  const auto place = [&](const std::string& end) {
    return counts ? column_numbered(names, end, file) : find_column(names, end, file);
  };
  const std::size_t first = place(from);
  const std::size_t last = place(to);
  if (last < first) {
    refuse_columns(names, file, prose("the range ", shown(range), " runs backwards"),
                   prose("Give the earlier column first"));
  }
  std::vector<std::size_t> found;
  for (std::size_t i = first; i <= last; ++i) found.push_back(i);
  return found;
}

}  // namespace

std::size_t find_column(const std::vector<std::string>& names, const std::string& choice,
                        const std::string& file) {
  if (const auto named = column_named(names, choice, file)) return *named;
  return column_numbered(names, choice, file);
}

std::vector<std::size_t> find_columns(const std::vector<std::string>& names,
                                      const std::vector<std::string>& choices,
                                      const std::string& file,
                                      const std::vector<std::size_t>& taken) {
  const std::set<std::size_t> passed_over(taken.begin(), taken.end());
  std::vector<std::size_t> chosen;
  for (const std::string& choice : choices) {
    const bool is_name = column_named(names, choice, file).has_value();
    std::vector<std::size_t> found;
    if (!is_name && choice.find_first_of("*?") != std::string::npos) {
      found = names_that(names, [&](const std::string& name) {
        return matches_glob(lower_case(name), lower_case(choice));
      });
      std::erase_if(found, [&](std::size_t i) { return passed_over.contains(i); });
      if (found.empty()) {
        refuse_columns(names, file, prose("no column of values matches ", shown(choice)),
                       prose("Use * for any text and ? for one character"));
      }
    } else if (!is_name && choice.find("..") != std::string::npos) {
      found = columns_in_range(names, choice, file);
    } else {
      found = {find_column(names, choice, file)};
    }
    chosen.insert(chosen.end(), found.begin(), found.end());
  }
  return chosen;
}

void refuse_columns(const std::vector<std::string>& names, const std::string& file,
                    const Prose& cause, const Prose& remedy) {
  constexpr std::size_t max_listed = 40;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), max_listed); ++i) {
    list += message(i == 0 ? "" : ", ", i + 1);
    if (!names[i].empty()) list += ' ' + shown(names[i]);
  }
  if (names.size() > max_listed) list += message(", and so on to ", names.size());
  // The name that was asked for may be among these.
  const auto foreign = std::ranges::find_if_not(names, is_utf8);
  const Prose encoding =
      foreign == names.end() ? Prose{} : prose("\n", text::encoding_fault(*foreign));
  throw InputError(prose(Location{file}, cause, "\n", remedy, ". ",
                         names.empty() ? "There are no columns" : "The columns are ", list, ".",
                         encoding));
}

}  // namespace idwgrid
