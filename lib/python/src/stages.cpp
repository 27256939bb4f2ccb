// Values on grids and at places, with the stages around the engine. Python supplies the covariate.
#include <algorithm>

#include "bindings.hpp"
#include "model/variogram.hpp"
#include "pipeline/bilinear.hpp"
#include "pipeline/mask/mask.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/validation/trial.hpp"

namespace idwgrid::python {
namespace {

/// Stored formats 1 and 2 were fitted on all their points, and by leaving out single ones.
Pipeline fitted_on_all(const Readings& readings, const Stages& stages,
                       std::optional<PowerFit> power, const Progress& progress) {
  const Interpolator& surface = readings.surface;
  const PointSet& points = surface.points();
  std::vector<std::string> names;
  for (const Band& band : points.bands) names.push_back(band.name);
  const StageChain open =
      chain_of(stages, surface.model(), surface.engine(), names, summaries_of(points));
  if (power) power->leave_out = LeaveOut::points;
  const PointSet all =
      open.merged(stages.has_covariate() ? with_covariate(points, readings.covariate) : points);
  const StageChain chain = fitted(open, all, power, progress);
  return Pipeline({surface.with(chain.inputs().model, surface.engine()), readings.covariate},
                  chain.inputs().stages, progress);
}

void construct_pipeline(Pipeline* self, const Surface& surface, const Column& covariate,
                        const Fitted& earlier, bool fits_power, bool fits_on_all,
                        const std::optional<Grid>& cells) {
  const auto& settings = nb::cast<const ReadSettings&>(surface.settings);
  Stages stages = stages_on(settings, cells);
  Model model = surface.model();
  adopt(earlier, model, stages);
  // The settings of stored format 1 don't say that the power is fitted.
  std::optional<PowerFit> power;
  if (fits_power && std::get<0>(earlier).empty())
    power = power_fit_of(settings).value_or(PowerFit{});
  new (self) Pipeline(interruptibly([&](const Progress& progress) {
    const Readings readings{surface.with(model, surface.engine()), copy_of(covariate)};
    return fits_on_all && (power || stages.fits_gradients())
               ? fitted_on_all(readings, stages, power, progress)
               : Pipeline(readings, stages, progress, power);
  }));
  if (settings.stages.fits_gradients()) self->check_gradients();
  if (power) warn_of(power_caveats(self->readings()));
}

using KeptCells = nb::ndarray<const bool, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// Keeps nothing outside the `window` that `kept` is for.
Mask mask_in(const Grid& grid, const Window& window, const KeptCells& kept) {
  std::vector<Mask::Row> rows(grid.rows());
  for (std::size_t row = 0; row < window.rows; ++row) {
    Mask::Row& runs = rows[window.row + row];
    for (std::size_t i = 0; i < window.columns; ++i) {
      if (!kept(row, i)) continue;
      const auto column = static_cast<std::uint32_t>(window.column + i);
      if (runs.empty() || runs.back().last != column) runs.push_back({column, column});
      ++runs.back().last;
    }
  }
  return {grid.columns(), std::move(rows)};
}

/// Returns the worst error among `verified` cells of what is interpolated, where that is above 0.
template <typename Cell>
std::optional<double> read_cells(const Pipeline& pipeline, const ComputedCells& parts,
                                 const std::array<std::size_t, 4>& edges,
                                 const CellArray<Cell>& cells, const nb::callable& covariate,
                                 std::size_t verified, const std::optional<KeptCells>& kept) {
  const auto covariate_at = [&](std::span<const double> x, std::span<const double> y) {
    const nb::gil_scoped_acquire held;
    return copy_of(nb::cast<Column>(
        covariate(to_numpy({x.begin(), x.end()}), to_numpy({y.begin(), y.end()}))));
  };
  return interruptibly([&](const Progress& progress) {
    const Grid& grid = parts.source.grid;
    const Window window = window_of(edges);
    const std::optional<Mask> mask =
        kept ? std::optional(mask_in(grid, window, *kept)) : std::nullopt;
    std::vector<std::size_t> picks =
        mask ? spread_sample(mask->cells(), verified) : spread_cells(grid, window, verified);
    if (mask) mask->locate(picks);
    Verifier verifier = pipeline.verifier(grid, std::move(picks));
    const auto capture = [&]<typename Part>(const Window& own, std::span<Part> values) {
      verifier.capture<Part>(own, values);
    };
    CellSource source = followed_by(parts.source, capture);
    // A wild value outside the mask is no reason to refuse a fitted gradient.
    if (mask && pipeline.stages().has_covariate()) source = masked(source, *mask);
    source = pipeline.restored(source, covariate_at);
    if (mask) source = masked(source, *mask);
    source.read(window, std::span(cells.data(), cells.size()), progress);
    return verified > 0 ? std::optional(verifier.worst_error(progress)) : std::nullopt;
  });
}

/// `transform` is in the order of the package affine.
NumPyColumn sample_array(
    const nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>& values,
    const std::array<double, 6>& transform, bool in_degrees, const Column& x, const Column& y) {
  const auto read = [&](const Window& window, std::span<double> into) {
    for (std::size_t row = 0; row < window.rows; ++row)
      std::copy_n(&values(window.row + row, window.column), window.columns,
                  &into[row * window.columns]);
  };
  const auto [width, row_shift, west, column_shift, step, north] = transform;
  const Pixels pixels{{values.shape(1), values.shape(0)},
                      {west, width, row_shift, north, column_shift, step},
                      in_degrees,
                      read};
  std::vector<double> found(x.size());
  interruptibly([&](const Progress&) { sample_bilinear(pixels, span_of(x), span_of(y), found); });
  return to_numpy(std::move(found));
}

void bind_pipeline(nb::module_& module) {
  using namespace nb::literals;
  using Self = const Pipeline&;
  nb::class_<ComputedCells>(module, "Raster").def_prop_ro("plan", [](const ComputedCells& cells) {
    return row_of_plan(cells.plan());
  });
  nb::class_<Pipeline>(module, "Pipeline")
      .def("__init__", construct_pipeline, "readings"_a, "covariate"_a, "earlier"_a, "fits_power"_a,
           "fits_on_all"_a, "cells"_a.none())
      .def_prop_ro("bands", &Pipeline::band_names)
      .def_prop_ro("notes",
                   [](Self self) {
                     nb::list notes;
                     for (const Prose& note : self.notes()) notes.append(worded(Error(note)));
                     return notes;
                   })
      .def_prop_ro("fitted",
                   [](Self self) {
                     const Interpolator& readings = self.readings();
                     return fitted_in(readings.model(), self.stages(),
                                      readings.points().bands.size());
                   })
      .def(
          "on", [](Self self, const Grid& grid) { return self.on(grid); }, WithoutGil())
      .def("read", read_cells<double>, "raster"_a, "window"_a, "cells"_a.noconvert(), "covariate"_a,
           "verified"_a, "kept"_a.none())
      .def("read", read_cells<float>, "raster"_a, "window"_a, "cells"_a.noconvert(), "covariate"_a,
           "verified"_a, "kept"_a.none())
      .def("at", [](Self self, const Column& x, const Column& y, const Column& heights) {
        return to_numpy(interruptibly([&](const Progress& progress) {
          Plan plan;
          return self.at({span_of(x), span_of(y)}, span_of(heights), plan, progress);
        }));
      });
  module.def("sample", sample_array);
}

}  // namespace

Fitted fitted_in(const Model& model, const Stages& stages, std::size_t bands) {
  std::vector<double> powers = model.band_powers;
  powers.resize(bands, model.power);
  return {powers, stages.gradients,
          model.variograms.empty() ? std::nullopt : std::optional(text_of(model.variograms))};
}

void adopt(const Fitted& fitted, Model& model, Stages& stages) {
  const auto& [powers, gradients, variograms] = fitted;
  if (std::ranges::any_of(powers, [&](double power) { return power != model.power; }))
    model.band_powers = powers;
  if (!gradients.empty()) stages.gradients = gradients;
  if (variograms) model.variograms = variograms_from(*variograms).value();
}

StageChain chain_of(const Stages& stages, Model model, const Engine& engine,
                    std::vector<std::string> names, std::vector<PointSummary> readings) {
  const bool on_sphere = model.distance == Distance::sphere;
  if (!on_sphere) model.distance = Distance::planar;
  return StageChain(
      {stages, std::move(model), engine, on_sphere, std::move(names), std::move(readings)});
}

}  // namespace idwgrid::python

void bind_stages(nanobind::module_& module) {
  idwgrid::python::bind_pipeline(module);
}
