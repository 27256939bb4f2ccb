#include <tuple>

#include "options/groups.hpp"

namespace idwgrid::app {

OptionGroup grid_group() {
  return {
      "Grid",
      {
          {"extent", "XMIN,YMIN,XMAX,YMAX", "the outer edges (default: the points' bounds)"},
          {"snap", "", "move the edges out to multiples of the cell size"},
          {"cell", "S[,SY]",
           "the cell size, such as 2, 50cm or 3ft (default: about 1,000 cells a side)"},
          {"size", "COLUMNS,ROWS", "the number of cells, instead of their size"},
          {"like", "RASTER", "take the grid and the CRS of this raster"},
          {"fixed", "FILE=VALUE",
           "add a vector file's lines or points at one value, a point to a cell; may repeat", true},
      }};
}

GridOptions grid_options(const Arguments& arguments, const Ruler& ruler) {
  for (const std::string other : {"extent", "snap", "cell", "size", "to-crs"}) {
    if (!arguments.has("like") || !arguments.has(other)) continue;
    throw UsageError("--like sets the whole grid and its CRS, so it doesn't go with --" + other);
  }
  GridOptions options{.snap = arguments.has("snap")};
  const auto edges = arguments.list<double>("extent", 4, 4, "XMIN,YMIN,XMAX,YMAX");
  if (!edges.empty()) options.extent = {edges[0], edges[1], edges[2], edges[3]};
  if (const auto sides = arguments.parts("cell"); !sides.empty()) {
    constexpr std::string_view form = "a length, or WIDTH,HEIGHT";
    if (sides.size() > 2) arguments.refuse("cell", form);
    options.cell = {ruler.length(arguments, "cell", sides.front(), form),
                    ruler.length(arguments, "cell", sides.back(), form)};
  }
  const auto counts = arguments.list<std::size_t>("size", 2, 2, "COLUMNS,ROWS");
  if (!counts.empty()) options.size = {counts[0], counts[1]};

  // Against bounds that suit any sound options, only unsound ones fail.
  std::ignore = Grid::fitted(options.size ? Bounds{0, 0, 1, 1} : Bounds{}, options);
  return options;
}

}  // namespace idwgrid::app
