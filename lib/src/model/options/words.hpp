// What was given for one option, and the kinds of value that it can be read as.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/lengths.hpp"

namespace idwgrid {

/// Each reading throws UsageError, which says that the option takes `form`.
class Words {
 public:
  Words(std::string_view option, std::string_view given, const UnitConverter& units)
      : option_(option), given_(given), text_(given), units_(&units) {}

  [[nodiscard]] std::string text() const { return std::string(text_); }
  /// Text that isn't empty.
  [[nodiscard]] std::string name() const;
  /// For a switch, which takes no words.
  [[nodiscard]] bool on() const;
  [[nodiscard]] double number(std::string_view form = "a number") const;
  [[nodiscard]] std::size_t count(std::size_t least = 0, std::string_view alternative = "") const;
  [[nodiscard]] double length(std::string_view form = "a number or a length") const;
  /// "512M", "1.5GB" or "2GiB", all in powers of 1,024; or plain bytes.
  [[nodiscard]] std::size_t bytes() const;

  /// What stands between commas.
  [[nodiscard]] std::vector<Words> parts() const;
  [[nodiscard]] std::vector<Words> parts(std::size_t count, std::string_view form) const;
  [[nodiscard]] std::vector<double> numbers(std::size_t count, std::string_view form) const;
  /// Other words of the same option, such as a piece of these.
  [[nodiscard]] Words part(std::string_view text) const;

  [[noreturn]] void refuse(std::string_view form) const;

 private:
  std::string_view option_;
  std::string_view given_;
  std::string_view text_;
  const UnitConverter* units_;
};

}  // namespace idwgrid
