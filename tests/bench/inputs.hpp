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
  [[nodiscard]] std::string crs() const { return kind == Kind::meuse ? "EPSG:28992" : ""; }

  [[nodiscard]] std::string file() const { return kind == Kind::las ? "points.las" : "points.csv"; }

  /// With three decimals, the same in every run.
  void write(const std::string& path) const;
};

/// 100 lines of 100 segments of 20 m, which stay within `extent`. The same in every run.
[[nodiscard]] std::vector<Line> wandering_lines(const Bounds& extent);

/// As GeoJSON in EPSG:32631.
[[nodiscard]] std::string as_geojson(const std::vector<Line>& lines);

}  // namespace idwgrid::bench
