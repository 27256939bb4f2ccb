// The second file of `predict` and `validate`: the places to compute values at.
#pragma once

#include <string>
#include <vector>

#include "io/gdal/place_table.hpp"
#include "io/read/survey.hpp"
#include "options/arguments.hpp"

namespace idwgrid::app {

/// `file` is the option that names them; --at-x and its kin follow it.
[[nodiscard]] OptionGroup places_group(const std::string& title, Option file);

struct PlacesRead {
  /// Its CRS is the one that it turned out to be in.
  PlaceTable table;
  /// The rows that have a location, and those locations in the survey's CRS.
  std::vector<std::size_t> rows;
  PointSet located;
};

/// From --at. Both of these add to the survey's notes and warnings, and print the latter.
[[nodiscard]] PlacesRead read_places_for(const Arguments& arguments, Survey& survey);

/// From --against, with the survey's bands and in its CRS.
[[nodiscard]] PointSet read_check_points(const Arguments& arguments, Survey& survey);

}  // namespace idwgrid::app
