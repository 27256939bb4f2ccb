// The text of errors, warnings and notes.
//
//   throw InputError(prose(Location{file, line}, "the row is short\nPass ",
//   "skip-bad-rows"_option));
#pragma once

#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "idwgrid/errors.hpp"

namespace idwgrid {

/// Joins words and numbers.
template <typename... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  text.precision(12);
  (text << ... << parts);
  return text.str();
}

/// By its name in the option table.
struct OptionName {
  std::string name;
};

inline OptionName operator""_option(const char* name, std::size_t /*length*/) {
  return {name};
}

/// Another of the product's commands. A front end's wording is given "idwgrid NAME" for it.
struct CommandName {
  std::string name;
};

/// Reads "file:line: ", or "file: " without a line.
struct Location {
  std::string file;
  std::size_t line = 0;
};

/// Reads "file", for a sentence about it.
struct FileName {
  std::string file;
};

/// Text in which the options stand apart, for each front end to word in its own way.
struct detail::Prose {
  using Wording = std::function<std::string(const std::string& option)>;

  /// Words and options by turns, starting and ending with words.
  std::vector<std::string> parts = {""};
  Location location;

  [[nodiscard]] static Prose of(const Error& error);

  void add(const OptionName& option);
  void add(const CommandName& command) { add(OptionName{"idwgrid " + command.name}); }
  void add(const Location& where);
  void add(const FileName& name);
  void add(const Prose& more);
  template <typename Part>
  void add(const Part& part) {
    parts.back() += message(part);
  }

  [[nodiscard]] bool empty() const { return parts.size() == 1 && parts[0].empty(); }
  /// Without a wording, as the command has it.
  [[nodiscard]] std::string text(const Wording& wording = {}) const;
  /// With other options in the place of its own.
  [[nodiscard]] Prose renamed(const Wording& new_name) const;
};

using detail::Prose;

/// As message(), with options, a location and other prose among the parts.
template <typename... Parts>
Prose prose(const Parts&... parts) {
  Prose all;
  (all.add(parts), ...);
  return all;
}

}  // namespace idwgrid
