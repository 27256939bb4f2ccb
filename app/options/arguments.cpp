#include "options/arguments.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>
#include <iostream>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid::app {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 100;

po::options_description described(const Syntax& syntax) {
  po::options_description all(help_width);
  all.add_options()("help,h", "show this help");
  for (const OptionGroup& group : syntax.groups) {
    po::options_description part(group.title, help_width);
    for (const auto& [name, value, help, repeats] : group.options) {
      if (value.empty()) {
        part.add_options()(name.c_str(), help.c_str());
      } else if (repeats) {
        part.add_options()(name.c_str(), po::value<std::vector<std::string>>()->value_name(value),
                           help.c_str());
      } else {
        part.add_options()(name.c_str(), po::value<std::string>()->value_name(value), help.c_str());
      }
    }
    all.add(part);
  }
  return all;
}

}  // namespace

std::optional<Arguments> Arguments::parse(const Syntax& syntax,
                                          const std::vector<std::string>& words) {
  const po::options_description options = described(syntax);
  const std::string way_out =
      message("\n\"idwgrid ", syntax.command, " --help\" shows the options.");
  Arguments arguments;
  try {
    // An abbreviation that works today would break when an option is added.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser(words).options(options).style(style).run();
    po::variables_map refuses_repeats;
    po::store(parsed, refuses_repeats);
    for (const po::option& option : parsed.options) {
      auto& values =
          option.position_key >= 0 ? arguments.inputs_ : arguments.values_[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
  } catch (const po::error& error) {
    throw UsageError(error.what() + way_out);
  }

  if (arguments.has("help")) {
    std::cout << "Usage: idwgrid " << syntax.command << ' ' << syntax.usage << "\n\n"
              << syntax.description << "\n\n"
              << options;
    return std::nullopt;
  }
  if (syntax.takes_inputs && arguments.inputs_.empty())
    throw UsageError("no input was given" + way_out);
  if (!syntax.takes_inputs && !arguments.inputs_.empty()) {
    throw UsageError(message("\"", arguments.inputs_[0], "\" is one input too many", way_out));
  }
  return arguments;
}

std::vector<std::string> Arguments::texts(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(values_.at(name).front()) : std::nullopt;
}

std::vector<std::string_view> Arguments::parts(const std::string& name) const {
  std::vector<std::string_view> found;
  if (!has(name)) return found;
  const std::string_view given = values_.at(name).front();
  for (std::size_t start = 0; start <= given.size();) {
    const std::size_t end = std::min(given.find(',', start), given.size());
    const std::size_t first = std::min(given.find_first_not_of(' ', start), end);
    found.push_back(given.substr(first, end - first));
    start = end + 1;
  }
  return found;
}

template <typename Number>
std::vector<Number> Arguments::list(const std::string& name, std::size_t fewest, std::size_t most,
                                    std::string_view form) const {
  std::vector<Number> numbers;
  if (!has(name)) return numbers;
  for (const std::string_view part : parts(name)) {
    const char* end = part.data() + part.size();
    const auto [stop, error] = std::from_chars(part.data(), end, numbers.emplace_back());
    if (error != std::errc{} || stop != end) refuse(name, form);
  }
  if (numbers.size() < fewest || numbers.size() > most) refuse(name, form);
  return numbers;
}

template std::vector<double> Arguments::list(const std::string&, std::size_t, std::size_t,
                                             std::string_view) const;
template std::vector<std::size_t> Arguments::list(const std::string&, std::size_t, std::size_t,
                                                  std::string_view) const;

std::optional<double> Arguments::number(const std::string& name) const {
  return has(name) ? std::optional(list<double>(name, 1, 1, "a number")[0]) : std::nullopt;
}

std::optional<std::size_t> Arguments::count(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  return list<std::size_t>(name, 1, 1, "a whole number from 0 up")[0];
}

Arguments Arguments::with(const std::string& name, std::optional<std::string_view> value) const {
  Arguments changed = *this;
  changed.values_.erase(name);
  if (value) changed.values_[name].emplace_back(*value);
  return changed;
}

void Arguments::refuse(const std::string& name, std::string_view form) const {
  throw UsageError(
      message("--", name, " takes ", form, ", not \"", values_.at(name).front(), "\""));
}

}  // namespace idwgrid::app
