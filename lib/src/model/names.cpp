#include "model/names.hpp"

#include <array>
#include <utility>

#include "idwgrid/errors.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

constexpr auto method_names = std::to_array<std::pair<Method, std::string_view>>({
    {Method::automatic, "auto"},
    {Method::reference, "reference"},
    {Method::weights, "weights"},
    {Method::direct, "direct"},
    {Method::tree, "tree"},
    {Method::neighbors, "neighbors"},
});

constexpr auto statistic_names = std::to_array<std::pair<Statistic, std::string_view>>({
    {Statistic::count, "count"},
    {Statistic::nearest, "nearest"},
    {Statistic::mean_distance, "mean-distance"},
    {Statistic::min, "min"},
    {Statistic::max, "max"},
    {Statistic::stddev, "stddev"},
});

constexpr auto duplicates_names = std::to_array<std::pair<Duplicates, std::string_view>>({
    {Duplicates::keep, "keep"},
    {Duplicates::mean, "mean"},
    {Duplicates::median, "median"},
    {Duplicates::min, "min"},
    {Duplicates::max, "max"},
});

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

}  // namespace

std::string_view method_name(Method method) {
  return name_in(method_names, "method", method);
}

Method method_named(std::string_view name) {
  return named_in(method_names, "method", name);
}

std::string_view name_of(Distance distance) {
  return distance == Distance::automatic ? "auto"
         : distance == Distance::planar  ? "planar"
                                         : "sphere";
}

std::string_view name_of(Statistic statistic) {
  return name_in(statistic_names, "statistic", statistic);
}

Statistic statistic_named(std::string_view name) {
  return named_in(statistic_names, "statistic", name);
}

Duplicates duplicates_named(std::string_view name) {
  return named_in(duplicates_names, "rule for duplicates", name);
}

}  // namespace idwgrid
