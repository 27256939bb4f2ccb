#include "idwgrid/interpolator.hpp"

#include <utility>

#include "methods/reference.hpp"
#include "model/checks.hpp"

namespace idwgrid {

struct Raster::State {
  Interpolator surface;
  Targets targets;
  Plan plan;
  std::vector<std::string> band_names;

  template <typename Cell>
  void read(const Window& window, std::span<Cell> cells, const Progress& progress) const {
    auto cell = cells.begin();
    for (const Band& band : surface.points().bands) {
      for (std::size_t row = window.row; row < window.row + window.rows; ++row) {
        for (std::size_t column = window.column; column < window.column + window.columns;
             ++column) {
          *cell++ = static_cast<Cell>(
              reference_value(surface.points(), band, surface.model(), targets, column, row));
        }
        const double done =
            static_cast<double>(cell - cells.begin()) / static_cast<double>(cells.size());
        if (progress && !progress(done)) throw Cancelled();
      }
    }
  }
};

Raster::Raster(std::shared_ptr<const State> state) : state_(std::move(state)) {}
const Grid& Raster::grid() const {
  return *state_->targets.grid();
}
const Plan& Raster::plan() const {
  return state_->plan;
}
const std::vector<std::string>& Raster::band_names() const {
  return state_->band_names;
}
void Raster::read(const Window& window, std::span<float> cells, const Progress& progress) const {
  state_->read(window, cells, progress);
}
void Raster::read(const Window& window, std::span<double> cells, const Progress& progress) const {
  state_->read(window, cells, progress);
}
std::vector<double> Raster::read(const Progress& progress) const {
  std::vector<double> cells(grid().whole().cells() * band_names().size());
  read(grid().whole(), cells, progress);
  return cells;
}

Interpolator::Interpolator(PointSet points, const Model& model, const Engine& engine)
    : points_(std::make_shared<const PointSet>(std::move(points))), model_(model), engine_(engine) {
  check(model);
  check(engine);
  check(*points_);
}

Interpolator Interpolator::with(const Model& model, const Engine& engine) const {
  check(model);
  check(engine);
  Interpolator other = *this;
  other.model_ = model;
  other.engine_ = engine;
  return other;
}

Raster Interpolator::on(const Grid& grid) const {
  std::vector<std::string> names;
  for (const Band& band : points().bands) names.push_back(band.name);
  return Raster(std::make_shared<const Raster::State>(
      Raster::State{*this, Targets(grid), {Method::reference, "host"}, names}));
}

std::vector<DeviceInfo> devices() {
  return {};
}

}  // namespace idwgrid
