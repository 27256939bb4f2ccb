#include <array>
#include <utility>

#include "model/names.hpp"
#include "options/groups.hpp"

namespace idwgrid::app {
namespace {

constexpr auto duplicate_rules = std::to_array<std::pair<Duplicates, std::string_view>>({
    {Duplicates::keep, "keep"},
    {Duplicates::mean, "mean"},
    {Duplicates::median, "median"},
    {Duplicates::min, "min"},
    {Duplicates::max, "max"},
});

}  // namespace

OptionGroup input_group() {
  return {"Input (COL is a column's name, in any case, or its number from 1)",
          {
              {"x", "COL", "easting or longitude (default: found by name)"},
              {"y", "COL", "northing or latitude (default: found by name)"},
              {"value", "COL", "what to interpolate; repeat it for more bands", true},
              {"crs", "CRS", "what the coordinates are in, such as EPSG:28992"},
              {"decimal", "MARK", "point or comma, where the numbers leave it open"},
              {"duplicates", "RULE",
               "keep (default) points at one location, or merge them: mean, median, min or max"},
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
  if (const auto rule = arguments.text("duplicates")) {
    options.duplicates = named_in(duplicate_rules, "--duplicates rule", *rule);
  }
  return options;
}

}  // namespace idwgrid::app
