#include "opencl/device.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <string_view>

#include "base/big_vector.hpp"
#include "opencl/driver.hpp"
#include "opencl/program_cache.hpp"

namespace idwgrid::opencl {
namespace {

std::string_view kernel_text(const std::string& name) {
  static const std::map<std::string_view, std::string_view> texts = {
#include "kernels.inc"
  };
  return texts.at(name);
}

}  // namespace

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

  cl::Program compile(const std::string& source, const std::string& options,
                      const std::string& key) const {
    if (const Binary binary = load_cached_program(key); !binary.empty()) {
      cl::Program program(context, {device}, cl::Program::Binaries{binary});
      program.build(options.c_str());
      return program;
    }
    cl::Program program(context, source);
    program.build(options.c_str());
    store_cached_program(key, program.getInfo<CL_PROGRAM_BINARIES>().front());
    return program;
  }

  /// Pinning is slow, so one block is kept and grown. The caller holds pinned_mutex.
  void* pinned_memory(std::size_t bytes) {
    if (bytes <= pinned_bytes) return pinned;
    if (pinned != nullptr) queue.enqueueUnmapMemObject(pinned_buffer, pinned);
    pinned = nullptr;
    pinned_bytes = 0;
    pinned_buffer = cl::Buffer(context, CL_MEM_ALLOC_HOST_PTR, bytes);
    pinned = queue.enqueueMapBuffer(pinned_buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    pinned_bytes = bytes;
    return pinned;
  }

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  std::mutex start_mutex;
  std::mutex programs_mutex;
  std::map<std::string, Program> programs;
  std::mutex pinned_mutex;
  cl::Buffer pinned_buffer;
  void* pinned = nullptr;
  std::size_t pinned_bytes = 0;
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

Program Device::build(const std::vector<std::string>& files, Defines defines) const {
  defines.insert({{"DOUBLE", 0}, {"LANES", 1}, {"GROUP_SIZE", traits_.group_size}});
  defines.insert({"PTX", traits_.takes_ptx ? 1 : 0});
  std::string options = "-cl-std=CL1.2 -cl-denorms-are-zero -w";
  for (const auto& [name, value] : defines) options += message(" -D", name, "=", value);
  std::string source(kernel_text("prelude"));
  for (const std::string& file : files) {
    source += message("\n#line 1 \"", file, ".cl\"\n", kernel_text(file));
  }
  const std::string key = traits_.info.name + traits_.info.driver + options + source;
  return checked(traits_, [&] {
    Connection& connection = connection_->started();
    const std::scoped_lock lock(connection.programs_mutex);
    Program& program = connection.programs[key];
    if (!program) {
      check_room_to_compile(traits_);
      program = std::make_shared<cl::Program>(connection.compile(source, options, key));
    }
    return program;
  });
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

void Device::write(const Buffer& buffer, std::size_t offset,
                   std::span<const std::byte> bytes) const {
  if (bytes.empty()) return;
  checked(traits_, [&] {
    connection_->queue.enqueueWriteBuffer(*buffer.memory, CL_TRUE, offset, bytes.size(),
                                          bytes.data());
  });
}

void Device::read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  checked(traits_, [&] {
    connection_->queue.enqueueReadBuffer(*buffer.memory, CL_TRUE, offset, bytes.size(),
                                         bytes.data());
  });
}

// A CPU's buffers are host memory, and are mapped. A GPU's go through pinned memory, which its bus
// moves several times faster than any other.
void Device::fill(const Buffer& buffer, std::size_t offset, std::size_t bytes,
                  const std::function<void(void*)>& produce) const {
  checked(traits_, [&] {
    const cl::CommandQueue& queue = connection_->queue;
    if (traits_.is_cpu()) {
      void* mapped = queue.enqueueMapBuffer(*buffer.memory, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                            offset, bytes);
      prefer_huge_pages(mapped, bytes);
      produce(mapped);
      queue.enqueueUnmapMemObject(*buffer.memory, mapped);
    } else {
      const std::scoped_lock lock(connection_->pinned_mutex);
      void* pinned = connection_->pinned_memory(bytes);
      produce(pinned);
      queue.enqueueWriteBuffer(*buffer.memory, CL_TRUE, offset, bytes, pinned);
    }
  });
}

void Device::view(const Buffer& buffer, std::size_t bytes,
                  const std::function<void(const void*)>& consume) const {
  checked(traits_, [&] {
    const cl::CommandQueue& queue = connection_->queue;
    if (traits_.is_cpu()) {
      void* mapped = queue.enqueueMapBuffer(*buffer.memory, CL_TRUE, CL_MAP_READ, 0, bytes);
      consume(mapped);
      queue.enqueueUnmapMemObject(*buffer.memory, mapped);
      queue.finish();
    } else {
      const std::scoped_lock lock(connection_->pinned_mutex);
      void* pinned = connection_->pinned_memory(bytes);
      queue.enqueueReadBuffer(*buffer.memory, CL_TRUE, 0, bytes, pinned);
      consume(pinned);
    }
  });
}

void Device::launch(const Program& program, const char* kernel, const Range& range,
                    std::initializer_list<Argument> arguments) const {
  if (range.items == 0 || range.rows == 0) return;
  checked(traits_, [&] {
    // A kernel object's arguments aren't thread-safe, so each launch has its own.
    cl::Kernel call(*program, kernel);
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
      if (argument.buffer == nullptr) {
        call.setArg(index++, argument.bytes, argument.value);
      } else {
        call.setArg(index++, argument.buffer->memory ? *argument.buffer->memory : cl::Buffer());
      }
    }
    const std::size_t items = (range.items + range.group - 1) / range.group * range.group;
    connection_->queue.enqueueNDRangeKernel(call, cl::NullRange, {items, range.rows},
                                            {range.group, 1});
  });
}

void Device::finish() const {
  checked(traits_, [&] { connection_->started().queue.finish(); });
}

}  // namespace idwgrid::opencl

namespace idwgrid {

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> infos;
  for (const opencl::Device& device : opencl::Device::all()) infos.push_back(device.traits().info);
  return infos;
}

}  // namespace idwgrid
