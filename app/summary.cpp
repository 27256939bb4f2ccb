#include "summary.hpp"

#include <cpl_json.h>

#include <algorithm>
#include <iomanip>
#include <limits>
#include <utility>

#include "io/crs.hpp"
#include "io/model_settings.hpp"
#include "model/checks.hpp"

namespace idwgrid::app {
namespace {

std::string counted(std::size_t count, const std::string& noun) {
  return message(count, " ", noun, count == 1 ? "" : "s");
}

std::string seconds(double time) {
  return message(std::fixed, std::setprecision(2), time, " s");
}

std::string value_names(const PointSet& points) {
  constexpr std::size_t most_listed = 6;
  if (points.bands.size() > most_listed) {
    return message(points.bands.front().name, " to ", points.bands.back().name, " (",
                   points.bands.size(), " bands)");
  }
  std::string names;
  for (const Band& band : points.bands) names += (names.empty() ? "" : ", ") + band.name;
  return names;
}

const char* precision(const Plan& plan) {
  return plan.double_precision ? "double" : "single";
}

template <typename Items>
CPLJSONArray json_array(const Items& items) {
  CPLJSONArray array;
  for (const auto& item : items) array.Add(item);
  return array;
}

GInt64 whole(std::size_t count) {
  return static_cast<GInt64>(std::min<std::size_t>(count, std::numeric_limits<GInt64>::max()));
}

CPLJSONObject json_model(const Model& model) {
  CPLJSONObject object;
  object.Add("power", model.power);
  object.Add("smoothing", model.smoothing);
  if (model.neighbors > 0) object.Add("neighbors", whole(model.neighbors));
  if (model.radius) object.Add("radius", *model.radius);
  if (model.ellipse) {
    const auto [along, across, angle] = *model.ellipse;
    object.Add("ellipse", json_array(std::vector{along, across, angle}));
  }
  object.Add("min_points", whole(model.min_points));
  if (model.sectors > 0) object.Add("sectors", whole(model.sectors));
  if (model.per_sector > 0) object.Add("per_sector", whole(model.per_sector));
  if (model.max_gap) object.Add("max_gap", *model.max_gap);
  CPLJSONArray names;
  for (const Statistic statistic : model.statistics)
    names.Add(std::string(statistic_name(statistic)));
  object.Add("stats", names);
  return object;
}

}  // namespace

std::string as_text(const Summary& run) {
  const PointSet& points = run.surface.points();
  const Plan& plan = run.written.plan;
  const Bounds extent = run.grid.extent();
  const CellSize cell = run.grid.cell();

  std::string text = message(run.input, ": ", counted(points.size(), "point"));
  if (run.read.merged > 0) {
    text += message(", after merging ", run.read.merged, " more at repeated locations");
  }
  if (run.read.skipped > 0) {
    text += message(", ", counted(run.read.skipped, "row"), " skipped for a missing number");
  }
  if (run.read.other_lines > 0) {
    text += message(", ", counted(run.read.other_lines, "line"), " of titles, units or comments");
  }
  text +=
      message("\nx: ", run.read.x, "; y: ", run.read.y, "; value: ", value_names(points),
              "; CRS: ", points.crs.empty() ? "none (--crs sets one)" : crs_from(points.crs).name);
  text += message("\ngrid: ", run.grid.columns(), " x ", run.grid.rows(), " cells of ", cell.width,
                  cell.height == cell.width ? "" : message(" x ", cell.height), ", extent ",
                  extent.west, ",", extent.south, ",", extent.east, ",", extent.north);
  const char* separator = "\nmodel: ";
  for (const auto& [option, value] : settings_of(run.surface.model())) {
    text += message(std::exchange(separator, "; "), option, " ", value);
  }
  text += message("\nmethod: ", method_name(plan.method), " on ", plan.device, ", in ",
                  precision(plan), " precision");
  if (run.written.verified > 0) {
    text +=
        message("\nverified ", counted(run.written.verified, "cell"), ": the worst error is ",
                std::setprecision(2), run.written.worst_error, " of the range, rounding included");
  }
  return text + message("\nwrote ", run.output, " in ", seconds(run.total_seconds), " (read ",
                        seconds(run.read_seconds), ", compute ",
                        seconds(run.written.compute_seconds), ", write ",
                        seconds(run.written.write_seconds), ")");
}

std::string as_json(const Summary& run) {
  const PointSet& points = run.surface.points();
  const Plan& plan = run.written.plan;
  const Bounds extent = run.grid.extent();

  CPLJSONObject object;
  object.Add("input", run.input);
  object.Add("output", run.output);
  object.Add("x", run.read.x);
  object.Add("y", run.read.y);
  CPLJSONArray values;
  for (const Band& band : points.bands) values.Add(band.name);
  object.Add("values", values);
  object.Add("points", whole(points.size()));
  object.Add("skipped", whole(run.read.skipped));
  object.Add("merged", whole(run.read.merged));
  if (points.crs.empty()) {
    object.AddNull("crs");
  } else {
    object.Add("crs", crs_from(points.crs).name);
  }
  object.Add("width", whole(run.grid.columns()));
  object.Add("height", whole(run.grid.rows()));
  object.Add("cell", json_array(std::vector{run.grid.cell().width, run.grid.cell().height}));
  object.Add("extent",
             json_array(std::vector{extent.west, extent.south, extent.east, extent.north}));
  object.Add("model", json_model(run.surface.model()));
  object.Add("method", std::string(method_name(plan.method)));
  object.Add("device", plan.device);
  object.Add("precision", precision(plan));
  if (!plan.advice.empty()) object.Add("advice", plan.advice);
  if (run.written.verified > 0) {
    CPLJSONObject verify("verify", object);
    verify.Add("cells", whole(run.written.verified));
    verify.Add("worst_error", run.written.worst_error);
  }
  CPLJSONArray warnings = json_array(run.read.warnings);
  for (const std::string& warning : run.written.warnings) warnings.Add(warning);
  object.Add("warnings", warnings);

  CPLJSONObject stages("seconds", object);
  stages.Add("read", run.read_seconds);
  stages.Add("compute", run.written.compute_seconds);
  stages.Add("write", run.written.write_seconds);
  stages.Add("total", run.total_seconds);
  return object.Format(CPLJSONObject::PrettyFormat::Plain);
}

}  // namespace idwgrid::app
