// Points, Interpolator, Raster and validation. Whatever takes time runs without the GIL.
#include "idwgrid/interpolator.hpp"

#include "bindings.hpp"
#include "idwgrid/validation.hpp"
#include "model/longitudes.hpp"
#include "model/names.hpp"

namespace idwgrid::python {
namespace {

std::vector<Band> named_bands(const std::vector<std::string>& names,
                              const std::vector<Column>& values) {
  std::vector<Band> bands;
  for (std::size_t i = 0; i < values.size(); ++i)
    bands.push_back({names.at(i), copy_of(values[i])});
  return bands;
}

/// A read-only array over `values`, which lie in `surface`.
auto view_into(const Interpolator& surface, const std::vector<double>& values) {
  return nb::ndarray<nb::numpy, const double, nb::ndim<1>>(values.data(), {values.size()},
                                                           nb::find(surface));
}

std::vector<NumPyColumn> each_to_numpy(std::vector<std::vector<double>> results) {
  std::vector<NumPyColumn> arrays;
  for (std::vector<double>& values : results) arrays.push_back(to_numpy(std::move(values)));
  return arrays;
}

template <typename Cell>
void read_window(const Raster& raster, const std::array<std::size_t, 4>& window,
                 const CellArray<Cell>& cells) {
  interruptibly([&](const Progress& progress) {
    raster.read(window_of(window), std::span(cells.data(), cells.size()), progress);
  });
}

void bind_raster(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Raster>(module, "Raster")
      .def_prop_ro("plan",
                   [](const Raster& raster) {
                     const Plan& plan = raster.plan();
                     return nb::make_tuple(method_name(plan.method), plan.device,
                                           plan.double_precision, plan.advice);
                   })
      .def("read", read_window<double>, "window"_a, "cells"_a.noconvert())
      .def("read", read_window<float>, "window"_a, "cells"_a.noconvert());
}

void construct_surface(Interpolator* surface, const Column& x, const Column& y,
                       const std::vector<std::string>& names, const std::vector<Column>& values,
                       const Column& weights, const Model& model, const Engine& engine,
                       const std::string& duplicates) {
  const nb::gil_scoped_release released;
  const Duplicates rule = duplicates_named(duplicates);
  PointSet points{.x = copy_of(x),
                  .y = copy_of(y),
                  .bands = named_bands(names, values),
                  .weights = copy_of(weights)};
  new (surface)
      Interpolator(merge_duplicates(std::move(points), rule, engine.threads), model, engine);
}

void bind_validation(nb::class_<Interpolator>& type) {
  type.def("predict", [](const Interpolator& surface, const std::vector<Model>& models,
                         const Column& x, const Column& y) {
    return each_to_numpy(interruptibly([&](const Progress& progress) {
      return predict(surface, models, {span_of(x), span_of(y)}, progress);
    }));
  });
  type.def("cross_validate", [](const Interpolator& surface, const std::vector<Model>& models,
                                std::size_t folds, std::uint64_t seed) {
    return each_to_numpy(interruptibly([&](const Progress& progress) {
      return cross_validate(surface, models, {folds, seed}, progress);
    }));
  });
  type.def("best_powers", [](const Interpolator& surface) {
    return interruptibly([&](const Progress& progress) { return best_powers(surface, progress); });
  });
}

void bind_surface(nb::module_& module) {
  nb::class_<Interpolator> type(module, "Interpolator");
  type.def("__init__", construct_surface)
      .def_prop_ro("x", [](const Interpolator& self) { return view_into(self, self.points().x); })
      .def_prop_ro("y", [](const Interpolator& self) { return view_into(self, self.points().y); })
      .def_prop_ro("weights",
                   [](const Interpolator& self) { return view_into(self, self.points().weights); })
      .def_prop_ro("values",
                   [](const Interpolator& self) {
                     nb::list values;
                     for (const Band& band : self.points().bands)
                       values.append(view_into(self, band.values));
                     return values;
                   })
      .def_prop_ro("names",
                   [](const Interpolator& self) {
                     std::vector<std::string> names;
                     for (const Band& band : self.points().bands) names.push_back(band.name);
                     return names;
                   })
      .def_prop_ro("model", [](const Interpolator& self) { return self.model(); })
      .def_prop_ro("engine", [](const Interpolator& self) { return self.engine(); })
      .def("with_options", &Interpolator::with)
      .def("with_values",
           [](const Interpolator& self, const std::vector<std::string>& names,
              const std::vector<Column>& values) {
             const nb::gil_scoped_release released;
             return self.with_values(named_bands(names, values));
           })
      .def("on", &Interpolator::on, WithoutGil())
      .def("at",
           [](const Interpolator& self, const Column& x, const Column& y) {
             return to_numpy(interruptibly([&](const Progress& progress) {
               return self.at({span_of(x), span_of(y)}, progress);
             }));
           })
      .def("__reduce__", [](nb::handle self) {
        return nb::make_tuple(
            self.type(),
            nb::make_tuple(self.attr("x"), self.attr("y"), self.attr("names"), self.attr("values"),
                           self.attr("weights"), self.attr("model"), self.attr("engine"), "keep"));
      });
  bind_validation(type);
}

void bind_measures(nb::module_& module) {
  module.def("bounds", [](const Column& x, const Column& y, bool sphere) {
    const auto [west, south, east, north] = interruptibly([&](const Progress&) {
      const PointSet points{.x = copy_of(x), .y = copy_of(y)};
      return bounds_of_all({&points}, sphere);
    });
    return nb::make_tuple(west, south, east, north);
  });
  module.def("score", [](const Column& observed, const Column& predicted) {
    const auto [count, rmse, mae, bias] = score(span_of(observed), span_of(predicted));
    return nb::make_tuple(count, rmse, mae, bias);
  });
}

}  // namespace
}  // namespace idwgrid::python

void bind_interpolator(nanobind::module_& module) {
  idwgrid::python::bind_raster(module);
  idwgrid::python::bind_surface(module);
  idwgrid::python::bind_measures(module);
}
