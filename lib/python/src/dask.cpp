// The steps of Pipeline for points on disk, one by one, so that idwgrid.dask can run each over its
// partitions. What travels between workers is made of arrays, bytes and tuples.
#include <algorithm>
#include <cstring>
#include <tuple>

#include "bindings.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/validation/trial.hpp"

namespace idwgrid::python {
namespace {

/// Points, as rows of x, y, the weights, and then the bands.
using Table = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using WindowParts = std::array<std::size_t, 4>;
/// A window, its discs, and whether it is crowded.
using TileParts = std::tuple<WindowParts, nb::bytes, bool>;

std::span<const double> row_in(const Table& table, std::size_t row) {
  return {table.data() + row * table.shape(1), table.shape(1)};
}

PointSet points_of(const Table& table) {
  const auto row = [&](std::size_t i) {
    return std::vector<double>(row_in(table, i).begin(), row_in(table, i).end());
  };
  PointSet points{.x = row(0), .y = row(1)};
  // The engine is quicker without weights.
  if (std::ranges::any_of(row_in(table, 2), [](double weight) { return weight != 1; }))
    points.weights = row(2);
  for (std::size_t i = 3; i < table.shape(0); ++i) points.bands.push_back({"", row(i)});
  return points;
}

nb::object table_of(PointSet points) {
  const std::size_t count = points.size();
  std::vector<double> all = std::move(points.x);
  all.reserve(count * (3 + points.bands.size()));
  all.insert(all.end(), points.y.begin(), points.y.end());
  all.insert(all.end(), points.weights.begin(), points.weights.end());
  all.resize(3 * count, 1);
  for (const Band& band : points.bands)
    all.insert(all.end(), band.values.begin(), band.values.end());
  return to_numpy(std::move(all)).cast().attr("reshape")(3 + points.bands.size(), count);
}

template <typename Change>
nb::object changed(const Table& table, const Change& change) {
  return table_of(interruptibly([&](const Progress&) { return change(points_of(table)); }));
}

/// `label(position)` for each of the table's points.
template <typename Label>
NumPyColumn labels_of(const Table& table, const Label& label) {
  std::vector<double> labels(table.shape(1));
  interruptibly([&](const Progress&) {
    for (std::size_t i = 0; i < labels.size(); ++i)
      labels[i] = static_cast<double>(label(Position{table(0, i), table(1, i)}));
  });
  return to_numpy(std::move(labels));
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

/// Merges duplicates, and lays out a covariate, which comes as the last band and merges by its
/// mean.
PointSet as_readings(PointSet points, const Settings& settings) {
  const auto merged = [&](PointSet own, Duplicates rule) {
    if (own.size() == 0 || settings.read.duplicates == Duplicates::keep) return own;
    return merge_duplicates(std::move(own), rule, settings.engine.threads);
  };
  if (!settings.stages.has_covariate()) return merged(std::move(points), settings.read.duplicates);
  const std::size_t last = points.bands.size() - 1;
  const PointSet covariate = merged(band_of(points, last), Duplicates::mean);
  std::vector<std::uint32_t> known;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    if (!std::isnan(points.bands[last].values[i])) known.push_back(i);
  }
  points.bands.pop_back();
  return with_covariate(merged(rows_of(points, known), settings.read.duplicates),
                        covariate.bands[0].values);
}

void bind_summaries(nb::module_& module) {
  using Self = const PointSummary&;
  nb::class_<PointSummary>(module, "Summary")
      .def("__init__",
           [](PointSummary* self, const nb::bytes& bytes) {
             new (self) PointSummary(unpacked<PointSummary>(bytes).at(0));
           })
      .def("__reduce__",
           [](Self self) {
             return nb::make_tuple(nb::type<PointSummary>(),
                                   nb::make_tuple(packed(std::vector{self})));
           })
      .def("__add__", [](PointSummary self, Self more) { return PointSummary(self += more); })
      .def_ro("count", &PointSummary::count)
      .def_prop_ro("bounds", [](Self self) {
        const auto [west, south, east, north] = self.bounds;
        return nb::make_tuple(west, south, east, north);
      });
  module.def(
      "summaries", [](const Table& table) { return summaries_of(points_of(table)); }, WithoutGil());
  module.def("as_readings", [](const ReadSettings& settings, const Table& table) {
    return changed(table,
                   [&](PointSet points) { return as_readings(std::move(points), settings); });
  });
  module.def("fitting_sample", [](const std::vector<PointSummary>& bands, const Table& table) {
    return changed(table, [&](const PointSet& points) { return fitting_sample(points, bands); });
  });
}

/// The model for the first `parts`.
Model parts_model(const StageChain& chain, std::size_t parts = 1) {
  return chain.model_of_parts(chain.inputs().model, parts);
}

void construct_chain(StageChain* self, const ReadSettings& settings,
                     const std::vector<std::string>& names,
                     const std::vector<PointSummary>& readings, const Fitted& fitted,
                     const std::optional<Grid>& cells) {
  Stages stages = stages_on(settings, cells);
  Model model = settings.model;
  adopt(fitted, model, stages);
  StageChain chain = chain_of(stages, model, settings.engine, names, readings);
  if (settings.stages.fits_gradients()) chain = chain.with_gradients_checked();
  if (const Prose reason = why_all_points(parts_model(chain), settings.engine); !reason.empty()) {
    throw UsageError(prose("the job can't be divided into tiles: ", reason,
                           "\nChange that, or use ", OptionName{"idwgrid grid"}, "."));
  }
  new (self) StageChain(std::move(chain));
}

Fitted fit_chain(const StageChain& open, const ReadSettings& settings, const Table& table) {
  PointSet sample = points_of(table);
  const StageChain chain = interruptibly([&](const Progress& progress) {
    return fitted(open, sample, power_fit_of(settings), progress);
  });
  const StageInputs& job = chain.inputs();
  if (settings.fits_power) {
    sample.bands.resize(job.bands());
    for (std::size_t i = 0; i < job.bands(); ++i) sample.bands[i].name = job.names[i];
    const Model powers = {.power = job.model.power, .band_powers = job.model.band_powers};
    warn_of(power_caveats(Interpolator(std::move(sample), powers, job.engine)));
  }
  return fitted_in(job.model, job.stages, job.bands());
}

template <typename Cell>
void restore_cells(const StageChain& chain, const CellArray<double>& parts, const Column& covariate,
                   const CellArray<Cell>& cells) {
  chain.back(std::span(parts.data(), parts.size()), cells.size() / cells.shape(0),
             span_of(covariate), std::span(cells.data(), cells.size()));
}

void bind_chain(nb::module_& module) {
  using namespace nb::literals;
  using Self = const StageChain&;
  nb::class_<StageChain>(module, "Chain")
      .def("__init__", construct_chain, "settings"_a, "names"_a, "readings"_a, "fitted"_a,
           "cells"_a.none())
      .def_prop_ro("merges", [](Self self) { return self.merging() != nullptr; })
      .def_prop_ro("is_open",
                   [](Self self) { return self.is_open() || has_variograms_to_fit(self); })
      .def_prop_ro("bands",
                   [](Self self) {
                     const StageInputs& job = self.inputs();
                     PointSet one{.x = {0}, .y = {0}};
                     for (const std::string& name : job.names) one.bands.push_back({name, {0}});
                     return band_names_of(Interpolator(one, {.statistics = job.model.statistics}),
                                          job.stages);
                   })
      .def_prop_ro("changes_points", &StageChain::changes_points)
      .def_prop_ro("changes_results", &StageChain::changes_results)
      .def_prop_ro("fitted",
                   [](Self self) {
                     const StageInputs& job = self.inputs();
                     return fitted_in(job.model, job.stages, job.bands());
                   })
      .def_prop_ro(
          "without_points",
          [](Self self) {
            const Model model = parts_model(self);
            std::vector results = {std::nan("")};
            for (const Statistic each : model.statistics)
              results.push_back(each == Statistic::count && !model.max_gap ? 0 : results[0]);
            return results;
          })
      .def("warn", [](Self self) { warn_of(self.notes()); })
      .def("buckets",
           [](Self self, std::size_t count, const Table& table) {
             const Stage* stage = self.merging();
             return labels_of(table, [&](Position at) {
               return hash_of_group(stage != nullptr ? stage->group_of(at) : at) % count;
             });
           })
      .def("merged",
           [](Self self, const Table& table) {
             return changed(table, [&](PointSet points) { return self.merged(std::move(points)); });
           })
      .def("parts_of",
           [](Self self, const Table& table) {
             return changed(table,
                            [&](PointSet points) { return self.parts_of(std::move(points)); });
           })
      .def("fit", fit_chain)
      .def("back", restore_cells<double>, "parts"_a, "covariate"_a, "cells"_a.noconvert(),
           WithoutGil())
      .def("back", restore_cells<float>, "parts"_a, "covariate"_a, "cells"_a.noconvert(),
           WithoutGil())
      .def("tile_job", [](Self self, const Grid& grid, bool anywhere,
                          const std::vector<PointSummary>& parts, std::size_t part) {
        return TileJob(model_of_band(parts_model(self, parts.size()), part), self.inputs().engine,
                       grid, parts.at(part),
                       anywhere ? TileJob::Wanted::anywhere : TileJob::Wanted::at_centres);
      });
}

nb::list cut_block(const TileJob& job, const Table& block, const std::vector<TileParts>& given) {
  std::vector<RasterTile> tiles;
  for (const auto& [window, discs, is_crowded] : given)
    tiles.push_back({window_of(window), unpacked<Disc>(discs), {}, is_crowded});
  std::vector<TilePiece> cut(tiles.size() + (job.has_far_pieces() ? 1 : 0), {{.bands = {{}}}});
  interruptibly([&](const Progress&) {
    if (block.shape(1) == 0) return;
    job.cut(points_of(block), tiles,
            [&](std::size_t i, TilePiece piece) { cut.at(i) = std::move(piece); });
  });
  nb::list pieces;
  for (TilePiece& piece : cut)
    pieces.append(nb::make_tuple(table_of(std::move(piece.points)), packed(piece.proxies)));
  return pieces;
}

/// At the `places`, which are rows of x and y, or else at the window's cells.
template <typename Cell>
void read_tile(const TileJob& job, const WindowParts& window, const std::optional<Table>& places,
               const Table& points, const nb::bytes& proxies, const CellArray<Cell>& cells) {
  std::vector<double> far = unpacked<double>(proxies);
  interruptibly([&](const Progress& progress) {
    const TileJob::Tile tile = job.tile_of({points_of(points), std::move(far)});
    const std::span results(cells.data(), cells.size());
    if (places) {
      job.read(Places{row_in(*places, 0), row_in(*places, 1)}, tile, results, progress);
    } else {
      job.read(window_of(window), tile, results, progress);
    }
  });
}

/// What the reference is given for a job.
struct ExactJob {
  explicit ExactJob(const TileJob& job)
      : model(job.model()), targets(job.grid(), Metric(model, {})) {
    model.statistics.clear();
  }

  Model model;
  Targets targets;
};

void bind_tile_job(nb::module_& module) {
  using namespace nb::literals;
  using Self = const TileJob&;
  using Cell = std::array<std::size_t, 2>;
  nb::class_<TileJob>(module, "TileJob")
      .def_prop_ro("has_far_pieces", &TileJob::has_far_pieces)
      .def("blocks_holding",
           [](Self self, const nb::bytes& given, const Table& table) {
             const auto cuts = unpacked<BlockCut>(given);
             return labels_of(
                 table, [&](Position at) { return block_holding(cuts, self.placed(at.x, at.y)); });
           })
      .def("tiles_holding",
           [](Self self, const std::vector<WindowParts>& tiles, const Table& places) {
             std::size_t tile = 0;
             return labels_of(places, [&](Position at) {
               const Window cell = self.cell_at(at.x, at.y);
               while (!holds(window_of(tiles[tile]), cell)) tile = (tile + 1) % tiles.size();
               return tile;
             });
           })
      .def("cut", cut_block)
      .def("read", read_tile<double>, "window"_a, "places"_a.none(), "points"_a, "proxies"_a,
           "cells"_a.noconvert())
      .def("read", read_tile<float>, "window"_a, "places"_a.none(), "points"_a, "proxies"_a,
           "cells"_a.noconvert())
      .def("condensed",
           [](Self self, const Cell& cell, const Table& table) {
             const ExactJob exact(self);
             return changed(table, [&](const PointSet& points) {
               return condensed(points, exact.model, exact.targets, {cell[0], cell[1], 1, 1});
             });
           })
      .def("verify", [](Self self, const ReadSettings& settings, const Cell& cell, const Table& few,
                        double found, bool is_float, std::size_t band) {
        const ExactJob exact(self);
        return ExactCell(points_of(few), exact.model, exact.targets, {cell[0], cell[1], 1, 1},
                         settings.engine.tolerance)
            .error_of(found, is_float, band);
      });
}

void bind_tiler(nb::module_& module) {
  nb::class_<Tiler>(module, "Tiler")
      .def(
          "__init__",
          [](Tiler* tiler, const TileJob& job, const Table& sample, std::size_t tile_points) {
            new (tiler) Tiler(job, points_of(sample), tile_points);
          },
          WithoutGil())
      .def_prop_ro("cuts", [](const Tiler& tiler) { return packed(tiler.cuts()); })
      .def_prop_ro("blocks", &Tiler::blocks)
      .def_prop_ro("most_points", &Tiler::most_points)
      .def("tiles", [](Tiler& tiler, const WindowParts& window) {
        nb::list tiles;
        for (const RasterTile& tile : tiler.tiles(window_of(window))) {
          const auto [column, row, columns, rows] = tile.window;
          tiles.append(nb::make_tuple(nb::make_tuple(column, row, columns, rows),
                                      packed(tile.discs), tile.is_crowded, tile.blocks));
        }
        return tiles;
      });
  module.def("grid_around", [](const Edges& edges, bool on_sphere) {
    return grid_around(bounds_from(edges), on_sphere);
  });
  module.def("spread_cells", [](const Grid& grid, const WindowParts& window, std::size_t count) {
    return spread_cells(grid, window_of(window), count);
  });
}

}  // namespace
}  // namespace idwgrid::python

void bind_dask(nanobind::module_& module) {
  idwgrid::python::bind_summaries(module);
  idwgrid::python::bind_chain(module);
  idwgrid::python::bind_tile_job(module);
  idwgrid::python::bind_tiler(module);
}
