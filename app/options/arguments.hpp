// A command's options, and what the user gave for them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace idwgrid::app {

struct Option {
  /// "cell", or "output,o" with a short form.
  std::string name;
  /// What the value is called in the help. Empty for a switch.
  std::string value;
  std::string help;
  bool repeats = false;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

struct Syntax {
  std::string command;
  std::string usage;
  std::string description;
  std::vector<OptionGroup> groups;
  /// Whether one word or more must be no option. Otherwise none may be.
  bool takes_inputs = false;
};

/// Everything here throws UsageError, which names the option.
class Arguments {
 public:
  /// Nothing where the user asked for help, which is then printed.
  [[nodiscard]] static std::optional<Arguments> parse(const Syntax& syntax,
                                                      const std::vector<std::string>& words);

  [[nodiscard]] const std::vector<std::string>& inputs() const { return inputs_; }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  [[nodiscard]] std::optional<std::size_t> count(const std::string& name) const;

  /// What stands between commas, without leading spaces; nothing where the option wasn't given.
  [[nodiscard]] std::vector<std::string_view> parts(const std::string& name) const;

  /// From `fewest` to `most` values between commas, or none where the option wasn't given. `form`
  /// describes them in an error.
  template <typename Number>
  [[nodiscard]] std::vector<Number> list(const std::string& name, std::size_t fewest,
                                         std::size_t most, std::string_view form) const;

  /// As if the option had been given with this value, or not at all.
  [[nodiscard]] Arguments with(const std::string& name,
                               std::optional<std::string_view> value) const;

  /// Says that the option takes `form`, and not what was given.
  [[noreturn]] void refuse(const std::string& name, std::string_view form) const;

 private:
  std::vector<std::string> inputs_;
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace idwgrid::app
