#include "options/groups.hpp"

namespace idwgrid::app {

OptionGroup input_group() {
  return {"Input (COL is a column's name, in any case, or its number from 1)",
          {
              {"x", "COL", "easting or longitude (default: found by name)"},
              {"y", "COL", "northing or latitude (default: found by name)"},
              {"value", "COL", "what to interpolate; repeat it for more bands", true},
              {"crs", "CRS", "what the coordinates are in, such as EPSG:28992"},
              {"decimal", "MARK", "point or comma, where the numbers leave it open"},
          }};
}

ReadOptions read_options(const Arguments& arguments) {
  ReadOptions options{.x = arguments.text("x").value_or(""),
                      .y = arguments.text("y").value_or(""),
                      .values = arguments.texts("value"),
                      .crs = arguments.text("crs").value_or("")};
  if (const auto mark = arguments.text("decimal")) {
    if (mark != "point" && mark != "comma") arguments.refuse("decimal", "point or comma");
    options.decimal = mark == "point" ? DecimalMark::point : DecimalMark::comma;
  }
  return options;
}

}  // namespace idwgrid::app
