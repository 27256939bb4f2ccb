// Each method offers an estimated time on each processor, or refuses. The host is asked first, and
// the drivers are started only for a job that would outlast their start. A device is timed when it
// first wins, and then offers again. The offers are tried from the quickest on, until one starts.
#include "engine/planner.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "engine/cell_statistics.hpp"
#include "engine/device_speed.hpp"
#include "model/names.hpp"
#include "opencl/cache.hpp"
#include "search/series/series.hpp"
#include "task/costs.hpp"

namespace idwgrid {
namespace {

/// The method that is named, or else all that suit the task. An estimator may bring its own.
std::vector<const MethodEntry*> methods_for(const Task& task) {
  std::vector methods = {&direct_method, &tree_method, &neighbors_method, &weights_method};
  if (task.sources.has_gaps()) methods = {&series::product_method, &series::selecting_method};
  const MethodEntry* own = estimator_of(task.model).method;
  const Method named = task.engine.method;
  if (own != nullptr && (named == Method::automatic || named == own->method)) return {own};
  std::erase_if(methods, [&](const MethodEntry* entry) {
    return named == Method::automatic ? entry->selects == task.sums_all_points()
                                      : entry->method != named;
  });
  if (methods.empty() || own != nullptr) {
    throw UsageError(prose("fit"_option, ' ', name_of(task.model.fit), " doesn't go with ",
                           "method"_option, ' ', name_of(named), "\nLeave the method on auto."));
  }
  return methods;
}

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
  for (const MethodEntry* method : methods_for(tasks.front())) {
    const auto unknown = undeclared(tasks.front().model, method->options, CellStatistics::options);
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

/// The devices that may be given the job, with the speeds that are known.
std::vector<opencl::Device> usable_devices(const Engine& engine, const DeviceFinder& find_devices,
                                           const std::vector<std::string>& failed) {
  std::vector<opencl::Device> devices = allowed_devices(engine, find_devices);
  std::erase_if(devices, [&](const opencl::Device& device) {
    // The host has a CPU's processors, and compiles nothing. Only the direct kernel can beat it.
    return (engine.device == "auto" && device.traits().is_cpu() &&
            engine.method != Method::direct) ||
           std::ranges::count(failed, device.traits().info.name) > 0;
  });
  const auto takes_more_threads = [&](const opencl::Device& device) {
    return engine.threads > 0 && device.traits().is_cpu() &&
           device.traits().info.compute_units > engine.threads;
  };
  if (engine.device == "auto" || !std::ranges::all_of(devices, takes_more_threads))
    std::erase_if(devices, takes_more_threads);
  std::ranges::transform(devices, devices.begin(), with_known_speed);
  return devices;
}

/// Times the devices whose speed is unknown, and says whether there were any. A lone CPU is not
/// timed, as it has no rival and no limit on a launch's time. A device that fails here is dropped,
/// unless it is the only way.
bool time_devices(std::vector<opencl::Device>& devices, bool has_host, std::string& advice) {
  if (devices.size() == 1 && devices[0].traits().is_cpu()) return false;
  bool is_news = false;
  for (auto device = devices.begin(); device != devices.end();) {
    try {
      is_news |= !device->traits().is_timed;
      if (!device->traits().is_timed) *device = with_timed_speed(*device);
      ++device;
    } catch (const DeviceError& error) {
      if (!has_host && devices.size() == 1) throw;
      advice = advice_after(error);
      device = devices.erase(device);
    }
  }
  return is_news;
}

/// Where the limit and the area leave out no point, the methods for all points are far quicker.
/// Among a few points they are not, and the search is exact.
void drop_idle_limits(std::vector<Task>& tasks) {
  constexpr std::size_t few = 256;
  const auto takes_all = [](const Task& task) {
    const Selection& selection = task.selection;
    const auto& area = selection.ellipse();
    const double reach =
        area ? std::pow(std::min(area->along, area->across) * task.metric().least_stretch(), 2)
             : selection.squared_reach();
    return estimator_of(task.model).is_ratio_of_sums && selection.sectors() == 1 &&
           !selection.has_barriers() && task.sources.size() > few &&
           selection.limit() >= task.sources.size() &&
           task.metric().squared_span(task.targets.bounds(), task.sources.bounds()) <= reach;
  };
  if (!std::ranges::all_of(tasks, takes_all)) return;
  for (Task& task : tasks) {
    task.model.neighbors = 0;
    task.model.radius.reset();
    task.model.ellipse.reset();
    task.selection = Selection(task.model, task.targets.rounding());
  }
}

}  // namespace

std::vector<Task> plan_tasks(const Interpolator& surface, const Targets& targets,
                             const OtherPoints& others, bool wants_weight_sums) {
  const Engine& engine = surface.engine();
  const bool is_free = engine.method == Method::automatic;
  if (is_free && (engine.device == "auto" || engine.device == "host") &&
      surface.points().bands.size() >= series::fewest_bands &&
      estimator_of(surface.model()).is_fused && others.ranges.empty() && !wants_weight_sums) {
    std::vector<Task> together;
    together.push_back(series::task_for(surface, targets));
    std::vector<Choice> choices;
    add_choices(together, {}, choices);
    const Offer& offer = choices.front().offer;
    if (offer.refusal.empty() && series::is_slower_apart(together[0], offer.seconds))
      return together;
  }
  std::vector<Task> tasks = tasks_for(surface, targets, others, wants_weight_sums);
  if (is_free) drop_idle_limits(tasks);
  return tasks;
}

std::string advice_after(const DeviceError& error) {
  return first_line(error.what()) + ", so a slower way was taken";
}

std::vector<opencl::Device> allowed_devices(const Engine& engine,
                                            const DeviceFinder& find_devices) {
  if (engine.device == "host") return {};
  std::vector<opencl::Device> all = find_devices(engine.threads);
  for (opencl::Device& device : all) device = device.within_group_limits();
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

std::future<void> start_devices(const Engine& engine, Fit fit, std::uintmax_t input_bytes) {
  // Such a table takes the host as long as the drivers' start. They take much memory of their own.
  if (fit == Fit::kriging) input_bytes *= 5;
  const bool is_large =
      input_bytes >> 20U > 12 * (2 + thread_count(engine.threads)) && engine.memory >> 20U >= 512;
  if (fit == Fit::tin || engine.device == "host" || (engine.device == "auto" && !is_large))
    return {};
  if (engine.device == "auto") costs::note_drivers_started();
  // A failure stays in the result, and the planner then meets it again.
  return std::async(std::launch::async | std::launch::deferred, [engine] {
    for (const opencl::Device& device : allowed_devices(engine, opencl::Device::all)) {
      if (!device.traits().is_cpu()) device.finish();
    }
  });
}

Prepared plan_and_prepare(const std::vector<Task>& tasks, const DeviceFinder& find_devices,
                          const std::vector<std::string>& failed) {
  const Engine& engine = tasks.front().engine;
  const bool is_auto = engine.device == "auto";
  std::vector<Choice> choices;
  if (is_auto || engine.device == "host") add_choices(tasks, {}, choices);

  std::string advice;
  if (!is_auto || (choices.front().offer.seconds > costs::least_on_gpu() &&
                   !tasks.front().sources.has_gaps())) {
    try {
      std::vector<opencl::Device> devices = usable_devices(engine, find_devices, failed);
      if (devices.empty() && choices.empty()) throw DeviceError("every allowed device has failed");
      const auto is_cpu = [](const opencl::Device& device) { return device.traits().is_cpu(); };
      if (is_auto && std::ranges::all_of(devices, is_cpu) &&
          choices.front().offer.seconds > long_job_seconds) {
        advice =
            "no GPU was found; if there is one, installing its OpenCL driver makes long jobs "
            "faster";
      }
      for (const opencl::Device& device : devices) add_choices(tasks, device, choices);
      if (is_auto) count_compiling(choices);
      // Timing opens every device, so it waits for a job that would go to one.
      if (choices.front().processor && time_devices(devices, is_auto, advice)) {
        std::erase_if(choices, [](const Choice& choice) { return choice.processor.has_value(); });
        for (const opencl::Device& device : devices) add_choices(tasks, device, choices);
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
    } catch (const opencl::GroupTooLarge&) {
      return plan_and_prepare(tasks, find_devices, failed);
    } catch (const DeviceError& error) {
      if (choice + 1 == choices.end() || !choice[1].offer.refusal.empty()) throw;
      advice = advice_after(error);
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
