#include <tuple>

#include "options/groups.hpp"

namespace idwgrid::app {

OptionGroup grid_group() {
  return {"Grid",
          {
              {"extent", "XMIN,YMIN,XMAX,YMAX", "the outer edges (default: the points' bounds)"},
              {"snap", "", "move the edges out to multiples of the cell size"},
              {"cell", "S[,SY]", "the cell size (default: about 1,000 cells a side)"},
              {"size", "COLUMNS,ROWS", "the number of cells, instead of their size"},
          }};
}

GridOptions grid_options(const Arguments& arguments) {
  GridOptions options{.snap = arguments.has("snap")};
  const auto edges = arguments.list<double>("extent", 4, 4, "XMIN,YMIN,XMAX,YMAX");
  if (!edges.empty()) options.extent = {edges[0], edges[1], edges[2], edges[3]};
  const auto sides = arguments.list<double>("cell", 1, 2, "a length, or WIDTH,HEIGHT");
  if (!sides.empty()) options.cell = {sides.front(), sides.back()};
  const auto counts = arguments.list<std::size_t>("size", 2, 2, "COLUMNS,ROWS");
  if (!counts.empty()) options.size = {counts[0], counts[1]};

  // Against bounds that suit any sound options, only unsound ones fail.
  std::ignore = Grid::fitted(options.size ? Bounds{0, 0, 1, 1} : Bounds{}, options);
  return options;
}

}  // namespace idwgrid::app
