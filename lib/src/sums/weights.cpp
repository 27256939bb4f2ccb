// The method that stores its weights: distances, then weights over them, then their products with
// each band, for a batch of targets at a time.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/parallel.hpp"
#include "sums/weigher.hpp"
#include "task/costs.hpp"
#include "task/device_task.hpp"
#include "task/host_sums.hpp"

namespace idwgrid {
namespace {

class HostWeights : public Evaluator {
 public:
  explicit HostWeights(const Task& task) : task_(task), least_term_(least_term(task)) {}

  [[nodiscard]] std::size_t batch_size() const override {
    return std::max<std::size_t>((1U << 26U) / task_.sources.size(), 64);
  }

  void evaluate(const Window& window, const Output& output) override {
    parallel_for(window.cells(), 16, task_.engine.threads,
                 [&](std::size_t first, std::size_t last) {
                   std::vector<double> weights(task_.sources.size());
                   for (std::size_t cell = first; cell < last; ++cell) {
                     evaluate(window.column + cell % window.columns,
                              window.row + cell / window.columns, weights, output);
                   }
                 });
  }

 private:
  void evaluate(std::size_t column, std::size_t row, std::vector<double>& weights,
                const Output& output) const {
    const Sources& sources = task_.sources;
    const Position target = task_.targets.position(column, row);
    const double smoothing = task_.model.smoothing * task_.model.smoothing;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] =
          std::sqrt(task_.targets.metric().squared(target, sources.position(i)) + smoothing);
    }
    if (const std::size_t left_out = sources.left_out(column); left_out != no_point) {
      weights[left_out] = std::numeric_limits<double>::infinity();
    }
    const double scale = weigh_row(weights, task_.model.power, true, least_term_).scale;
    const double sum = sum_in_pairs(0, weights.size(),
                                    [&](std::size_t i) { return weights[i] *= sources.weight(i); });
    output.store_weight(column, row, log_weight(task_, scale, sum, 1));
    for (std::size_t band = 0; band < task_.bands(); ++band) {
      const auto term = [&](std::size_t i) { return weights[i] * sources.value(i, band); };
      output.store(band, column, row, sum_in_pairs(0, weights.size(), term) / sum);
    }
  }

  const Task& task_;
  double least_term_;
};

opencl::Device in_groups_of(unsigned size, const opencl::Device& device) {
  opencl::Traits traits = device.traits();
  traits.group_size = size;
  return device.imitating(traits);
}

const std::vector<std::string> weights_files = {"metric", "weights"};

class DeviceWeights : public Evaluator {
 public:
  DeviceWeights(const Task& task, const opencl::Device& device)
      : task_(task),
        points_(task),
        on_device_(device, Method::weights, points_, choose_arithmetic(task, device)),
        weigher_(in_groups_of(on_device_.shapes().group, device),
                 on_device_.arithmetic().double_precision, task.model.power, weights_files,
                 on_device_.defines(), least_term(task)) {}

  [[nodiscard]] std::size_t batch_size() const override {
    const double each =
        costs::stored_pair(on_device_.task(), on_device_.device(), on_device_.arithmetic()) *
        static_cast<double>(on_device_.task().sources.size());
    return std::min({on_device_.buffer_budget(2) / row_bytes(), opencl::RowReducer::max_rows,
                     static_cast<std::size_t>(std::clamp(0.25 / each, 1.0, 0x1p24))});
  }

  void evaluate(const Window& window, const Output& output) override {
    const opencl::Device& device = on_device_.device();
    opencl::RowReducer& reducer = weigher_.reducer();
    const std::size_t rows = window.cells();
    const auto length = static_cast<std::uint32_t>(points_.size());
    const KernelWindow targets = on_device_.send_window(window);
    const opencl::Buffer& values = on_device_.values(targets);
    device.reserve(matrix_, rows * row_bytes());
    device.launch(reducer.program(), "find_distances", reducer.range(rows, length),
                  {on_device_.frame(), on_device_.positions(), targets, on_device_.places(),
                   matrix_, length});
    weigher_.weigh(matrix_, rows, length);
    const auto sum_channel = [&](std::uint32_t channel, opencl::Buffer& sums) {
      device.launch(
          reducer.program(), "apply_weights", reducer.range(rows, length),
          {matrix_, length, on_device_.channels(), channel, reducer.partials(rows, length)});
      reducer.fold(opencl::Reduction::sum, rows, length, sums);
    };
    const bool has_weights = task_.sources.has_weights();
    if (has_weights) sum_channel(0, weight_sums_);
    for (std::uint32_t band = 0; band < task_.bands(); ++band) {
      sum_channel(band + 1, weighted_);
      device.launch(reducer.program(), "divide_sums", {rows, device.traits().group_size},
                    {weighted_, has_weights ? weight_sums_ : weigher_.sums(), weigher_.scales(),
                     static_cast<std::uint32_t>(rows), band, values});
    }
    on_device_.fetch_values(targets, window, output);
  }

  /// Of a kernel whose group is open: one that is compiled for a size reports only that.
  [[nodiscard]] opencl::GroupLimits group_limits() const override {
    return on_device_.device().group_limits(weigher_.reducer().program(), "divide_sums");
  }

 private:
  [[nodiscard]] std::size_t row_bytes() const {
    return points_.size() * on_device_.arithmetic().real_bytes();
  }

  const Task& task_;
  PointList points_;
  DeviceTask on_device_;
  Weigher weigher_;
  opencl::Buffer matrix_;
  opencl::Buffer weighted_;
  /// The sums of weights, where points have weights of their own. Otherwise the Weigher has them.
  opencl::Buffer weight_sums_;
};

Offer offer_weights(const Task& task, const Processor& processor) {
  const Arithmetic arithmetic =
      processor ? choose_arithmetic(task, processor) : arithmetic_in(task, true);
  const double pairs =
      static_cast<double>(task.sources.size()) * static_cast<double>(task.targets.size());
  Offer offer = offer_on(
      task, processor, arithmetic,
      costs::transfers(task, processor) + pairs * costs::stored_pair(task, processor, arithmetic));
  if (!processor) return offer;
  const KernelPlan plan(task, *processor, Method::weights, arithmetic);
  opencl::Recipe added = {weights_files, plan.defines()};
  added.defines["GROUP_SIZE"] = plan.shapes().group;
  offer.programs = {Weigher::recipe(arithmetic.double_precision, task.model.power, added)};
  return offer;
}

std::unique_ptr<Evaluator> prepare_weights(const Task& task, const Processor& processor) {
  if (processor) return std::make_unique<DeviceWeights>(task, *processor);
  return std::make_unique<HostWeights>(task);
}

}  // namespace

const MethodEntry weights_method = {Method::weights, false, summing_options(), offer_weights,
                                    prepare_weights};

}  // namespace idwgrid
