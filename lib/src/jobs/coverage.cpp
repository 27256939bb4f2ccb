#include "jobs/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numbers>

#include "base/message.hpp"
#include "geometry/metric.hpp"
#include "geometry/plane.hpp"
#include "io/gdal/crs_facts.hpp"
#include "pipeline/checks/checks.hpp"

namespace idwgrid {
namespace {

std::string symbol_of(const LengthUnit& unit) {
  return unit.metres == 0        ? "units"
         : unit.is_about(1)      ? "m"
         : unit.is_about(0.3048) ? "ft"
                                 : unit.name;
}

std::string in_six_digits(double number) {
  const bool is_long = std::abs(number) >= 1e5 && std::abs(number) < 1e15;
  return message(is_long ? std::fixed : std::defaultfloat, std::setprecision(is_long ? 0 : 6),
                 number);
}

}  // namespace

CellSource summing_areas(const CellSource& source, std::vector<double>& areas) {
  return followed_by(source, [&areas, grid = source.grid](const Window& window, auto cells) {
    constexpr double radians = std::numbers::pi / 180;
    const auto sine_at = [&](std::size_t row) {
      const double latitude = grid.extent().north - static_cast<double>(row) * grid.cell().height;
      return std::sin(std::clamp(latitude, -90.0, 90.0) * radians);
    };
    const double zone = Metric::earth_radius * Metric::earth_radius * grid.cell().width * radians;
    for (std::size_t row = 0; row < window.rows; ++row) {
      const double each = zone * (sine_at(window.row + row) - sine_at(window.row + row + 1));
      for (std::size_t band = 0; band < areas.size(); ++band) {
        const auto own = cells.subspan((band * window.rows + row) * window.columns, window.columns);
        areas[band] += each * static_cast<double>(std::ranges::count_if(
                                  own, [](auto z) { return !std::isnan(z); }));
      }
    }
  });
}

std::string describe_coverage(const TimedReport& written, const PointSet& points, const Crs& crs,
                              Json& json) {
  if (crs.known() && !crs.geographic && !written.is_measured_flat &&
      std::abs(area_scale(facts_of(crs), centre_of(points.bounds())) - 1) > 0.02) {
    return prose("\nno area or volume, since ", crs.name, " isn't true to scale here; ",
                 "to-crs"_option, " utm gives them")
        .text();
  }
  const std::string length = crs.geographic ? "m" : symbol_of(crs.unit);
  const std::string name = points.bands[0].name;
  const bool has_several = written.areas.size() > 1;
  json.set("area", written.areas[0]).set("area_unit", length + "²");
  if (has_several) json.set("areas", written.areas);
  const std::string text = message("\narea with a value", has_several ? " of " + name : "", ": ",
                                   in_six_digits(written.areas[0]), ' ', length, "²");
  if (written.volumes.empty()) return text;

  // Only a vertical CRS says what the values are in.
  const std::string height =
      crs.heights.known() ? symbol_of(crs.height_unit) : "the unit of " + name;
  const std::string unit = height == length ? length + "³" : length + "² × " + height;
  json.set("volume", written.volumes[0]).set("volume_unit", unit);
  if (has_several) json.set("volumes", written.volumes);
  return text + message("; volume: ", in_six_digits(written.volumes[0]), ' ', unit,
                        crs.heights.known() ? "" : ", if that is a height or a depth");
}

}  // namespace idwgrid
