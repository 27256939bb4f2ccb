// --fixed FILE=VALUE: lines and points that are held at one value.
#pragma once

#include <string>
#include <vector>

#include "idwgrid/grid.hpp"
#include "io/read/survey.hpp"
#include "io/read/vector/shapes.hpp"
#include "options/arguments.hpp"

namespace idwgrid::app {

class FixedShapes {
 public:
  /// Checks the option, and reads nothing yet.
  explicit FixedShapes(const Arguments& arguments);

  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }

  void read(const Crs& crs);

  /// The vertices of all that was read.
  [[nodiscard]] std::vector<const PointSet*> vertices() const;

  /// Adds to the survey's points and notes, with no step longer than a cell's shorter side.
  void add_to(Survey& survey, CellSize cell) const;

 private:
  std::vector<std::string> files_;
  std::vector<double> values_;
  std::vector<ogr::Shapes> shapes_;
};

}  // namespace idwgrid::app
