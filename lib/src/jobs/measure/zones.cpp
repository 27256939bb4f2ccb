// A zone's share of each cell comes from its edges alone, as a glyph's does in a font renderer. A
// piece of edge within one cell adds the area to its right to that cell, and its full height to all
// the cells beyond. Edges that run the other way subtract, so a running sum along the row is exact.
#include "jobs/measure/zones.hpp"

#include <ogrsf_frmts.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/progress.hpp"
#include "io/mask/read_mask.hpp"
#include "io/vector/layer.hpp"
#include "pipeline/checks/targets.hpp"
#include "pipeline/mask/outline.hpp"

namespace idwgrid::measuring {
namespace {

double signed_area(const Ring& ring) {
  double sum = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    const Position a = offset_between(ring[0], ring[i - 1]);
    const Position b = offset_between(ring[0], ring[i]);
    sum += a.x * b.y - a.y * b.x;
  }
  return sum / 2;
}

/// Adds a piece of edge, which falls by `height` between two x within one row, to the differences
/// between that row's cells.
void add_to_row(std::span<double> row, double left, double right, double height) {
  const auto columns = static_cast<double>(row.size());
  const auto add = [&](double x, double part) {
    if (x >= columns) return;
    const auto cell = static_cast<std::size_t>(std::max(x, 0.0));
    const double before = std::max(x, 0.0) - static_cast<double>(cell);
    row[cell] += part * (1 - before);
    if (cell + 1 < row.size()) row[cell + 1] += part * before;
  };
  if (left == right) return add(left, height);
  for (double x = left; x < std::min(right, columns);) {
    const double next = std::min(right, std::max(std::floor(x) + 1, 0.0));
    add((x + next) / 2, height * (next - x) / (right - left));
    x = next;
  }
}

/// -1 where the zones are to be numbered.
int naming_field(const ogr::Layer& layer, const std::string& wanted) {
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer.handle());
  for (const char* name : {wanted.empty() ? "name" : wanted.c_str(), "zone", "id"}) {
    const int found = OGR_FD_GetFieldIndex(fields, name);
    if (found >= 0) return found;
    if (!wanted.empty()) break;
  }
  std::string names;
  for (int i = 0; i < OGR_FD_GetFieldCount(fields); ++i) {
    OGRFieldDefnH field = OGR_FD_GetFieldDefn(fields, i);
    if (wanted.empty() && OGR_Fld_GetType(field) == OFTString) return i;
    names += message(i == 0 ? "" : ", ", shown(OGR_Fld_GetNameRef(field)));
  }
  if (wanted.empty()) return -1;
  throw InputError(prose(FileName{layer.file()}, " has no field ", shown(wanted), "\nGive ",
                         "zone-field"_option, " one of its own: ", names.empty() ? "none" : names));
}

/// Takes a ring on the raster's map. In degrees, it may meet the raster a turn east or west.
void add_ring(Zone& zone, const Ring& ring, bool is_hole, const ValueRaster& raster) {
  const Bounds site = raster.site().bounds;
  const Bounds box = bounds_of(ring);
  for (const double turn : {0, -360, 360}) {
    if (turn != 0 && !raster.crs().in_degrees) break;
    Ring cells;
    for (const Position vertex : ring)
      cells.push_back(raster.in_cells({vertex.x + turn, vertex.y}));
    if ((signed_area(cells) < 0) != is_hole) std::ranges::reverse(cells);
    if (turn == 0) zone.size += signed_area(cells);
    if (squared_gap(moved_east(box, turn), site) == 0) zone.rings.push_back(std::move(cells));
  }
}

Window window_around(const std::vector<Ring>& rings, const Window& whole) {
  if (rings.empty()) return {};
  Bounds box = no_box;
  for (const Ring& ring : rings) box = joined(box, bounds_of(ring));
  const auto within = [](double edge, std::size_t count) {
    return static_cast<std::size_t>(std::clamp(edge, 0.0, static_cast<double>(count)));
  };
  const std::size_t column = within(box.west, whole.columns);
  const std::size_t row = within(box.south, whole.rows);
  return {column, row, within(std::ceil(box.east), whole.columns) - column,
          within(std::ceil(box.north), whole.rows) - row};
}

/// Bilinear between the centres of those of the four cells around that have a value; or NaN.
double value_at(ValueRaster& raster, std::size_t band, Position at, std::vector<double>& cells) {
  const auto columns = static_cast<double>(raster.whole().columns);
  const auto rows = static_cast<double>(raster.whole().rows);
  if (at.x < -0.5 || at.y < -0.5 || at.x > columns + 0.5 || at.y > rows + 0.5) return NAN;
  const double x = std::clamp(at.x - 0.5, 0.0, columns - 1);
  const double y = std::clamp(at.y - 0.5, 0.0, rows - 1);
  const Window window{static_cast<std::size_t>(x), static_cast<std::size_t>(y),
                      x < columns - 1 ? 2U : 1U, y < rows - 1 ? 2U : 1U};
  raster.read(band, window, cells);
  double sum = 0;
  double weight_sum = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (std::isnan(cells[i])) continue;
    const double weight = (i % window.columns == 0 ? 1 - (x - std::floor(x)) : x - std::floor(x)) *
                          (i < window.columns ? 1 - (y - std::floor(y)) : y - std::floor(y));
    sum += weight * cells[i];
    weight_sum += weight;
  }
  return weight_sum > 0 ? sum / weight_sum : NAN;
}

/// Samples of a surface's edge. Their y is minus the row, since a Grid's rows run south.
struct EdgeSamples {
  PointSet points{.bands = {{"edge", {}}}};
  std::size_t missing = 0;

  void add(Position cell, double value) {
    missing += std::isnan(value) ? 1 : 0;
    if (std::isnan(value)) return;
    points.x.push_back(cell.x);
    points.y.push_back(-cell.y);
    points.bands[0].values.push_back(value);
  }
};

/// At each vertex, and at most a cell apart.
EdgeSamples along_rings(ValueRaster& raster, const Zone& zone, std::size_t band) {
  EdgeSamples samples;
  std::vector<double> cells;
  for (const Ring& ring : zone.rings) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const Position from = ring[i];
      const Position to = ring[(i + 1) % ring.size()];
      const double steps = std::ceil(std::min(std::sqrt(squared_distance(from, to)), 1e6));
      for (double step = 0; step < steps; ++step) {
        const Position at{std::lerp(from.x, to.x, step / steps),
                          std::lerp(from.y, to.y, step / steps)};
        samples.add(at, value_at(raster, band, at, cells));
      }
    }
  }
  return samples;
}

/// The first and the last cell that has a value in each row and in each column.
EdgeSamples around_values(RasterJob& job, std::size_t band) {
  using Sample = std::pair<Position, double>;
  const Window whole = job.raster.whole();
  std::vector<std::optional<std::array<Sample, 2>>> ends(whole.columns + whole.rows);
  std::vector<double> cells;
  for (const Window& strip : job.strips_of(whole)) {
    report_progress(job.request.progress,
                    static_cast<double>(strip.row) / static_cast<double>(whole.rows));
    job.raster.read(band, strip, cells);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::isnan(cells[i])) continue;
      const std::size_t column = i % whole.columns;
      const std::size_t row = strip.row + i / whole.columns;
      const Sample sample{{static_cast<double>(column) + 0.5, static_cast<double>(row) + 0.5},
                          cells[i]};
      for (const std::size_t line : {column, whole.columns + row})
        ends[line] = {ends[line] ? ends[line]->front() : sample, sample};
    }
  }
  EdgeSamples samples;
  for (const auto& both : ends) {
    if (!both) continue;
    for (const auto& [cell, value] : *both) samples.add(cell, value);
  }
  return samples;
}

}  // namespace

void Zone::cover(const Window& strip, std::vector<double>& shares) const {
  shares.assign(strip.cells(), rings.empty() ? 1 : 0);
  if (rings.empty()) return;
  const Position corner{static_cast<double>(strip.column), static_cast<double>(strip.row)};
  for (const Ring& ring : rings) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      Position top = offset_between(corner, ring[i]);
      Position bottom = offset_between(corner, ring[(i + 1) % ring.size()]);
      const double sign = top.y < bottom.y ? 1 : -1;
      if (sign < 0) std::swap(top, bottom);
      const auto x_at = [&](double y) {
        return std::lerp(top.x, bottom.x, (y - top.y) / (bottom.y - top.y));
      };
      const double end = std::min(bottom.y, static_cast<double>(strip.rows));
      for (double y = std::max(top.y, 0.0); y < end;) {
        const double next = std::min(std::floor(y) + 1, end);
        const auto [left, right] = std::minmax({x_at(y), x_at(next)});
        add_to_row({&shares[static_cast<std::size_t>(y) * strip.columns], strip.columns}, left,
                   right, sign * (next - y));
        y = next;
      }
    }
  }
  for (std::size_t row = 0; row < strip.rows; ++row) {
    double sum = 0;
    for (double& share : std::span(shares).subspan(row * strip.columns, strip.columns)) {
      sum += share;
      // What rounding leaves outside the zone must not reach its minimum or maximum.
      share = std::abs(sum) < 1e-7 ? 0 : std::min(std::abs(sum), 1.0);
    }
  }
}

std::vector<Zone> zones_of(const RasterJob& job) {
  const ValueRaster& raster = job.raster;
  const Window whole = raster.whole();
  const std::string file = job.words("zones");
  if (file.empty()) return {{"", {}, whole, static_cast<double>(whole.cells())}};

  const ogr::Layer layer(file, job.words("zones-layer"),
                         prose("Choose one with ", "zones-layer"_option));
  const int field = naming_field(layer, job.words("zone-field"));
  const Crs crs = layer.crs();
  std::optional<Transformation> way;
  std::optional<Bounds> reach;
  if (crs.known() && raster.crs().known() && !same_on_the_map(crs, raster.crs())) {
    const Prose remedy = prose("Or save the zones in the raster's CRS.");
    way.emplace(crs, raster.crs(), file, remedy, raster.site());
    job.note(prose(file, ": ", way->description()));
    // A projection may fail far from the raster, so zones in degrees are moved only if they are
    // near.
    if (crs.in_degrees && !raster.crs().geographic) {
      reach = Transformation(raster.crs(), crs, file, remedy, raster.site())
                  .moved_bounds(raster.site().bounds);
    }
  } else if (crs.known() != raster.crs().known()) {
    job.note(prose(crs.known() ? raster.file() : file,
                   " has no CRS, and is taken to be in that of ",
                   crs.known() ? file : raster.file()));
  }
  const auto is_far = [&](const Bounds& box) {
    return reach && reach->west < reach->east && box.east <= 180 && box.west >= -180 &&
           squared_gap(box, *reach) > 1;
  };
  const double tolerance = std::hypot(raster.transform()[1], raster.transform()[4]) / 1000;

  std::vector<Zone> zones;
  std::size_t count = 0;
  Bounds all = no_box;
  layer.for_each_feature([&](OGRFeatureH feature) {
    ++count;
    Rings found;
    found.add(*OGRFeature::FromHandle(feature));
    std::vector<std::pair<const Ring&, bool>> rings;
    for (const std::vector<Ring>* kind : {&found.shells, &found.closed_lines, &found.holes}) {
      for (const Ring& ring : *kind) {
        if (ring.size() > 2) rings.emplace_back(ring, kind == &found.holes);
      }
    }
    if (rings.empty()) return true;
    Zone& zone = zones.emplace_back(Zone{field < 0 ? "" : ogr::text_of(feature, field)});
    // A shapefile would pad it with zeros.
    if (!zone.name.empty() && OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field)) == OFTReal)
      zone.name = message(OGR_F_GetFieldAsDouble(feature, field));
    if (zone.name.empty()) zone.name = std::to_string(count);
    for (const auto& [ring, is_hole] : rings) {
      if (!std::ranges::all_of(ring, [](Position at) { return std::hypot(at.x, at.y) < 1e15; })) {
        throw InputError(prose(FileName{file}, " has a vertex that is not a usable number in zone ",
                               shown(zone.name), "\nRepair the polygon."));
      }
      all = joined(all, bounds_of(ring));
      if (is_far(bounds_of(ring))) continue;
      add_ring(zone, way ? way->moved(ring, {tolerance, tolerance}) : ring, is_hole, raster);
    }
    zone.window = window_around(zone.rings, whole);
    return true;
  });
  if (zones.empty()) {
    throw InputError(prose(FileName{file}, " has no polygons or closed lines\nGive ",
                           "zones"_option, " a file that has some."));
  }
  if (std::ranges::all_of(zones, [](const Zone& zone) { return zone.window.cells() == 0; })) {
    throw InputError(prose("no zone of ", file, " meets the raster: they cover ", edges_of(all),
                           crs.known() ? " in " + crs.name : "", " and the raster ",
                           edges_of(raster.site().bounds), "\nCheck the CRS of both."));
  }
  job.note(prose(file, ": ", counted(zones.size(), "zone"),
                 count > zones.size() ? ", and " + counted(count - zones.size(), "feature") +
                                            " without an area left out"
                                      : ""));
  return zones;
}

EdgeSurface edge_surface(RasterJob& job, const Zone& zone, std::size_t band) {
  EdgeSamples samples =
      zone.rings.empty() ? around_values(job, band) : along_rings(job.raster, zone, band);
  const std::size_t count = samples.points.size();
  if (count < 3) return {{}, 1};
  const double missing_share =
      static_cast<double>(samples.missing) / static_cast<double>(samples.missing + count);
  const Window& window = zone.window;
  const Grid grid(static_cast<double>(window.column), -static_cast<double>(window.row), {1, 1},
                  {window.columns, window.rows});
  Engine engine;
  engine.device = "host";
  engine.tolerance = 1e-9;
  engine.memory = std::max<std::size_t>(job.settings.engine.memory / 4, 16 << 20);
  try {
    return {Interpolator(std::move(samples.points), {.fit = Fit::tin}, engine).on(grid),
            missing_share};
  } catch (const InputError&) {
    // The samples lie on one line.
    return {{}, 1};
  }
}

}  // namespace idwgrid::measuring
