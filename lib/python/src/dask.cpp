// The library's tiler, for idwgrid.dask. What travels between workers is made of arrays and tuples.
#include <nanobind/stl/pair.h>

#include <cstring>

#include "bindings.hpp"
#include "engine/tiler.hpp"

namespace idwgrid::python {
namespace {

using Table = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Counts4 = std::array<std::size_t, 4>;

/// From rows of x, y, value and perhaps weight.
PointSet points_of(const Table& table) {
  const auto row = [&](std::size_t i) {
    const double* first = table.data() + std::min(i, table.shape(0)) * table.shape(1);
    return std::vector<double>(first, first + (i < table.shape(0) ? table.shape(1) : 0));
  };
  PointSet points{.x = row(0), .y = row(1), .weights = row(3)};
  points.bands.push_back({"", row(2)});
  return points;
}

template <typename Record>
nb::bytes packed(const std::vector<Record>& records) {
  return nb::bytes(records.data(), records.size() * sizeof(Record));
}

template <typename Record>
std::vector<Record> unpacked(const nb::bytes& bytes) {
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

nb::list cut_block(const TileJob& job, const Table& block,
                   const std::vector<std::pair<Counts4, nb::bytes>>& given) {
  std::vector<RasterTile> tiles;
  for (const auto& [window, discs] : given)
    tiles.push_back({window_of(window), unpacked<Disc>(discs)});
  nb::list pieces;
  for (TilePiece& piece :
       interruptibly([&](const Progress&) { return job.cut(points_of(block), tiles); })) {
    PointSet points = std::move(piece.points);
    for (const auto* row : {&points.y, &points.bands[0].values, &points.weights})
      points.x.insert(points.x.end(), row->begin(), row->end());
    const nb::object rows = to_numpy(std::move(points.x)).cast();
    pieces.append(nb::make_tuple(rows.attr("reshape")(block.shape(0), points.y.size()),
                                 packed(piece.proxies)));
  }
  return pieces;
}

template <typename Cell>
void read_tile(const TileJob& job, const Counts4& window, const Table& points,
               const nb::bytes& proxies, const CellArray<Cell>& cells) {
  auto far = unpacked<std::array<double, 4>>(proxies);
  interruptibly([&](const Progress& progress) {
    job.read(window_of(window), job.surface_of({points_of(points), std::move(far)}),
             std::span(cells.data(), cells.size()), progress);
  });
}

void bind_tiles(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<TileJob>(module, "TileJob")
      .def("__init__",
           [](TileJob* job, const ReadSettings& settings, const Grid& grid, std::size_t count,
              const std::vector<double>& least, const std::vector<double>& most) {
             new (job) TileJob(settings.model, settings.engine, settings.read.duplicates, grid,
                               {count,
                                {least[0], least[1], most[0], most[1]},
                                least[2],
                                most[2],
                                least.size() > 3 ? most[3] / least[3] : 1});
           })
      .def_static("check_divisible",
                  [](const ReadSettings& settings) {
                    TileJob::check_divisible(settings.model, settings.engine);
                  })
      .def_prop_ro("has_proxies", [](const TileJob& job) { return job.proxy_gap().has_value(); })
      .def("cut", cut_block)
      .def("read", read_tile<double>, "window"_a, "points"_a, "proxies"_a, "cells"_a.noconvert())
      .def("read", read_tile<float>, "window"_a, "points"_a, "proxies"_a, "cells"_a.noconvert());
  nb::class_<Tiler>(module, "Tiler")
      .def(
          "__init__",
          [](Tiler* tiler, const TileJob& job, const Table& sample, std::size_t tile_points) {
            new (tiler) Tiler(job, points_of(sample), tile_points);
          },
          WithoutGil())
      .def_prop_ro("cuts", [](const Tiler& tiler) { return packed(tiler.cuts()); })
      .def_prop_ro("blocks", &Tiler::blocks)
      .def("tiles", [](const Tiler& tiler, const Counts4& window) {
        nb::list tiles;
        for (const RasterTile& tile : tiler.tiles(window_of(window))) {
          const auto [column, row, columns, rows] = tile.window;
          tiles.append(nb::make_tuple(nb::make_tuple(column, row, columns, rows),
                                      packed(tile.discs), tile.blocks));
        }
        return tiles;
      });
  module.def("blocks_holding", [](const nb::bytes& given, const Column& x, const Column& y) {
    const auto cuts = unpacked<BlockCut>(given);
    std::vector<double> blocks(x.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i] = block_holding(cuts, {x(i), y(i)});
    return to_numpy(std::move(blocks));
  });
}

}  // namespace
}  // namespace idwgrid::python

void bind_dask(nanobind::module_& module) {
  idwgrid::python::bind_tiles(module);
}
