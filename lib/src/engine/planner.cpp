#include "engine/planner.hpp"

#include <algorithm>
#include <array>

#include "engine/cell_statistics.hpp"
#include "methods/shared/costs.hpp"
#include "model/names.hpp"

namespace idwgrid {
namespace {

const std::array methods = {&direct_method, &tree_method, &neighbors_method, &weights_method};

struct Choice {
  const MethodEntry* method;
  Processor processor;
  Offer offer;

  [[nodiscard]] std::string device_name() const {
    return processor ? processor->traits().info.name : "host";
  }
};

/// Adds what each allowed method offers for all the tasks on this processor, and keeps the choices
/// in order: the quickest first, refusals last.
void add_choices(const std::vector<Task>& tasks, const Processor& processor,
                 std::vector<Choice>& choices) {
  const Method wanted = tasks.front().engine.method;
  for (const MethodEntry* method : methods) {
    const bool suits = method->selects ==
                       (tasks.front().selection.is_local() || tasks.front().model.fit != Fit::mean);
    const auto unknown = undeclared(tasks.front().model, method->options, CellStatistics::options);
    if (wanted == Method::automatic ? !suits : wanted != method->method) continue;
    Offer total = {.double_precision = false, .seconds = costs::device_start(processor)};
    for (const Task& task : tasks) {
      const Offer offer = unknown ? Offer{.refusal = prose("it takes no ", *unknown)}
                                  : method->offer(task, processor);
      total.seconds += offer.seconds;
      total.double_precision |= offer.double_precision;
      if (total.refusal.empty()) total.refusal = offer.refusal;
    }
    choices.push_back({method, processor, total});
  }
  std::ranges::stable_sort(choices, {}, [](const Choice& choice) {
    return std::pair(!choice.offer.refusal.empty(), choice.offer.seconds);
  });
}

Prepared prepare(const std::vector<Task>& tasks, const Choice& choice) {
  Prepared prepared;
  prepared.plan.method = choice.method->method;
  prepared.plan.device = choice.device_name();
  prepared.plan.double_precision = choice.offer.double_precision;
  prepared.on_host = !choice.processor;
  for (const Task& task : tasks) {
    prepared.evaluators.push_back(choice.method->prepare(task, choice.processor));
  }
  return prepared;
}

std::string first_line(const std::string& text) {
  return text.substr(0, text.find('\n'));
}

}  // namespace

std::vector<opencl::Device> allowed_devices(const Engine& engine,
                                            const DeviceFinder& find_devices) {
  if (engine.device == "host") return {};
  std::vector<opencl::Device> all = find_devices(engine.threads);
  if (engine.device == "auto") return all;
  const bool by_kind = engine.device == "gpu" || engine.device == "cpu";
  std::vector<opencl::Device> allowed;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (by_kind ? all[index].traits().info.kind == engine.device
                : index == std::stoul(engine.device)) {
      allowed.push_back(all[index]);
    }
  }
  if (allowed.empty()) {
    throw DeviceError(prose("there is no OpenCL device \"", engine.device, "\" among the ",
                            all.size(), " installed\n", CommandName{"devices"},
                            " lists them; \"auto\" and \"host\" need none."));
  }
  return allowed;
}

Prepared plan_and_prepare(const std::vector<Task>& tasks, const DeviceFinder& find_devices) {
  const Engine& engine = tasks.front().engine;
  const bool is_auto = engine.device == "auto";
  std::vector<Choice> choices;
  if (is_auto || engine.device == "host") add_choices(tasks, {}, choices);

  std::string advice;
  if (!is_auto || choices.front().offer.seconds > costs::driver_start()) {
    try {
      const std::vector<opencl::Device> devices = allowed_devices(engine, find_devices);
      for (const opencl::Device& device : devices) add_choices(tasks, device, choices);
      if (is_auto && devices.empty()) {
        advice =
            "no OpenCL driver was found; installing your GPU's, or pocl-opencl-icd for the CPU, "
            "makes this many times faster";
      }
    } catch (const DeviceError& error) {
      if (!is_auto) throw;
      advice = first_line(error.what());
    }
  }

  for (auto choice = choices.begin(); choice->offer.refusal.empty(); ++choice) {
    try {
      Prepared prepared = prepare(tasks, *choice);
      prepared.plan.advice = advice;
      return prepared;
    } catch (const DeviceError& error) {
      if (choice + 1 == choices.end() || !choice[1].offer.refusal.empty()) throw;
      advice = first_line(error.what()) + ", so a slower way was taken";
    }
  }
  const Choice& refused = choices.front();
  const Prose cause =
      prose("the ", name_of(refused.method->method), " method can't run on ", refused.device_name(),
            ": ", refused.offer.refusal, "\nLeave the method and the device on auto.");
  // What the host refuses too is the options' fault, not the device's.
  choices.clear();
  add_choices(tasks, {}, choices);
  if (choices.front().offer.refusal.empty()) throw DeviceError(cause);
  throw UsageError(cause);
}

}  // namespace idwgrid
