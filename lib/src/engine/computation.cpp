#include "engine/computation.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <functional>
#include <future>

#include "engine/line_computation.hpp"
#include "model/cell_source.hpp"
#include "model/estimator.hpp"
#include "model/names.hpp"
#include "model/variogram.hpp"
#include "reference/reference.hpp"

namespace idwgrid {

std::vector<Window> batches_of(const Window& window, std::size_t limit, bool is_grid) {
  limit = std::max<std::size_t>(limit, 1);
  const std::size_t step = std::min<std::size_t>(
      256, std::bit_floor(static_cast<std::size_t>(std::sqrt(static_cast<double>(limit)))));
  const std::size_t widest = is_grid ? limit / step / step * step : limit;
  const std::size_t columns = std::min(
      widest, round_up(divide_up(window.columns, divide_up(window.columns, widest)), step));
  const std::size_t rows = std::max(step, limit / columns / step * step);
  std::vector<Window> batches;
  for_each_piece(window, {columns, rows}, [&](const Window& batch) { batches.push_back(batch); });
  return batches;
}

namespace {

void report(const Progress& progress, std::size_t done, std::size_t total) {
  if (progress && !progress(static_cast<double>(done) / static_cast<double>(total)))
    throw Cancelled();
}

/// Runs the work on another thread, while this one reports progress and listens for a cancellation.
/// Short batches would not do instead: no estimate of their time holds for every layout of points
/// and barriers, and cutting them by the clock would make the last bits differ from run to run.
void run_reporting(const std::function<void()>& work, Output& output, const Progress& progress,
                   std::size_t done, std::size_t total) {
  if (!progress) return work();
  // Deferred only where the system allows no more threads.
  std::future<void> running = std::async(std::launch::async | std::launch::deferred, work);
  try {
    while (running.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout) {
      report(progress, done, total);
    }
  } catch (...) {
    output.cancel();
    throw;
  }
  running.get();
}

void set_cells(Cells cells, std::size_t first, std::size_t count, double value) {
  std::visit(
      [&]<typename Cell>(std::span<Cell> all) {
        std::ranges::fill(all.subspan(first, count), static_cast<Cell>(value));
      },
      cells);
}

}  // namespace

std::vector<std::string> band_names_of(const Interpolator& surface) {
  const std::vector<Band>& bands = surface.points().bands;
  std::vector<std::string> names(bands.size());
  std::ranges::transform(bands, names.begin(), &Band::name);
  for (const Band& band : bands) {
    for (const Statistic statistic : surface.model().statistics)
      names.push_back(message(bands.size() > 1 ? band.name + "_" : "", name_of(statistic)));
  }
  return names;
}

Computation::Computation(Interpolator surface, const Targets& targets,
                         const DeviceFinder& find_devices, const OtherPoints& others,
                         WeightSums sums)
    : surface_(std::move(surface)),
      targets_(targets),
      band_names_(band_names_of(surface_)),
      find_devices_(find_devices) {
  // Shores are spaced by the variogram's lag, so the fit comes first.
  if (Model own = surface_.model(); uses_variograms(own) == own.variograms.empty()) {
    own.variograms = uses_variograms(own) ? fit_variograms(surface_) : std::vector<Variogram>();
    surface_ = surface_.with(own, surface_.engine());
  }
  if (auto plain = lines_as_points(surface_.points(), surface_.model()))
    surface_ = Interpolator(std::move(plain->points), plain->model, surface_.engine());
  const Model& model = surface_.model();
  const Engine& engine = surface_.engine();
  const std::size_t bands = surface_.points().bands.size();
  if (engine.method == Method::reference) {
    if (const auto unknown = undeclared(model, reference_options)) {
      throw UsageError(prose("the reference method takes no ", *unknown));
    }
    adopt({{.method = Method::reference, .device = "host"}});
    return;
  }
  if (model.fit != Fit::kriging && error_part_of(model) > 0) {
    Model without_error = model;
    std::erase(without_error.statistics, Statistic::error);
    Engine for_kriging = engine;
    for_kriging.method = Method::automatic;
    without_error_ = std::make_unique<Computation>(surface_.with(without_error, engine), targets_,
                                                   find_devices, others);
    kriged_ = std::make_unique<Computation>(surface_.with(kriging_for_errors(model), for_kriging),
                                            targets_, find_devices);
    adopt({without_error_->plan()});
    return;
  }
  if (LineComputation::is_needed(model)) {
    lines_ = std::make_shared<LineComputation>(surface_, targets_, find_devices, others);
    adopt({lines_->plan()});
    return;
  }

  tasks_ = plan_tasks(surface_, targets_, others, sums == WeightSums::wanted);
  std::vector<bool> has_task(bands);
  for (const Task& task : tasks_) {
    for (const SourceBand& band : task.sources.bands()) has_task[band.index] = true;
  }
  for (std::size_t band = 0; band < bands; ++band) {
    if (!has_task[band]) empty_bands_.push_back(band);
  }
  adopt(plan_and_prepare(tasks_, find_devices));
  Indexes::of(surface_).drop_unused();
}

void Computation::adopt(Prepared prepared) const {
  Setup& setup = setups_.emplace_back();
  static_cast<Prepared&>(setup) = std::move(prepared);
  for (std::size_t i = 0; i < setup.evaluators.size(); ++i)
    setup.statistics.emplace_back(tasks_[i], surface_.points().bands.size(), *setup.evaluators[i]);
  setup_ = &setup;
}

void Computation::replace(const Setup& failed, const DeviceError& error) const {
  const std::scoped_lock lock(device_mutex_);
  if (setup_ != &failed) return;
  const bool needs_smaller_groups = dynamic_cast<const opencl::GroupTooLarge*>(&error) != nullptr;
  if (!needs_smaller_groups) failed_devices_.push_back(failed.plan.device);
  Prepared next;
  try {
    next = plan_and_prepare(tasks_, find_devices_, failed_devices_);
  } catch (const DeviceError&) {
    throw error;
  }
  next.plan.advice = needs_smaller_groups ? failed.plan.advice : advice_after(error);
  adopt(std::move(next));
}

void Computation::read_task(std::size_t task, const Window& area, Output& output,
                            const Progress& progress, std::size_t& done, std::size_t total) const {
  const Setup& setup = *setup_;
  const CellStatistics& statistics = setup.statistics[task];
  for (const Window& batch :
       batches_of(area, setup.evaluators[task]->batch_size(), targets_.grid().has_value())) {
    const auto work = [&] {
      for (const Window& part : statistics.blank_gaps(batch, output)) {
        {
          const auto lock =
              setup.on_host ? std::unique_lock<std::mutex>() : std::unique_lock(device_mutex_);
          statistics.evaluate(part, output);
        }
        tasks_[task].coincident.apply(part, output, tasks_[task].selection.is_local(),
                                      {0, tasks_[task].bands()});
        statistics.apply(part, output);
      }
    };
    // Starting a thread would take longer than so few pairs do.
    const bool is_brief =
        setup.on_host && !tasks_[task].selection.has_barriers() &&
        batch.cells() * tasks_[task].sources.size() * tasks_[task].bands() < 2'000'000;
    try {
      if (setup_ == &setup) is_brief ? work() : run_reporting(work, output, progress, done, total);
    } catch (const DeviceError& error) {
      if (setup.on_host) throw;
      replace(setup, error);
    }
    if (setup_ == &setup) {
      report(progress, done += batch.cells(), total);
    } else {
      read_task(task, batch, output, progress, done, total);
    }
  }
}

void Computation::read(const Window& window, Cells cells, const Progress& progress,
                       std::span<double> log_weights) const {
  const Window whole = targets_.whole();
  if (!holds(whole, window)) {
    throw UsageError(message("the window reaches outside the grid's ", whole.columns, " x ",
                             whole.rows, " cells"));
  }
  const std::size_t room = std::visit([](auto all) { return all.size(); }, cells);
  if (room != window.cells() * band_names_.size()) {
    throw UsageError(message("the window has ", window.cells() * band_names_.size(),
                             " values, and the buffer holds ", room));
  }
  if (room == 0) return;
  if (plan().method == Method::reference) return read_by_reference(window, cells, progress);
  if (kriged_) return read_with_errors(window, cells, progress);
  if (lines_) return lines_->read(window, cells, progress);

  for (const std::size_t band : empty_bands_) {
    // Such a band has the same values everywhere.
    const std::vector<double> parts = reference_values(surface_.points(), band, surface_.model(),
                                                       targets_, window.column, window.row);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::size_t index =
          output_band(band, part, surface_.points().bands.size(), surface_.model());
      set_cells(cells, index * window.cells(), window.cells(), parts[part]);
    }
  }
  std::size_t done = 0;
  for (std::size_t i = 0; i < tasks_.size(); ++i) {
    Output output(cells, window, tasks_[i].sources.bands(),
                  log_weights.empty() ? log_weights
                                      : log_weights.subspan(i * window.cells(), window.cells()));
    read_task(i, window, output, progress, done, tasks_.size() * window.cells());
  }
}

std::vector<double> Computation::read_all(const Progress& progress) const {
  std::vector<double> cells(targets_.size() * band_names_.size());
  read(targets_.whole(), std::span(cells), progress);
  return cells;
}

void Computation::read_with_errors(const Window& window, Cells cells,
                                   const Progress& progress) const {
  const Model& model = surface_.model();
  const std::size_t bands = surface_.points().bands.size();
  const std::size_t error_part = error_part_of(model);
  const Output output(cells, window, {});
  const std::size_t room =
      surface_.engine().memory / 4 / sizeof(double) / (band_names_.size() + bands);
  std::size_t done = 0;
  for (const Window& batch : batches_of(window, room, targets_.grid().has_value())) {
    const std::size_t count = batch.cells();
    const auto computed_by = [&](const Computation& computation) {
      std::vector<double> all(count * computation.band_names().size());
      computation.read(batch, std::span(all), part_of(progress, done, count, 2 * window.cells()));
      done += count;
      return all;
    };
    const std::vector<double> plain = computed_by(*without_error_);
    std::vector<double> kriged = computed_by(*kriged_);
    for (std::size_t i = 0; i < bands * count; ++i)
      kriged[i] = error_beside(plain[i], kriged[i], kriged[bands * count + i]);
    for (std::size_t band = 0; band < bands; ++band) {
      for (std::size_t part = 0; part <= model.statistics.size(); ++part) {
        const std::size_t own = output_band(band, part - (part > error_part ? 1 : 0), bands,
                                            without_error_->surface_.model());
        const double* first = part == error_part ? &kriged[band * count] : &plain[own * count];
        for (std::size_t row = 0; row < batch.rows; ++row) {
          output.store_as_is(output_band(band, part, bands, model), batch.column, batch.row + row,
                             std::span(first + row * batch.columns, batch.columns));
        }
      }
    }
  }
}

void Computation::read_by_reference(const Window& window, Cells cells,
                                    const Progress& progress) const {
  const PointSet& points = surface_.points();
  const Model& model = surface_.model();
  const std::size_t parts = 1 + model.statistics.size();
  std::size_t steps = points.size();
  for (const Line& line : model.barriers) steps += points.size() * line.x.size();
  // Kriging sorts the points once for each batch, which takes as long as many cells do.
  const std::size_t room = uses_variograms(model)
                               ? std::max<std::size_t>(1U << 12U, points.size() / 4)
                           : has_lines(model) ? 1
                                              : divide_up(1U << 20U, steps);
  const Output output(cells, window, {});
  std::size_t done = 0;
  for (const Window& batch : batches_of(window, room, targets_.grid().has_value())) {
    std::vector<Window> each;
    for_each_piece(batch, {1, 1}, [&](const Window& cell) { each.push_back(cell); });
    for (std::size_t band = 0; band < points.bands.size(); ++band) {
      const std::vector<double> found = reference_values(points, band, model, targets_, each);
      for (std::size_t i = 0; i < found.size(); ++i) {
        output.store_as_is(output_band(band, i % parts, points.bands.size(), model),
                           each[i / parts].column, each[i / parts].row, found[i]);
      }
      report(progress, done += each.size(), window.cells() * points.bands.size());
    }
  }
}

}  // namespace idwgrid
