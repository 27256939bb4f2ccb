// Each target uses the points that the model selects for it: the nearest, those in an area, or the
// nearest in each sector.
#include <algorithm>

#include "model/estimator.hpp"
#include "search/on_device.hpp"
#include "search/sweep.hpp"
#include "task/costs.hpp"
#include "task/device_task.hpp"

namespace idwgrid {
namespace {

class HostNeighbors : public Evaluator {
 public:
  explicit HostNeighbors(const Task& task) : sites_(task) {}

  [[nodiscard]] std::size_t batch_size() const override {
    const double each = costs::neighborhood(sites_.task(), {}, true);
    const double bytes = sites_.task().targets.grid() ? 1 : 128;
    const double fitting = static_cast<double>(sites_.task().memory) / bytes;
    return static_cast<std::size_t>(std::clamp(0.25 / each, 4096.0, std::max(fitting, 4096.0)));
  }

  void evaluate(const Window& window, const Output& output) override {
    sweep(sites_, {.selection = sites_.task().selection, .values = true},
          neighbors::Patches(sites_.task(), window), {}, output);
  }

  [[nodiscard]] const neighbors::Sites& sites() const { return sites_; }

 private:
  neighbors::Sites sites_;
};

Offer offer_neighbors(const Task& task, const Processor& processor) {
  if (estimator_of(task.model).weigh == nullptr)
    return {.refusal = prose("this ", "fit"_option, " weighs no neighbours")};
  if (processor && !estimator_of(task.model).is_fused)
    return {.refusal = prose("this ", "fit"_option, " runs on the host")};
  const auto searched =
      processor ? neighbors::searched_on(task, processor->traits()) : neighbors::Searched::none;
  if (processor && task.selection.sectors() > 1 && searched == neighbors::Searched::none) {
    return {.refusal = prose("sectors"_option, " runs on the host on the sphere, above ",
                             neighbors::max_on_device, " neighbours, or without double precision")};
  }
  if (processor && searched == neighbors::Searched::none &&
      task.model.neighbors > neighbors::max_on_device) {
    return {.refusal = prose("neighbors"_option, " above ", neighbors::max_on_device,
                             " runs on the host")};
  }
  if (processor && task.selection.ellipse() && task.metric().is_sphere()) {
    return {.refusal = prose("ellipse"_option, " on the sphere runs on the host")};
  }
  if (!processor) {
    const bool in_double = !neighbors::starts_in_single(task);
    const auto targets = static_cast<double>(task.targets.size());
    return {.double_precision = in_double,
            .seconds = costs::sorting(task) + costs::neighborhood(task, {}, in_double) * targets};
  }
  const Arithmetic arithmetic = choose_arithmetic(task, processor);
  const double each = searched == neighbors::Searched::all
                          ? costs::search(task, *processor)
                          : costs::neighborhood(task, processor, arithmetic.double_precision);
  Offer offer = offer_on(task, processor, arithmetic,
                         costs::transfers(task, processor) + costs::sorting(task) +
                             each * static_cast<double>(task.targets.size()));
  offer.programs = neighbors::recipes(task, *processor);
  return offer;
}

std::unique_ptr<Evaluator> prepare_neighbors(const Task& task, const Processor& processor) {
  if (processor) return neighbors::on_device(task, *processor);
  return std::make_unique<HostNeighbors>(task);
}

}  // namespace

const neighbors::Sites* neighbors::sites_on_host(const Evaluator& evaluator) {
  const auto* own = dynamic_cast<const HostNeighbors*>(&evaluator);
  return own != nullptr ? &own->sites() : nullptr;
}

const MethodEntry neighbors_method = {
    Method::neighbors,
    true,
    {"power", "smoothing", "distance", "anisotropy", "min-points", "neighbors", "radius", "ellipse",
     "sectors", "per-sector", "barriers", "fit"},
    offer_neighbors,
    prepare_neighbors};

}  // namespace idwgrid
