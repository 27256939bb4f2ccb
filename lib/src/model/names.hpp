// What the values of enumerations are called in options, bands and metadata.
#pragma once

#include <string_view>

#include "idwgrid/engine.hpp"
#include "idwgrid/model.hpp"
#include "idwgrid/points.hpp"

namespace idwgrid {

[[nodiscard]] std::string_view method_name(Method method);
[[nodiscard]] std::string_view name_of(Statistic statistic);
[[nodiscard]] std::string_view name_of(Distance distance);

/// Each throws UsageError, which lists the names, for an unknown one.
[[nodiscard]] Method method_named(std::string_view name);
[[nodiscard]] Statistic statistic_named(std::string_view name);
[[nodiscard]] Duplicates duplicates_named(std::string_view name);

}  // namespace idwgrid
