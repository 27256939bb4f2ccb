// Model, Engine and Grid, which pickle and copy; and what the core says about devices.
#include "bindings.hpp"
#include "idwgrid/grid.hpp"
#include "idwgrid/model.hpp"
#include "model/checks.hpp"
#include "model/names.hpp"

namespace idwgrid::python {
namespace {

using Pair = std::array<double, 2>;
using Counts = std::array<std::size_t, 2>;
using Edges = std::array<double, 4>;

Bounds from_edges(const Edges& edges) {
  return {edges[0], edges[1], edges[2], edges[3]};
}

/// A __reduce__ for a class whose properties can all be set.
nb::tuple reduce_to_properties(nb::handle self) {
  const nb::dict state;
  for (const nb::handle name : self.type().attr("__dict__")) {
    if (nb::hasattr(self.type().attr(name), "fset")) state[name] = self.attr(name);
  }
  return nb::make_tuple(self.type(), nb::tuple(), nb::make_tuple(nb::none(), state));
}

void bind_model_shapes(nb::class_<Model>& type) {
  using Triple = std::array<double, 3>;
  using Vertices = std::array<std::vector<double>, 2>;
  type.def_prop_rw(
      "ellipse",
      [](const Model& model) -> std::optional<Triple> {
        if (!model.ellipse) return {};
        return Triple{model.ellipse->along, model.ellipse->across, model.ellipse->angle};
      },
      [](Model& model, const std::optional<Triple>& given) {
        model.ellipse.reset();
        if (given) model.ellipse = {(*given)[0], (*given)[1], (*given)[2]};
      });
  type.def_prop_rw(
      "anisotropy",
      [](const Model& model) -> std::optional<Pair> {
        if (!model.anisotropy) return {};
        return Pair{model.anisotropy->ratio, model.anisotropy->angle};
      },
      [](Model& model, const std::optional<Pair>& given) {
        model.anisotropy.reset();
        if (given) model.anisotropy = {(*given)[0], (*given)[1]};
      });
  type.def_prop_rw(
      "barriers",
      [](const Model& model) {
        std::vector<Vertices> lines;
        for (const Line& line : model.barriers) lines.push_back({line.x, line.y});
        return lines;
      },
      [](Model& model, const std::vector<Vertices>& lines) {
        model.barriers.clear();
        for (const auto& [x, y] : lines) model.barriers.push_back({x, y});
      });
}

void bind_model(nb::module_& module) {
  nb::class_<Model> type(module, "Model");
  type.def(nb::init<>())
      .def_rw("power", &Model::power)
      .def_rw("band_powers", &Model::band_powers)
      .def_rw("smoothing", &Model::smoothing)
      .def_rw("neighbors", &Model::neighbors)
      .def_rw("radius", &Model::radius)
      .def_rw("min_points", &Model::min_points)
      .def_rw("sectors", &Model::sectors)
      .def_rw("per_sector", &Model::per_sector)
      .def_rw("max_gap", &Model::max_gap)
      .def_prop_rw(
          "sphere", [](const Model& model) { return model.distance == Distance::sphere; },
          [](Model& model, bool sphere) {
            model.distance = sphere ? Distance::sphere : Distance::planar;
          })
      .def_prop_rw(
          "stats",
          [](const Model& model) {
            std::vector<std::string_view> names;
            for (const Statistic each : model.statistics) names.push_back(name_of(each));
            return names;
          },
          [](Model& model, const std::vector<std::string>& names) {
            model.statistics.clear();
            for (const std::string& name : names) model.statistics.push_back(statistic_named(name));
          })
      .def("check", [](const Model& model) { check(model); })
      .def("__reduce__", reduce_to_properties);
  bind_model_shapes(type);
}

void bind_engine(nb::module_& module) {
  nb::class_<Engine>(module, "Engine")
      .def(nb::init<>())
      .def_rw("tolerance", &Engine::tolerance)
      .def_prop_rw(
          "method", [](const Engine& engine) { return method_name(engine.method); },
          [](Engine& engine, std::string_view name) { engine.method = method_named(name); })
      .def_rw("device", &Engine::device)
      .def_rw("threads", &Engine::threads)
      .def_rw("memory", &Engine::memory)
      .def("check", [](const Engine& engine) { check(engine); })
      .def("__reduce__", reduce_to_properties);

  module.def("devices", [] {
    nb::list rows;
    for (const DeviceInfo& info : interruptibly([](const Progress&) { return devices(); })) {
      rows.append(nb::make_tuple(info.name, info.kind, info.driver, info.compute_units, info.memory,
                                 info.double_precision));
    }
    return rows;
  });
}

Grid fitted_grid(const Edges& bounds, const std::optional<Edges>& extent,
                 const std::optional<Pair>& cell, const std::optional<Counts>& size, bool snap) {
  GridOptions options{.snap = snap};
  if (extent) options.extent = from_edges(*extent);
  if (cell) options.cell = {(*cell)[0], (*cell)[1]};
  if (size) options.size = {(*size)[0], (*size)[1]};
  return Grid::fitted(from_edges(bounds), options);
}

void bind_grid(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Grid>(module, "Grid")
      .def("__init__",
           [](Grid* grid, double west, double north, const Pair& cell, const Counts& size) {
             new (grid) Grid(west, north, {cell[0], cell[1]}, {size[0], size[1]});
           })
      .def_static("fitted", fitted_grid, "bounds"_a, "extent"_a.none(), "cell"_a.none(),
                  "size"_a.none(), "snap"_a)
      .def_prop_ro("west", [](const Grid& grid) { return grid.extent().west; })
      .def_prop_ro("north", [](const Grid& grid) { return grid.extent().north; })
      .def_prop_ro(
          "cell",
          [](const Grid& grid) { return nb::make_tuple(grid.cell().width, grid.cell().height); })
      .def_prop_ro("size",
                   [](const Grid& grid) { return nb::make_tuple(grid.columns(), grid.rows()); })
      .def("__reduce__", [](nb::handle self) {
        return nb::make_tuple(self.type(), nb::make_tuple(self.attr("west"), self.attr("north"),
                                                          self.attr("cell"), self.attr("size")));
      });
}

}  // namespace
}  // namespace idwgrid::python

void bind_options(nanobind::module_& module) {
  idwgrid::python::bind_model(module);
  idwgrid::python::bind_engine(module);
  idwgrid::python::bind_grid(module);
}
