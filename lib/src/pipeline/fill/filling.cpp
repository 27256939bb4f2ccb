// One pass marks a band's holes, a second reads the cells around them as points, and a pipeline
// like any other job's gives the values at the holes' centres.
#include "pipeline/fill/filling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/progress.hpp"
#include "model/checks.hpp"

namespace idwgrid {
namespace {

double share_done(std::size_t done, std::size_t all) {
  return static_cast<double>(done) / static_cast<double>(all);
}

CellBits empty_cells(const Filling& filling, std::size_t band, const Progress& progress) {
  const RasterToFill& raster = filling.raster();
  CellBits empty(raster.size);
  double least = HUGE_VAL;
  std::size_t done = 0;
  for (const Window& tile : filling.tiles()) {
    const std::vector<double> cells = raster.read(band, tile);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::isnan(cells[i]))
        empty.add(tile.column + i % tile.columns, tile.row + i / tile.columns);
      least = std::min(least, cells[i]);
    }
    report_progress(progress, share_done(++done, filling.tiles().size()));
  }
  if (raster.check_least) raster.check_least(band, least);
  return empty;
}

}  // namespace

Filling::Filling(RasterToFill raster, std::size_t memory)
    : raster_(std::move(raster)), batch_(memory / 512) {
  for_each_piece({0, 0, raster_.size.columns, raster_.size.rows}, {fill_tile_side, fill_tile_side},
                 [&](const Window& tile) { tiles_.push_back(tile); });
}

void Filling::prepare(Pipeline& surface, const Progress& progress) const {
  Bounds box = no_box;
  for (const double column : {-1.0, static_cast<double>(raster_.size.columns)}) {
    for (const double row : {-1.0, static_cast<double>(raster_.size.rows)})
      box = joined(box, box_at(raster_.on_map({column, row})));
  }
  surface.divide(box, progress);
}

std::size_t Filling::replace(const Pipeline& surface, std::size_t first_band,
                             const std::function<CellList(const Window&)>& choose,
                             const Adjustment& adjust, const Progress& progress) {
  const std::size_t bands = surface.band_names().size();
  std::size_t replaced = 0;
  for (std::size_t next = 0; next < tiles_.size();) {
    const std::size_t first = next;
    std::vector<CellList> lists;
    std::vector<double> x;
    std::vector<double> y;
    for (; next < tiles_.size() && x.size() * bands < batch_; ++next) {
      for (const std::size_t cell : lists.emplace_back(choose(tiles_[next]))) {
        const Position centre = raster_.on_map(cell_in(tiles_[next], cell));
        x.push_back(centre.x);
        y.push_back(centre.y);
      }
    }
    const std::vector<double> computed = surface.at(
        {x, y}, {}, plan_,
        part_of_fill(progress, share_done(first, tiles_.size()), share_done(next, tiles_.size())));

    std::size_t start = 0;
    for (std::size_t i = 0; i < lists.size(); start += lists[i++].size()) {
      const Window& tile = tiles_[first + i];
      const CellList& cells = lists[i];
      if (cells.empty()) continue;
      std::vector<double> own(bands * cells.size());
      for (std::size_t band = 0; band < bands; ++band)
        std::copy_n(&computed[band * x.size() + start], cells.size(), &own[band * cells.size()]);
      if (adjust) adjust(tile, cells, own);
      std::vector<double> window(tile.cells(), std::nan(""));
      for (std::size_t band = first_band; band < first_band + bands; ++band) {
        for (std::size_t k = 0; k < cells.size(); ++k) {
          window[cells[k]] = own[(band - first_band) * cells.size() + k];
          if (!std::isnan(window[cells[k]])) ++replaced;
        }
        raster_.write(band, tile, window);
      }
    }
  }
  return replaced;
}

void Filling::add_cells(std::size_t band, const Window& tile, const CellList& taken,
                        PointSet& points) const {
  if (taken.empty()) return;
  const std::vector<double> cells = raster_.read(band, tile);
  for (const std::size_t cell : taken) {
    if (std::isnan(cells[cell])) continue;
    const Position centre = raster_.on_map(cell_in(tile, cell));
    points.x.push_back(centre.x);
    points.y.push_back(centre.y);
    points.bands[0].values.push_back(cells[cell]);
  }
}

FilledHoles fill_holes(Filling& filling, const Settings& settings, bool fills_outer,
                       const SurfaceAround& surface_around, const Progress& progress) {
  const RasterToFill& raster = filling.raster();
  const std::size_t bands = raster.band_names.size();
  const std::vector<Variogram>& given = settings.model.variograms;
  if (given.size() > 1 && given.size() != bands) {
    throw UsageError(prose("variogram"_option, " has ", given.size(),
                           " variograms, and the raster has ", counted(bands, "band")));
  }
  FilledHoles filled;
  std::size_t outer = 0;
  std::size_t wanted = 0;
  std::vector<Variogram> variograms;
  for (std::size_t band = 0; band < bands; ++band) {
    const Progress own =
        part_of_fill(progress, share_done(band, bands), share_done(band + 1, bands));
    CellBits holes = empty_cells(filling, band, part_of_fill(own, 0, 0.2));
    const std::size_t empty = holes.count();
    if (empty == raster.size.columns * raster.size.rows) {
      ++filled.blank_bands;
      continue;
    }
    if (!fills_outer) holes.clear_outer();
    const std::size_t count = holes.count();
    outer += empty - count;
    wanted += count;
    if (count == 0) continue;

    Settings chosen = settings;
    chosen.model.line_spacing.reset();
    if (given.size() > 1) chosen.model.variograms = {given[band]};
    const Pipeline surface =
        surface_around(CellsAround(holes), band, chosen, part_of_fill(own, 0.2, 0.4));
    filled.cells += filling.replace(surface, band, std::bind_front(&CellBits::within, &holes), {},
                                    part_of_fill(own, 0.4, 1));
    filled.points += surface.count();
    filled.model = surface.readings().model();
    variograms.insert(variograms.end(), surface.variograms().begin(), surface.variograms().end());
    for (const Prose& line : surface.notes()) {
      if (std::ranges::count(filled.notes, line.parts, &Prose::parts) == 0)
        filled.notes.push_back(line);
    }
  }
  // --variogram could repeat them only where every band has one.
  if (filled.model) filled.model->variograms = variograms.size() == bands ? variograms : given;

  if (filled.blank_bands == bands)
    throw InputError(prose(FileName{raster.name}, " has no cell with a value to fill from"));
  if (outer > 0) {
    filled.left_empty.push_back(
        prose("left empty, since they reach the raster's edge: ", counted(outer, "cell"), "; ",
              "holes"_option, " all fills them"));
  }
  if (filled.cells < wanted) {
    filled.left_empty.push_back(prose("left empty, since the model gives no value there: ",
                                      counted(wanted - filled.cells, "cell")));
  }
  return filled;
}

std::optional<PowerFit> power_fit_for_holes(const Settings& settings) {
  return settings.fits_power ? std::optional(PowerFit{false, LeaveOut::locations}) : std::nullopt;
}

void refuse_undeclared_nodata(double least, double stored, const std::string& name) {
  constexpr std::array codes{-9999.0, -32767.0, -32768.0, -99999.0, -999999.0};
  const auto is_stored = [&](double code) { return std::abs(stored - code) < 1e-6; };
  if (least > -1e30 && std::ranges::none_of(codes, is_stored)) return;
  const std::string code = spelled(std::round(stored));
  throw InputError(prose(FileName{name}, " has no nodata value, and some of its cells hold ", code,
                         "\nIf they are holes, pass ", "nodata"_option, '=', code,
                         ". If they are values, give ", "nodata"_option,
                         " a number that no cell has."));
}

}  // namespace idwgrid
