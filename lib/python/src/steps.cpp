// Values on grids and at places, with the steps around the engine. Python supplies the heights.
#include "analysis/bilinear.hpp"
#include "analysis/stepped_surface.hpp"
#include "analysis/verifier.hpp"
#include "bindings.hpp"
#include "model/names.hpp"

namespace idwgrid::python {
namespace {

void construct_steps(SteppedSurface* self, const Surface& surface, const Column& heights) {
  const Steps& steps = surface.steps();
  const auto make = [&](const Progress& progress) {
    return SteppedSurface({surface, copy_of(heights)}, steps, progress);
  };
  new (self) SteppedSurface(interruptibly(make));
}

/// Returns the worst error among `verified` cells of what is interpolated, where that is above 0.
template <typename Cell>
std::optional<double> read_cells(const SteppedSurface& surface, const Raster& raster,
                                 const std::array<std::size_t, 4>& window,
                                 const CellArray<Cell>& cells, const Column& heights,
                                 std::size_t verified) {
  return interruptibly([&](const Progress& progress) {
    std::optional<double> error;
    const auto verify = [&]<typename Part>(const Window& part, std::span<Part> parts) {
      if (verified == 0) return;
      error = verify_window<Part>(surface.interpolated(), raster.grid(), part, parts, verified,
                                  progress);
    };
    const auto give_heights = [&](const Window&, std::span<double> into) {
      std::ranges::copy(span_of(heights), into.begin());
    };
    surface.restored_cells(followed_by(cells_of(raster), verify), give_heights)
        .read(window_of(window), std::span(cells.data(), cells.size()), progress);
    return error;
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

void bind_stepped_surface(nb::module_& module) {
  using namespace nb::literals;
  using Self = const SteppedSurface&;
  nb::class_<Raster>(module, "Raster").def_prop_ro("plan", [](const Raster& raster) {
    const Plan& plan = raster.plan();
    return nb::make_tuple(name_of(plan.method), plan.device, plan.double_precision, plan.advice);
  });
  nb::class_<SteppedSurface>(module, "SteppedSurface")
      .def("__init__", construct_steps)
      .def_prop_ro("gradients", [](Self self) { return self.steps().gradients; })
      .def(
          "on", [](Self self, const Grid& grid) { return self.interpolated().on(grid); },
          WithoutGil())
      .def("read", read_cells<double>, "raster"_a, "window"_a, "cells"_a.noconvert(), "heights"_a,
           "verified"_a)
      .def("read", read_cells<float>, "raster"_a, "window"_a, "cells"_a.noconvert(), "heights"_a,
           "verified"_a)
      .def("at", [](Self self, const Column& x, const Column& y, const Column& heights) {
        return to_numpy(interruptibly([&](const Progress& progress) {
          Plan plan;
          return self.at({span_of(x), span_of(y)}, span_of(heights), plan, progress);
        }));
      });
  module.def("sample", sample_array);
}

}  // namespace
}  // namespace idwgrid::python

void bind_steps(nanobind::module_& module) {
  idwgrid::python::bind_stepped_surface(module);
}
