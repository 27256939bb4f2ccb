// What the tests of `idwgrid gdal-grid` share.
#pragma once

#include <string>

#include "catch.hpp"
#include "cli/command.hpp"

namespace idwgrid::test {

[[nodiscard]] inline Words gdal_grid_command(const Words& arguments) {
  return joined({idwgrid_program(), "gdal-grid"}, arguments);
}

/// Requires success.
inline void require_success(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
}

/// A VRT over points.csv beside it, with a layer "points". `more` adds elements to the layer.
[[nodiscard]] inline std::string points_vrt(const std::string& columns = R"(x="x" y="y" z="z")",
                                            const std::string& more = "") {
  return R"(<OGRVRTDataSource><OGRVRTLayer name="points">
              <SrcDataSource relativeToVRT="1">points.csv</SrcDataSource>
              <GeometryType>wkbPoint</GeometryType>
              <GeometryField encoding="PointFromColumns" )" +
         columns + "/>" + more + "</OGRVRTLayer></OGRVRTDataSource>";
}

}  // namespace idwgrid::test
