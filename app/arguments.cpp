#include "arguments.hpp"

#include <algorithm>
#include <boost/program_options.hpp>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "system.hpp"

namespace idwgrid::app {
namespace {

namespace po = boost::program_options;

po::options_description described(const std::vector<OptionInfo>& options) {
  constexpr unsigned width = 100;
  po::options_description all(width);
  all.add_options()("help,h", "show the common options")("help-all", "show all the options");
  for (auto option = options.begin(); option != options.end();) {
    po::options_description group(option->group, width);
    for (const std::string title = option->group; option != options.end() && option->group == title;
         ++option) {
      const std::string name = option->name == "output" ? "output,o" : option->name;
      const po::value_semantic* value = nullptr;
      if (option->value.empty()) {
        value = new po::untyped_value(true);
      } else if (option->repeats) {
        value = po::value<std::vector<std::string>>()->value_name(option->value);
      } else {
        value = po::value<std::string>()->value_name(option->value);
      }
      group.add_options()(name.c_str(), value, option->help.c_str());
    }
    all.add(group);
  }
  return all;
}

void print_help(const Syntax& syntax, bool is_whole) {
  std::vector<OptionInfo> shown;
  for (const std::string& name : syntax.common) {
    shown.push_back(*std::ranges::find(syntax.options, name, &OptionInfo::name));
    shown.back().group = "Common options (--help-all shows " +
                         std::to_string(syntax.options.size() - syntax.common.size()) + " more)";
  }
  std::cout << "Usage: idwgrid " << syntax.command << ' ' << syntax.usage << "\n\n"
            << syntax.description << "\n\n"
            << described(is_whole || shown.empty() ? syntax.options : shown);
}

std::string as_json(const std::vector<OptionInfo>& options) {
  std::ostringstream json;
  json << '[' << std::boolalpha;
  for (const OptionInfo& option : options) {
    json << (&option == options.data() ? "" : ",") << R"({"name":)" << std::quoted(option.name)
         << R"(,"value":)" << std::quoted(option.value) << R"(,"example":)"
         << std::quoted(option.example) << R"(,"help":)" << std::quoted(option.help)
         << R"(,"repeats":)" << option.repeats << '}';
  }
  return json.str() + ']';
}

}  // namespace

std::optional<Request> parse(const Syntax& syntax, const std::vector<std::string>& words) {
  const po::options_description options = described(syntax.options);
  const std::string way_out = "\n\"idwgrid " + syntax.command + " --help-all\" shows the options.";
  Request request;
  try {
    // An abbreviation that works today would break when an option is added.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser(words).options(options).style(style).run();
    po::variables_map refuses_repeats;
    po::store(parsed, refuses_repeats);
    for (const po::option& option : parsed.options) {
      const std::string value = option.value.empty() ? "" : option.value.front();
      if (option.position_key >= 0) {
        for (const std::string& name : expand_wildcards(value)) request.inputs.push_back(name);
      } else {
        request.options.emplace(option.string_key, value);
      }
    }
  } catch (const po::error& error) {
    throw UsageError(error.what() + way_out);
  }

  if (request.options.contains("help") || request.options.contains("help-all")) {
    if (request.options.contains("json")) {
      std::cout << as_json(syntax.options) << '\n';
    } else {
      print_help(syntax, request.options.contains("help-all"));
    }
    return std::nullopt;
  }
  if (syntax.takes_inputs && request.inputs.empty())
    throw UsageError("no input was given" + way_out);
  if (!syntax.takes_inputs && !request.inputs.empty()) {
    throw UsageError('"' + request.inputs[0] + "\" is one input too many" + way_out);
  }
  return request;
}

}  // namespace idwgrid::app
