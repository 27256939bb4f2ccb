#include "base/find_columns.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/compiler.hpp"
#include "idwgrid/errors.hpp"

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

std::optional<std::size_t> column_numbered(const std::vector<std::string>& names,
                                           const std::string& choice) {
  std::size_t number = 0;
  const char* end = choice.data() + choice.size();
  const bool is_number = number_from_chars(choice.data(), end, number).ptr == end;
  return is_number && number >= 1 && number <= names.size() ? std::optional(number - 1)
                                                            : std::nullopt;
}

[[noreturn]] void refuse_name_or_number(const std::vector<std::string>& names,
                                        const std::string& choice, const std::string& file) {
  refuse_columns(names, file,
                 prose(shown(choice), " may go by the columns' names or by their numbers"),
                 prose("Write name:", choice, " or column:", choice));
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
                                          const std::string& range, const std::string& file,
                                          const std::vector<std::size_t>& taken) {
  std::string from = range.substr(0, range.find(".."));
  std::string to = range.substr(from.size() + 2);
  const auto start = column_numbered(names, from);
  const auto end = column_numbered(names, to);
  const bool are_names = column_named(names, from, file) && column_named(names, to, file);
  const auto is_within = [&](std::size_t i) { return i >= start && i <= end; };
  if (are_names && start && end && names[*start] != from && std::ranges::none_of(taken, is_within))
    refuse_name_or_number(names, range, file);
  // Where the days are named 1 to 365, 4..368 still counts columns at both ends.
  if (are_names || (start && end)) from.insert(0, are_names ? "name:" : "column:");
  for (const std::string kind : {"name:", "column:"}) {
    if (from.starts_with(kind) && !to.starts_with(kind)) to.insert(0, kind);
  }
  const std::size_t first = find_column(names, from, file);
  const std::size_t last = find_column(names, to, file);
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
                        const std::string& file, const std::vector<std::size_t>& taken) {
  auto named = column_named(names, choice, file);
  auto numbered = column_numbered(names, choice);
  if (named && numbered && named != numbered && std::ranges::count(taken, *numbered) == 0)
    refuse_name_or_number(names, choice, file);
  if (!named && choice.starts_with("name:")) named = column_named(names, choice.substr(5), file);
  if (choice.starts_with("column:")) numbered = column_numbered(names, choice.substr(7));
  if (named || numbered) return named ? *named : *numbered;
  refuse_columns(names, file, prose("there is no column ", shown(choice)),
                 prose("Give a name or a number"));
}

std::vector<std::size_t> find_columns(const std::vector<std::string>& names,
                                      const std::vector<std::string>& choices,
                                      const std::string& file,
                                      const std::vector<std::size_t>& taken) {
  std::vector<std::size_t> chosen;
  for (const std::string& choice : choices) {
    const bool is_name = column_named(names, choice, file).has_value();
    std::vector<std::size_t> found;
    if (!is_name && choice.find_first_of("*?") != std::string::npos) {
      found = names_that(names, [&](const std::string& name) {
        return matches_glob(lower_case(name), lower_case(choice));
      });
      std::erase_if(found, [&](std::size_t i) { return std::ranges::count(taken, i) > 0; });
      if (found.empty()) {
        refuse_columns(names, file, prose("no column of values matches ", shown(choice)),
                       prose("Use * for any text and ? for one character"));
      }
    } else if (!is_name && choice.find("..") != std::string::npos) {
      found = columns_in_range(names, choice, file, taken);
    } else {
      found = {find_column(names, choice, file, taken)};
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
  const Prose encoding =
      std::ranges::all_of(names, is_utf8)
          ? Prose{}
          : prose("\nSome names aren't UTF-8 text. Name their encoding, such as ",
                  "encoding"_option, " CP1252 or ", "encoding"_option, " UTF-16.");
  throw InputError(prose(Location{file}, cause, "\n", remedy, ". ",
                         names.empty() ? "There are no columns" : "The columns are ", list, ".",
                         encoding));
}

}  // namespace idwgrid
