#include "opencl/device.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <list>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/big_vector.hpp"
#include "opencl/cache.hpp"
#include "opencl/driver.hpp"

namespace idwgrid::opencl {
namespace {

std::string_view kernel_text(const std::string& name) {
  static const std::map<std::string_view, std::string_view> texts = {
#include "kernels.inc"
  };
  return texts.at(name);
}

/// What a driver's compiler is given.
struct Compilation {
  Compilation(const Traits& traits, Recipe recipe) : source(kernel_text("prelude")) {
    recipe.defines.insert({{"DOUBLE", 0}, {"LANES", 1}, {"GROUP_SIZE", traits.group_size}});
    recipe.defines.insert({"PTX", traits.takes_ptx ? 1 : 0});
    recipe.defines.insert({"FAST_FMA", traits.has_fast_fma ? 1 : 0});
    for (const auto& [name, value] : recipe.defines) options += message(" -D", name, "=", value);
    for (const std::string& file : recipe.files) {
      source += message("\n#line 1 \"", file, ".cl\"\n", kernel_text(file));
    }
    key = traits.info.name + traits.info.driver + traits.platform_version + options + source;
  }

  std::string options = "-cl-std=CL1.2 -cl-denorms-are-zero -w";
  std::string source;
  std::string key;
};

}  // namespace

/// Host memory that a GPU's bus moves several times faster than any other. Pinning is slow, so a
/// block is kept and grown.
struct PinnedBlock {
  /// Waits until the last copy from it has ended.
  void* reserve(const cl::Context& context, const cl::CommandQueue& queue, std::size_t wanted) {
    if (copied() != nullptr) std::exchange(copied, {}).wait();
    if (wanted <= bytes) return memory;
    if (memory != nullptr) queue.enqueueUnmapMemObject(buffer, memory);
    memory = nullptr;
    bytes = 0;
    buffer = cl::Buffer(context, CL_MEM_ALLOC_HOST_PTR, wanted);
    memory = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, wanted);
    bytes = wanted;
    return memory;
  }

  cl::Buffer buffer;
  void* memory = nullptr;
  std::size_t bytes = 0;
  /// The last copy to or from it.
  cl::Event copied;
};

struct Device::Connection {
  explicit Connection(cl::Device opened) : device(std::move(opened)) {}

  /// Starting a GPU takes a good part of a second, so it waits for the first use.
  Connection& started() {
    const std::scoped_lock lock(start_mutex);
    if (queue() == nullptr) {
      context = cl::Context(device);
      queue = cl::CommandQueue(context, device);
    }
    return *this;
  }

  cl::Program compile(const Compilation& compilation) const {
    const auto& [options, source, key] = compilation;
    if (const Binary binary = load_cached_program(key); !binary.empty()) {
      try {
        cl::Program program(context, {device}, cl::Program::Binaries{binary});
        program.build(options.c_str());
        return program;
      } catch (const cl::Error&) {
        // A driver may refuse its own earlier binary, which the new one then replaces.
      }
    }
    cl::Program program(context, source);
    program.build(options.c_str());
    store_cached_program(key, program.getInfo<CL_PROGRAM_BINARIES>().front());
    return program;
  }

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  std::mutex start_mutex;
  std::mutex programs_mutex;
  std::map<std::string, Program> programs;
  std::mutex pinned_mutex;
  /// The host fills one while the other is sent.
  std::array<PinnedBlock, 2> pinned;
  std::size_t fills = 0;
  std::atomic<std::size_t> largest_group = SIZE_MAX;
};

std::vector<Device> Device::all(unsigned threads) {
  // The lock may have been held at the fork.
  check_not_forked();
  static std::mutex mutex;
  // Never destroyed: at exit a driver may be gone before its objects are released.
  static auto& connections = *new std::map<unsigned, std::list<Connection>>;
  const std::scoped_lock lock(mutex);
  Traits driver;
  driver.info.name = "the OpenCL driver";
  return checked(driver, [&] {
    std::list<Connection>& known = connections[threads];
    if (known.empty()) {
      for (const cl::Device& device : installed_devices()) {
        known.emplace_back(held_to(threads, device));
      }
    }
    std::vector<Device> devices;
    for (Connection& connection : known) {
      devices.push_back({&connection, traits_of(connection.device)});
    }
    return devices;
  });
}

Device Device::within_group_limits() const {
  Traits traits = traits_;
  traits.largest_group = std::min(traits.largest_group, connection_->largest_group.load());
  traits.group_size =
      static_cast<unsigned>(std::min<std::size_t>(traits.group_size, traits.largest_group));
  return imitating(traits);
}

Device Device::with_own_queue() const {
  Device other = *this;
  other.own_queue_ = checked(traits_, [&] {
    return std::make_shared<cl::CommandQueue>(connection_->started().context, connection_->device);
  });
  return other;
}

const cl::CommandQueue& Device::queue() const {
  return own_queue_ ? *own_queue_ : connection_->queue;
}

Program Device::build(const Recipe& recipe) const {
  const Compilation compilation(traits_, recipe);
  return checked(traits_, [&] {
    Connection& connection = connection_->started();
    const std::scoped_lock lock(connection.programs_mutex);
    Program& program = connection.programs[compilation.key];
    if (!program) {
      check_room_to_compile(traits_);
      program = std::make_shared<cl::Program>(connection.compile(compilation));
    }
    return program;
  });
}

bool Device::has_compiled(const Recipe& recipe) const {
  check_not_forked();
  const Compilation compilation(traits_, recipe);
  const std::scoped_lock lock(connection_->programs_mutex);
  const auto found = connection_->programs.find(compilation.key);
  return (found != connection_->programs.end() && found->second) ||
         !load_cached_program(compilation.key).empty();
}

GroupLimits Device::group_limits(const Program& program, const char* kernel) const {
  return checked(traits_, [&] {
    const cl::Kernel built(*program, kernel);
    const cl::Device& device = connection_->device;
    return GroupLimits{built.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device),
                       built.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device)};
  });
}

Buffer Device::allocate(std::size_t bytes) const {
  if (bytes > traits_.largest_buffer) {
    throw DeviceError(message(traits_.info.name, " holds ", traits_.largest_buffer >> 20U,
                              " MiB in one buffer, and this job needs ", (bytes >> 20U) + 1,
                              "\nChoose another device, or the host."));
  }
  return checked(traits_, [&] {
    // A buffer of no bytes is an error.
    return Buffer{std::make_shared<cl::Buffer>(connection_->started().context, CL_MEM_READ_WRITE,
                                               std::max<std::size_t>(bytes, 1)),
                  bytes};
  });
}

void Device::reserve(Buffer& buffer, std::size_t bytes) const {
  if (buffer.memory && buffer.bytes >= bytes) return;
  // A buffer that grew once will grow again.
  const std::size_t spare = buffer.memory ? bytes / 4 : 0;
  buffer = {};
  buffer = allocate(std::max(bytes, std::min(bytes + spare, traits_.largest_buffer)));
}

void Device::clear(const Buffer& buffer) const {
  checked(traits_,
          [&] { queue().enqueueFillBuffer(*buffer.memory, cl_uchar{0}, 0, buffer.bytes); });
}

void Device::write(const Buffer& buffer, std::size_t offset,
                   std::span<const std::byte> bytes) const {
  if (bytes.empty()) return;
  checked(traits_, [&] {
    queue().enqueueWriteBuffer(*buffer.memory, CL_TRUE, offset, bytes.size(), bytes.data());
  });
}

void Device::read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  checked(traits_, [&] {
    queue().enqueueReadBuffer(*buffer.memory, CL_TRUE, offset, bytes.size(), bytes.data());
  });
}

// A CPU's buffers are host memory, and are mapped. A GPU's go through pinned memory.
void Device::fill(const Buffer& buffer, std::size_t offset, std::size_t bytes,
                  const std::function<void(void*)>& produce) const {
  checked(traits_, [&] {
    const cl::CommandQueue& queue = this->queue();
    if (traits_.is_cpu()) {
      void* mapped = queue.enqueueMapBuffer(*buffer.memory, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                            offset, bytes);
      prefer_huge_pages(mapped, bytes);
      produce(mapped);
      queue.enqueueUnmapMemObject(*buffer.memory, mapped);
    } else {
      const std::scoped_lock lock(connection_->pinned_mutex);
      PinnedBlock& block = connection_->pinned[connection_->fills++ % 2];
      produce(block.reserve(connection_->context, queue, bytes));
      queue.enqueueWriteBuffer(*buffer.memory, CL_FALSE, offset, bytes, block.memory, nullptr,
                               &block.copied);
      queue.flush();
    }
  });
}

void Device::view(const Buffer& buffer, std::size_t bytes,
                  const std::function<void(const void*, const WaitFor&)>& consume,
                  const std::function<void(std::size_t)>& produce) const {
  checked(traits_, [&] {
    const cl::CommandQueue& queue = this->queue();
    if (traits_.is_cpu()) {
      if (produce) produce(bytes);
      void* mapped = queue.enqueueMapBuffer(*buffer.memory, CL_TRUE, CL_MAP_READ, 0, bytes);
      consume(mapped, [](std::size_t) {});
      queue.enqueueUnmapMemObject(*buffer.memory, mapped);
      queue.finish();
      return;
    }
    constexpr std::size_t step = std::size_t{8} << 20U;
    const std::scoped_lock lock(connection_->pinned_mutex);
    PinnedBlock& block = connection_->pinned[0];
    auto* memory = static_cast<std::byte*>(block.reserve(connection_->context, queue, bytes));
    std::vector<cl::Event> parts;
    for (std::size_t first = 0; first < bytes; first += step) {
      if (produce) produce(std::min(first + step, bytes));
      queue.enqueueReadBuffer(*buffer.memory, CL_FALSE, first, std::min(step, bytes - first),
                              memory + first, nullptr, &block.copied);
      parts.push_back(block.copied);
    }
    queue.flush();
    std::atomic<std::size_t> arrived = 0;
    // Drivers spin while they wait, so only one thread does.
    std::mutex waiting;
    consume(memory, [&](std::size_t wanted) {
      while (arrived * step < wanted) {
        const std::scoped_lock turn(waiting);
        if (arrived * step >= wanted) return;
        parts[arrived].wait();
        ++arrived;
      }
    });
  });
}

void Device::launch(const Program& program, const char* kernel, const Range& range,
                    std::initializer_list<Argument> arguments) const {
  if (range.items == 0 || range.rows == 0) return;
  checked(traits_, [&] {
    // A kernel object's arguments aren't thread-safe, so each launch has its own.
    cl::Kernel call(*program, kernel);
    const std::size_t largest =
        call.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(connection_->device);
    if (range.group > largest && largest > 0) {
      const std::string text =
          message(traits_.info.name, " takes groups of at most ", largest, " for ", kernel);
      // A group that heeds no limit would be no smaller next time.
      if (range.group > traits_.largest_group) throw DeviceError(text);
      connection_->largest_group =
          std::min(connection_->largest_group.load(), std::bit_floor(largest));
      throw GroupTooLarge(text);
    }
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      if (argument.buffer == nullptr) {
        call.setArg(index++, argument.bytes, argument.value);
      } else {
        call.setArg(index++, argument.buffer->memory ? *argument.buffer->memory : cl::Buffer());
      }
    }
    const std::size_t items = (range.items + range.group - 1) / range.group * range.group;
    queue().enqueueNDRangeKernel(call,
                                 range.first > 0 ? cl::NDRange(range.first, 0) : cl::NullRange,
                                 {items, range.rows}, {range.group, 1});
  });
}

void Device::flush() const {
  checked(traits_, [&] { queue().flush(); });
}

void Device::finish() const {
  checked(traits_, [&] {
    connection_->started();
    queue().finish();
  });
}

}  // namespace idwgrid::opencl

namespace idwgrid {

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> infos;
  for (const opencl::Device& device : opencl::Device::all()) infos.push_back(device.traits().info);
  return infos;
}

}  // namespace idwgrid
