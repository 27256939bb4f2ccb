#include "fixed.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "messages.hpp"
#include "model/checks.hpp"

namespace idwgrid::app {

FixedShapes::FixedShapes(const Arguments& arguments) {
  for (const std::string& given : arguments.texts("fixed")) {
    const std::size_t start = given.rfind('=') + 1;
    const char* end = given.data() + given.size();
    const auto [stop, error] = std::from_chars(given.data() + start, end, values_.emplace_back());
    if (start < 2 || error != std::errc{} || stop != end || !std::isfinite(values_.back())) {
      throw UsageError("--fixed takes FILE=VALUE, such as shore.shp=0, not \"" + given + '"');
    }
    files_.push_back(given.substr(0, start - 1));
  }
}

void FixedShapes::read(const Crs& crs) {
  for (const std::string& file : files_) shapes_.push_back(ogr::read_shapes(file, crs));
}

std::vector<const PointSet*> FixedShapes::vertices() const {
  std::vector<const PointSet*> sets;
  for (const ogr::Shapes& shapes : shapes_) sets.push_back(&shapes.vertices);
  return sets;
}

void FixedShapes::add_to(Survey& survey, CellSize cell) const {
  for (std::size_t i = 0; i < shapes_.size(); ++i) {
    const std::size_t added =
        ogr::add_along(shapes_[i], std::min(cell.width, cell.height), values_[i], survey.points);
    survey.report.notes.push_back(
        message(files_[i], ": ", counted(added, "point"), " fixed at ", values_[i]));
  }
}

}  // namespace idwgrid::app
