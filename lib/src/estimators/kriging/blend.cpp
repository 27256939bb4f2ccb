#include "estimators/kriging/blend.hpp"

#include <algorithm>
#include <cmath>

#include "model/checks.hpp"
#include "model/variogram.hpp"

namespace idwgrid::kriging {
namespace {

Sites sites_of(const Task& task) {
  std::vector<std::size_t> bands;
  for (const SourceBand& band : task.sources.bands()) bands.push_back(band.index);
  return {task.sources.points(), bands, task.metric().is_sphere(), task.engine.threads,
          task.targets.leave_out()};
}

}  // namespace

Job::Job(const Task& given)
    : task(given), sites(sites_of(given)), error_part(error_part_of(given.model)) {
  for (const SourceBand& band : task.sources.bands()) {
    kernels.emplace_back(variogram_of(task.model, band.index), task.metric().is_sphere(),
                         sites.unit(kernels.size()));
  }
}

void Covered::for_each_run(std::size_t room,
                           const std::function<void(const Covered&)>& visit) const {
  for (std::size_t first = 0; first < entries.size(); first += room)
    visit({{}, entries.subspan(first, std::min(room, entries.size() - first))});
  for (std::size_t row = 0; row < cells.rows; row += room / cells.columns)
    visit({{cells.column, cells.row + row, cells.columns,
            std::min(room / cells.columns, cells.rows - row)}});
}

void Blend::start(const Job& job, const Window& part) {
  job_ = &job;
  part_ = part;
  weights_.assign(part.cells(), 0);
  values_.assign(part.cells() * job.kernels.size(), 0);
  variances_.assign(job.error_part > 0 ? values_.size() : 0, 0);
}

template <typename Real>
void Blend::add(const Block& block, const Covered& covered, std::size_t band, double base,
                const Real* values, const Real* errors) {
  const double centre = job_->centre(band);
  const auto add_run = [&](std::size_t slot, std::span<const double> weights, double factor) {
    // The bands have the same sites, and so the same patches.
    for (std::size_t i = 0; band == 0 && i < weights.size(); ++i)
      weights_[slot + i] += factor * weights[i];
    slot += band * part_.cells();
    for (std::size_t i = 0; i < weights.size(); ++i)
      values_[slot + i] += factor * weights[i] * (base + values[i] - centre);
    values += weights.size();
    if (errors == nullptr) return;
    for (std::size_t i = 0; i < weights.size(); ++i)
      variances_[slot + i] += factor * weights[i] * errors[i] * errors[i];
    errors += weights.size();
  };
  for (const auto& [spot, slot] : covered.entries) {
    const double weight = block.blend(0, spot[0]) * block.blend(2, spot[2]);
    add_run(slot, {&weight, 1}, block.side * block.blend(1, spot[1]));
  }

  const Targets& targets = job_->task.targets;
  const auto [column, row, columns, rows] = covered.cells;
  std::array<double, widest> across;
  for (std::size_t i = 0; i < columns; ++i)
    across[i] = block.blend(0, targets.location(column + i, row).x);
  for (std::size_t j = row; j < row + rows; ++j) {
    add_run((j - part_.row) * part_.columns + column - part_.column,
            std::span(across).first(columns),
            block.side * block.blend(1, targets.location(column, j).y));
  }
}

template void Blend::add(const Block&, const Covered&, std::size_t, double, const float*,
                         const float*);
template void Blend::add(const Block&, const Covered&, std::size_t, double, const double*,
                         const double*);

void Blend::store(std::span<const std::array<std::size_t, 2>> cells, const Output& output) {
  const auto store_band = [&](std::size_t index, std::span<const double> results) {
    for (std::size_t i = 0; i < cells.size(); ++i)
      output.store_as_is(index, cells[i][0], cells[i][1], results[i]);
    for (std::size_t row = 0; cells.empty() && row < part_.rows; ++row)
      output.store_as_is(index, part_.column, part_.row + row,
                         results.subspan(row * part_.columns, part_.columns));
  };
  const Task& task = job_->task;
  for (std::size_t band = 0; band < task.bands(); ++band) {
    const std::size_t index = task.sources.bands()[band].index;
    const double unit = job_->sites.unit(band);
    const std::span results = std::span(values_).subspan(band * part_.cells(), part_.cells());
    const double centre = job_->centre(band);
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = (centre + results[i] / weights_[i]) * unit;
    store_band(index, results);
    if (job_->error_part == 0) continue;
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = std::sqrt(variances_[band * part_.cells() + i] / weights_[i]) * unit;
    store_band(output_band(index, job_->error_part, task.sources.points().bands.size(), task.model),
               results);
  }
}

}  // namespace idwgrid::kriging
