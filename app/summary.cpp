#include "summary.hpp"

#include <cpl_json.h>

#include <algorithm>
#include <iomanip>
#include <limits>
#include <utility>

#include "messages.hpp"
#include "model/checks.hpp"
#include "model/model_settings.hpp"
#include "model/names.hpp"

namespace idwgrid::app {
namespace {

std::string seconds(double time) {
  return message(std::fixed, std::setprecision(2), time, " s");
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
  if (model.band_powers.size() > 1) {
    object.AddNull("power");
  } else {
    object.Add("power", power_of(model, 0));
  }
  if (!model.band_powers.empty()) object.Add("band_powers", json_array(model.band_powers));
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
  if (model.anisotropy) {
    object.Add("anisotropy",
               json_array(std::vector{model.anisotropy->ratio, model.anisotropy->angle}));
  }
  if (!model.barriers.empty()) object.Add("barrier_segments", whole(segment_count(model.barriers)));
  CPLJSONArray names;
  for (const Statistic statistic : model.statistics)
    names.Add(std::string(statistic_name(statistic)));
  object.Add("stats", names);
  return object;
}

}  // namespace

CPLJSONObject as_json(const Seconds& seconds) {
  CPLJSONObject stages;
  stages.Add("read", seconds.read);
  stages.Add("compute", seconds.compute);
  stages.Add("write", seconds.write);
  stages.Add("total", seconds.total);
  return stages;
}

std::string as_text(const Summary& run) {
  const Plan& plan = run.written.plan;
  const Bounds extent = run.grid.extent();
  const CellSize cell = run.grid.cell();

  std::string text = run.inputs.describe(run.survey, run.surface.points());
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
  for (const std::string& note : run.written.notes) text += '\n' + note;
  return text + message("\nwrote ", run.output, " in ", seconds(run.total_seconds), " (read ",
                        seconds(run.read_seconds), ", compute ",
                        seconds(run.written.compute_seconds), ", write ",
                        seconds(run.written.write_seconds), ")");
}

std::string as_json(const Summary& run) {
  const PointSet& points = run.surface.points();
  const ReadReport& read = run.survey.report;
  const Plan& plan = run.written.plan;
  const Bounds extent = run.grid.extent();

  CPLJSONObject object;
  object.Add("input", run.inputs.paths().front());
  object.Add("inputs", json_array(run.inputs.paths()));
  object.Add("output", run.output);
  object.Add("x", read.x);
  object.Add("y", read.y);
  CPLJSONArray values;
  for (const Band& band : points.bands) values.Add(band.name);
  object.Add("values", values);
  if (!read.weight.empty()) object.Add("weight", read.weight);
  object.Add("points", whole(points.size()));
  object.Add("skipped", whole(read.skipped));
  object.Add("merged", whole(read.merged));
  if (run.survey.crs.known()) {
    object.Add("crs", run.survey.crs.name);
  } else {
    object.AddNull("crs");
  }
  object.Add("width", whole(run.grid.columns()));
  object.Add("height", whole(run.grid.rows()));
  object.Add("cell", json_array(std::vector{run.grid.cell().width, run.grid.cell().height}));
  object.Add("extent",
             json_array(std::vector{extent.west, extent.south, extent.east, extent.north}));
  object.Add("model", json_model(run.surface.model()));
  object.Add("distance",
             is_on_sphere(run.surface.model().distance, run.survey.crs) ? "sphere" : "planar");
  object.Add("method", std::string(method_name(plan.method)));
  object.Add("device", plan.device);
  object.Add("precision", precision(plan));
  if (!plan.advice.empty()) object.Add("advice", plan.advice);
  if (run.written.verified > 0) {
    CPLJSONObject verify("verify", object);
    verify.Add("cells", whole(run.written.verified));
    verify.Add("worst_error", run.written.worst_error);
  }
  CPLJSONArray warnings = json_array(read.warnings);
  for (const std::string& warning : run.written.warnings) warnings.Add(warning);
  object.Add("warnings", warnings);
  CPLJSONArray notes = json_array(read.notes);
  for (const std::string& note : run.written.notes) notes.Add(note);
  object.Add("notes", notes);

  object.Add("seconds", as_json(Seconds{run.read_seconds, run.written.compute_seconds,
                                        run.written.write_seconds, run.total_seconds}));
  return object.Format(CPLJSONObject::PrettyFormat::Plain);
}

}  // namespace idwgrid::app
