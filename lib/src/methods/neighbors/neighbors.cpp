// Each target uses the points that the model selects for it: the nearest, those in an area, or the
// nearest in each sector.
#include "methods/neighbors/evaluators.hpp"
#include "methods/shared/costs.hpp"
#include "methods/shared/device_task.hpp"

namespace idwgrid {
namespace {

Offer offer_neighbors(const Job& job, const Processor& processor) {
  if (processor && job.selection.sectors() > 1) return {.refusal = "--sectors runs on the host"};
  if (processor && job.model.neighbors > neighbors::most_on_device) {
    return {.refusal =
                message("--neighbors above ", neighbors::most_on_device, " runs on the host")};
  }
  if (processor && job.selection.ellipse() && job.metric().is_sphere()) {
    return {.refusal = "--ellipse on the sphere runs on the host"};
  }
  const Arithmetic arithmetic = choose_arithmetic(job, processor);
  const double each = costs::neighborhood(job, processor, arithmetic.double_precision);
  return offer_on(job, processor, arithmetic,
                  costs::transfers(job, processor) + costs::sorting(job) +
                      each * static_cast<double>(job.targets.size()));
}

std::unique_ptr<Evaluator> prepare_neighbors(const Job& job, const Processor& processor) {
  return processor ? neighbors::on_device(job, *processor) : neighbors::on_host(job);
}

}  // namespace

const MethodEntry neighbors_method = {Method::neighbors, true, offer_neighbors, prepare_neighbors};

}  // namespace idwgrid
