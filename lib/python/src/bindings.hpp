// What the files of the extension module idwgrid._core share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "model/names.hpp"
#include "model/options/settings.hpp"
#include "pipeline/fitting.hpp"

void bind_reading(nanobind::module_& module);
void bind_options(nanobind::module_& module);
void bind_interpolator(nanobind::module_& module);
void bind_stages(nanobind::module_& module);
void bind_checks(nanobind::module_& module);
void bind_dask(nanobind::module_& module);
void bind_weights(nanobind::module_& module);
void bind_shapes(nanobind::module_& module);
void bind_fill(nanobind::module_& module);

namespace idwgrid::python {

namespace nb = nanobind;

using Column = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using NumPyColumn = nb::ndarray<nb::numpy, double, nb::ndim<1>>;
template <typename Cell>
using CellArray = nb::ndarray<Cell, nb::c_contig, nb::device::cpu>;
/// West, south, east and north.
using Edges = std::array<double, 4>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Settings pickle as the arguments that they were read from, whatever fields they have.
struct ReadSettings : Settings {
  nb::tuple arguments;
};

/// It keeps its ReadSettings, for their stages and their words.
struct Surface : Interpolator {
  nb::object settings;
};

/// The message, with options under their Python names.
nb::str worded(const Error& error);
void warn_of(const std::vector<Prose>& lines);

/// `readings` summarise each band. The model says whether it is on the sphere.
StageChain chain_of(const Stages& stages, Model model, const Engine& engine,
                    std::vector<std::string> names, std::vector<PointSummary> readings);

/// Until the `cells` of a grid are known, Stages::keep is left out.
inline Stages stages_on(const Settings& settings, const std::optional<Grid>& cells) {
  Stages stages = settings.stages;
  if (!cells) stages.keep = Keep::all;
  if (stages.keep != Keep::all) stages.cells = cells;
  return stages;
}

inline std::optional<PowerFit> power_fit_of(const Settings& settings) {
  if (!settings.fits_power) return std::nullopt;
  return PowerFit{settings.pools_power, settings.folds.leave_out};
}

/// What a job fits: each band's power, each band's gradient, and the variograms as text. Pickles
/// and workers are given these, so that they fit nothing again.
using Fitted = std::tuple<std::vector<double>, std::vector<double>, std::optional<std::string>>;

Fitted fitted_in(const Model& model, const Stages& stages, std::size_t bands);
/// What is empty in `fitted` stays as it is.
void adopt(const Fitted& fitted, Model& model, Stages& stages);

inline Window window_of(const std::array<std::size_t, 4>& parts) {
  return {parts[0], parts[1], parts[2], parts[3]};
}

inline Bounds bounds_from(const Edges& edges) {
  return {edges[0], edges[1], edges[2], edges[3]};
}

inline Edges edges_from(const Bounds& box) {
  return {box.west, box.south, box.east, box.north};
}

inline auto row_of_plan(const Plan& plan) {
  return std::tuple(name_of(plan.method), plan.device, plan.double_precision, plan.advice);
}

inline std::span<const double> span_of(const Column& column) {
  return {column.data(), column.size()};
}

inline std::vector<double> copy_of(const Column& column) {
  return {column.data(), column.data() + column.size()};
}

/// An array that owns `values`. Needs the GIL.
inline NumPyColumn to_numpy(std::vector<double> values) {
  auto held = std::make_unique<std::vector<double>>(std::move(values));
  const nb::capsule owner(
      held.get(), [](void* kept) noexcept { delete static_cast<std::vector<double>*>(kept); });
  std::vector<double>& kept = *held.release();
  return {kept.data(), {kept.size()}, owner};
}

/// Returns `work(progress)`, run without the GIL. The progress is shown, lets Python's signal
/// handlers run, and throws what they raise, such as KeyboardInterrupt.
template <typename Work>
auto interruptibly(const Work& work) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs 5 ms, so not at every report.
  constexpr std::chrono::milliseconds pause{50};
  const Progress progress = [pause, next = Clock::now() + pause](double done) mutable {
    if (Clock::now() < next) return true;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    nb::module_::import_("idwgrid._progress").attr("report")(done);
    next = Clock::now() + pause;
    return true;
  };
  const nb::gil_scoped_release released;
  return work(progress);
}

}  // namespace idwgrid::python
