// What the name of a column says about it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/angles.hpp"

namespace idwgrid::text {

inline constexpr std::string_view minute_words =
    " m min mins minute minutes minuten minutos latm lonm longm latmin lonmin longmin ";
inline constexpr std::string_view second_words =
    " s sec secs second seconds sek sekunden seg segundos lats lons longs latsec lonsec longsec ";

/// Such as x, easting or lon, with any unit.
[[nodiscard]] bool is_usual_name(std::string_view name, Axis axis);

/// Such as e or gps_lon. It counts only where no column has a usual name, since n may be a count.
[[nodiscard]] bool is_rarer_name(std::string_view name, Axis axis);

[[nodiscard]] inline bool names_axis(std::string_view name, Axis axis) {
  return is_usual_name(name, axis) || is_rarer_name(name, axis);
}

/// The axis of a name for longitude or latitude.
[[nodiscard]] std::optional<Axis> axis_in_degrees(std::string_view name);

[[nodiscard]] inline bool named_as_degrees(std::string_view x, std::string_view y) {
  return axis_in_degrees(x) == Axis::x && axis_in_degrees(y) == Axis::y;
}

[[nodiscard]] bool is_value_name(std::string_view name);

/// Such as id or date, which are never the value unless the user says so.
[[nodiscard]] bool is_label(std::string_view name);

/// Such as stationNumber or WELL_ID.
[[nodiscard]] bool suggests_id(std::string_view name);

/// The runs of letters, parted at capitals too, in lower case: "latDeg (S)" has lat, deg and s.
[[nodiscard]] std::vector<std::string> words_of(std::string_view name);

/// `list` has a space on either side of each word.
[[nodiscard]] bool is_listed(std::string_view word, std::string_view list);

/// Whether one of the name's words is listed.
[[nodiscard]] bool has_word(std::string_view name, std::string_view list);

}  // namespace idwgrid::text
