#include "engine/planner.hpp"

#include <algorithm>
#include <array>

#include "engine/cell_statistics.hpp"
#include "methods/shared/costs.hpp"
#include "model/names.hpp"
#include "opencl/program_cache.hpp"

namespace idwgrid {
namespace {

const std::array methods = {&direct_method, &tree_method, &neighbors_method, &weights_method};

constexpr double long_job_seconds = 20;

struct Choice {
  const MethodEntry* method;
  Processor processor;
  Offer offer;

  [[nodiscard]] std::string device_name() const {
    return processor ? processor->traits().info.name : "host";
  }

  [[nodiscard]] std::vector<opencl::Recipe> to_compile() const {
    std::vector<opencl::Recipe> missing = offer.programs;
    std::erase_if(missing, [&](const auto& recipe) { return processor->has_compiled(recipe); });
    return missing;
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
      for (const opencl::Recipe& recipe : offer.programs) {
        if (std::ranges::count(total.programs, recipe) == 0) total.programs.push_back(recipe);
      }
    }
    choices.push_back({method, processor, total});
  }
  std::ranges::stable_sort(choices, {}, [](const Choice& choice) {
    return std::pair(!choice.offer.refusal.empty(), choice.offer.seconds);
  });
}

/// Moves the quickest choice that has nothing to compile to the front, unless compiling pays. No
/// one job need save that much: what each loses is added up, so a GPU's ordinary jobs reach it
/// after a few runs, having lost no more than compiling takes.
void count_compiling(std::vector<Choice>& choices) {
  const Choice& best = choices.front();
  const auto ready = std::ranges::find_if(choices, [](const Choice& choice) {
    return choice.offer.refusal.empty() && choice.to_compile().empty();
  });
  if (ready == choices.begin() || ready == choices.end()) return;
  const std::vector<opencl::Recipe> missing = best.to_compile();
  std::string key = best.device_name();
  for (const opencl::Recipe& recipe : missing) {
    key += recipe.files.back();
    for (const auto& [name, value] : recipe.defines) key += message(name, value);
  }
  const double compiling =
      static_cast<double>(missing.size()) * costs::compilation(*best.processor);
  if (opencl::add_lost_time(key, ready->offer.seconds - best.offer.seconds, compiling)) return;
  std::rotate(choices.begin(), ready, ready + 1);
}

Prepared prepare(const std::vector<Task>& tasks, const Choice& choice) {
  const Engine& engine = tasks.front().engine;
  if (engine.note && !choice.to_compile().empty()) {
    engine.note(message("compiling for ", choice.device_name(),
                        "; later jobs of this kind start without that wait"));
  }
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
      std::vector<opencl::Device> devices = allowed_devices(engine, find_devices);
      // The host has the same processors, and compiles nothing.
      std::erase_if(devices,
                    [&](const auto& device) { return is_auto && device.traits().is_cpu(); });
      for (const opencl::Device& device : devices) add_choices(tasks, device, choices);
      if (is_auto) count_compiling(choices);
      if (devices.empty() && is_auto && choices.front().offer.seconds > long_job_seconds) {
        advice =
            "no GPU was found; if there is one, installing its OpenCL driver makes long jobs "
            "faster";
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
