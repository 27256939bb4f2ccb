#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "model/names.hpp"
#include "options/groups.hpp"

namespace idwgrid::app {
namespace {

/// Every number that --missing gives, whether it repeats or lists them between commas.
std::vector<double> sentinels(const Arguments& arguments) {
  std::vector<double> numbers;
  for (const std::string& list : arguments.texts("missing")) {
    const char* end = list.data() + list.size();
    for (const char* next = list.data();; ++next) {
      const auto [stop, error] = std::from_chars(next, end, numbers.emplace_back());
      if (error != std::errc{} || (stop != end && *stop != ',')) {
        throw UsageError("--missing takes numbers, such as -9999, not \"" + list +
                         "\"\nLeave out rows that hold other text with --skip-bad-rows.");
      }
      if ((next = stop) == end) break;
    }
  }
  return numbers;
}

void set_value_options(const Arguments& arguments, ReadOptions& options) {
  options.missing = sentinels(arguments);
  if (arguments.has("value-range")) {
    const auto ends = arguments.list<double>("value-range", 2, 2, "MIN,MAX");
    if (!(ends[0] <= ends[1])) arguments.refuse("value-range", "MIN,MAX, the lower one first");
    options.value_range = {ends[0], ends[1]};
  }
  options.value_scale = arguments.number("value-scale").value_or(1);
  if (!std::isfinite(options.value_scale) || options.value_scale == 0) {
    arguments.refuse("value-scale", "a finite number other than 0");
  }
  options.value_offset = arguments.number("value-offset").value_or(0);
  if (!std::isfinite(options.value_offset)) arguments.refuse("value-offset", "a finite number");
}

std::vector<int> las_classes(const Arguments& arguments) {
  constexpr std::string_view form = "class numbers from 0 to 255, such as 2,9";
  std::vector<int> classes;
  for (const std::size_t number : arguments.list<std::size_t>("classes", 1, 256, form)) {
    if (number > 255) arguments.refuse("classes", form);
    classes.push_back(static_cast<int>(number));
  }
  return classes;
}

}  // namespace

OptionGroup input_group() {
  return {"Input (COL is a column's name, in any case, or its number from 1)",
          {
              {"x", "COL", "easting or longitude (default: found by name)"},
              {"y", "COL", "northing or latitude (default: found by name)"},
              {"value", "COL",
               "what to interpolate; for more bands repeat it, or give a range (4..368) or a glob "
               "('rain_*')",
               true},
              {"weight", "COL", "a factor in each point's weight, from 0 up (default: 1)"},
              {"band-by", "COL", "a band for each entry of this column, such as each date"},
              {"columns", "LETTERS",
               "what a table's columns hold, such as pnezd: x or e, y or n, z, p (id), d "
               "(description), s (skip)"},
              {"layer", "NAME", "the layer of a vector file that has several"},
              {"where", "SQL", "keep the rows that meet a condition, such as \"code = 'GS'\""},
              {"classes", "LIST", "the LAS classes to keep, such as 2,9 (default: all but noise)"},
              {"missing", "V", "a value that stands for none, such as -9999; may repeat", true},
              {"value-range", "MIN,MAX", "leave out values beyond these"},
              {"value-scale", "S", "then multiply the values by S"},
              {"value-offset", "O", "then add O to them"},
              {"skip-bad-rows", "", "skip and count rows that can't be read"},
              {"crs", "CRS", "what the coordinates are in, such as EPSG:28992"},
              {"to-crs", "CRS", "reproject the points (default: the first input's CRS)"},
              {"decimal", "MARK", "point or comma, where the numbers leave it open"},
              {"duplicates", "RULE",
               "keep (default) points at one location, or merge them: mean, median, min or max"},
          }};
}

ReadOptions read_options(const Arguments& arguments) {
  ReadOptions options{.layer = arguments.text("layer").value_or(""),
                      .x = arguments.text("x").value_or(""),
                      .y = arguments.text("y").value_or(""),
                      .values = arguments.texts("value"),
                      .weight = arguments.text("weight").value_or(""),
                      .band_by = arguments.text("band-by").value_or(""),
                      .columns = arguments.text("columns").value_or(""),
                      .classes = las_classes(arguments),
                      .where = arguments.text("where").value_or(""),
                      .skip_bad_rows = arguments.has("skip-bad-rows"),
                      .crs = arguments.text("crs").value_or(""),
                      .to_crs = arguments.text("to-crs").value_or("")};
  set_value_options(arguments, options);
  if (const auto mark = arguments.text("decimal")) {
    if (mark != "point" && mark != "comma") arguments.refuse("decimal", "point or comma");
    options.decimal = mark == "point" ? DecimalMark::point : DecimalMark::comma;
  }
  if (const auto rule = arguments.text("duplicates")) {
    options.duplicates = duplicates_named(*rule);
  }
  return options;
}

}  // namespace idwgrid::app
