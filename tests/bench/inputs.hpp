// The benchmark's points.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "idwgrid/grid.hpp"
#include "idwgrid/model.hpp"

namespace idwgrid::bench {

struct Input {
  enum class Kind {
    uniform,
    /// 90% of the points in 1% of the area, along lines, as ship tracks are.
    clustered,
    /// In a strip 80 m wide along the diagonal.
    corridor,
    /// Every 4 m, through the centres of cells of 1 m.
    lattice,
    /// In 50 clusters, each a thousandth of the side across.
    spots,
    /// On 40 circles about the middle.
    contours,
    /// Uniform, from longitude 0 to 20 and latitude 40 to 60.
    degrees,
    /// The same points, for a grid of the whole globe.
    region,
    /// A year of daily readings in degrees, a row each, with 8% of them missing.
    stations,
    meuse,
    /// Uniform, as LAS 1.4.
    las,
  };

  Kind kind = Kind::uniform;
  std::size_t points = 0;
  /// Of the square that the points lie in, in metres.
  double side = 4096;

  [[nodiscard]] Bounds extent() const;
  [[nodiscard]] std::string value() const { return kind == Kind::meuse ? "zinc" : "z"; }
  [[nodiscard]] bool is_in_degrees() const {
    return kind == Kind::degrees || kind == Kind::region || kind == Kind::stations;
  }
  [[nodiscard]] std::string crs() const {
    return kind == Kind::meuse ? "EPSG:28992" : is_in_degrees() ? "EPSG:4326" : "";
  }

  [[nodiscard]] std::string file() const { return kind == Kind::las ? "points.las" : "points.csv"; }

  /// The same in every run.
  void write(const std::string& path) const;
};

/// 100 lines of 100 segments of 20 m, which stay within `extent`. The same in every run.
[[nodiscard]] std::vector<Line> wandering_lines(const Bounds& extent);

/// 30,000 squares of 2 m, like houses.
[[nodiscard]] std::vector<Line> small_squares(const Bounds& extent);

/// As GeoJSON in EPSG:32631.
[[nodiscard]] std::string as_geojson(const std::vector<Line>& lines);

}  // namespace idwgrid::bench
