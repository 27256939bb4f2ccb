// Each target uses the points that the model selects for it: the nearest, those in an area, or the
// nearest in each sector.
#include "methods/neighbors/evaluators.hpp"
#include "methods/neighbors/search.hpp"
#include "methods/neighbors/sweep.hpp"
#include "methods/shared/costs.hpp"
#include "methods/shared/device_task.hpp"

namespace idwgrid {
namespace {

Offer offer_neighbors(const Task& task, const Processor& processor) {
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
  return processor ? neighbors::on_device(task, *processor) : neighbors::on_host(task);
}

}  // namespace

const MethodEntry neighbors_method = {
    Method::neighbors,
    true,
    {"power", "smoothing", "distance", "anisotropy", "min-points", "neighbors", "radius", "ellipse",
     "sectors", "per-sector", "barriers", "fit"},
    offer_neighbors,
    prepare_neighbors};

}  // namespace idwgrid
