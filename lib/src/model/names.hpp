// Tables that name the values of an enumeration.
#pragma once

#include <string>
#include <string_view>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {

/// `table` holds pairs of a value and its name, and `kind` says what they are.
template <typename Table, typename Value>
std::string_view name_in(const Table& table, std::string_view kind, Value value) {
  for (const auto& [known, name] : table) {
    if (known == value) return name;
  }
  throw UsageError(message("there is no ", kind, " number ", static_cast<int>(value)));
}

template <typename Table>
auto named_in(const Table& table, std::string_view kind, std::string_view name) {
  std::string choices;
  for (const auto& [value, known] : table) {
    if (known == name) return value;
    choices += message(choices.empty() ? "" : ", ", known);
  }
  throw UsageError(message("there is no ", kind, " \"", name, "\"\nChoose from ", choices, "."));
}

}  // namespace idwgrid
