// Every point onto every target, at a cost of about points plus targets. Near points are summed
// directly, and far ones through Chebyshev nodes at both ends.
#include "methods/shared/device_task.hpp"
#include "methods/tree/evaluators.hpp"

namespace idwgrid {
namespace {

Offer offer_tree(const Task& task, const Processor& processor) {
  const auto design = tree::design_for(task, processor);
  if (!design)
    return {.refusal = prose("a ", "tolerance"_option, " under 1e-12 allows no approximation")};
  Offer offer = offer_on(task, processor, design->arithmetic, design->seconds);
  if (processor) offer.programs = tree::recipes(task, *design, *processor);
  return offer;
}

std::unique_ptr<Evaluator> prepare_tree(const Task& task, const Processor& processor) {
  const tree::Design design = tree::design_for(task, processor).value();
  return processor ? tree::on_device(task, design, *processor) : tree::on_host(task, design);
}

}  // namespace

const MethodEntry tree_method = {Method::tree, false, summing_options(), offer_tree, prepare_tree};

}  // namespace idwgrid
