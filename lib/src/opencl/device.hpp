// An OpenCL device behind a few calls that throw DeviceError. Nothing here knows what is computed,
// and no OpenCL header gets past this folder.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "idwgrid/engine.hpp"
#include "idwgrid/errors.hpp"
#include "opencl/tuning.hpp"

namespace cl {
class Buffer;
class CommandQueue;
class Program;
}  // namespace cl

namespace idwgrid::opencl {

/// What kernels are shaped by. Tests change these to imitate other devices.
struct Traits {
  DeviceInfo info;
  /// Floats in an explicit vector: 1 on GPUs, whose work-items are the lanes.
  unsigned lanes = 1;
  /// Work-items in a group that shares local memory.
  unsigned group_size = 1;
  std::size_t largest_group = 1;
  std::size_t largest_buffer = 0;
  /// Its compiler accepts NVIDIA's assembly language.
  bool takes_ptx = false;
  bool has_fast_fma = true;
  /// Mesa's llvmpipe ends a work-item's loops after 65,535 rounds in all, without a word.
  bool cuts_long_loops = false;
  /// Apple's changes where its driver's version doesn't.
  std::string platform_version;
  Tuning tuning;
  /// Of a compute unit in single and double precision, beside one of the planner's models. Only
  /// timing tells, since such units have no set size.
  std::array<double, 2> unit_speed = {1, 1};
  bool is_timed = false;

  [[nodiscard]] bool is_cpu() const { return lanes > 1; }
};

/// Device memory. Copies share it; the default one is a null pointer to a kernel.
struct Buffer {
  std::shared_ptr<cl::Buffer> memory;
  std::size_t bytes = 0;
};

using Program = std::shared_ptr<const cl::Program>;
using Defines = std::map<std::string, long>;

/// A program: kernels/prelude.cl and then the named files.
struct Recipe {
  std::vector<std::string> files;
  Defines defines;

  bool operator==(const Recipe&) const = default;
};

/// A buffer, or a value of exactly the kernel parameter's type.
struct Argument {
  Argument(const Buffer& memory) : buffer(&memory) {}  // NOLINT(google-explicit-constructor)
  template <typename Value>
  requires std::is_trivially_copyable_v<Value> Argument(
      const Value& plain)  // NOLINT(google-explicit-constructor)
      : value(&plain), bytes(sizeof plain) {}

  const Buffer* buffer = nullptr;
  const void* value = nullptr;
  std::size_t bytes = 0;
};

/// `items` across, rounded up to whole groups of `group`, by `rows`.
struct Range {
  std::size_t items = 0;
  std::size_t group = 1;
  std::size_t rows = 1;
  /// The first item's number.
  std::size_t first = 0;
};

/// What the driver says of one kernel's work-groups.
struct GroupLimits {
  std::size_t preferred_multiple = 1;
  std::size_t largest = 1;
};

/// A kernel takes smaller groups than its device. Device::within_group_limits then has such groups.
class GroupTooLarge : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Cheap to copy, and safe to use from several threads. Commands run in the order given.
class Device {
 public:
  /// Every device of every driver, which the first call starts. A CPU is held to `threads` (0 for
  /// all of its own).
  [[nodiscard]] static std::vector<Device> all(unsigned threads = 0);

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] Device imitating(const Traits& traits) const { return {connection_, traits}; }
  /// With groups that every kernel launched so far could have taken.
  [[nodiscard]] Device within_group_limits() const;
  /// Its commands keep their order only among themselves, so they overlap those of other threads.
  [[nodiscard]] Device with_own_queue() const;

  /// A program is compiled once, and then comes from memory or the user's cache folder.
  [[nodiscard]] Program build(const Recipe& recipe) const;
  /// Whether it would come from there. Asking doesn't open the device.
  [[nodiscard]] bool has_compiled(const Recipe& recipe) const;

  [[nodiscard]] GroupLimits group_limits(const Program& program, const char* kernel) const;

  [[nodiscard]] Buffer allocate(std::size_t bytes) const;
  /// Keeps `buffer` where it holds `bytes`, and otherwise replaces it with an uninitialised one.
  void reserve(Buffer& buffer, std::size_t bytes) const;

  /// Queues the zeroing of all its bytes.
  void clear(const Buffer& buffer) const;

  void write(const Buffer& buffer, std::size_t offset, std::span<const std::byte> bytes) const;

  /// Reserves `buffer`, and copies `values` to its start.
  template <typename Values>
  void upload(Buffer& buffer, const Values& values) const {
    const auto bytes = std::as_bytes(std::span(values));
    reserve(buffer, bytes.size());
    write(buffer, 0, bytes);
  }

  /// Reserves `records` times `width` values, which `produce(first record, values)` writes a
  /// part at a time, so that the host never holds a copy of the whole.
  template <typename Value, typename Produce>
  void refill(Buffer& buffer, std::size_t records, std::size_t width,
              const Produce& produce) const {
    const std::size_t record_bytes = width * sizeof(Value);
    const std::size_t step = part_bytes / record_bytes;
    reserve(buffer, records * record_bytes);
    for (std::size_t first = 0; first < records; first += step) {
      const std::size_t count = std::min(step, records - first);
      fill(buffer, first * record_bytes, count * record_bytes, [&](void* memory) {
        produce(first, std::span(static_cast<Value*>(memory), count * width));
      });
    }
  }

  /// Returns once that many of the first bytes have arrived. Several threads may call it.
  using WaitFor = std::function<void(std::size_t bytes)>;

  /// Shows `consume` the buffer's first `bytes` as earlier commands leave them. It may start on
  /// some while the rest are on their way. `produce`, if any, is first called with rising counts
  /// up to `bytes`, and queues what computes that many, so that computing overlaps too.
  void view(const Buffer& buffer, std::size_t bytes,
            const std::function<void(const void*, const WaitFor&)>& consume,
            const std::function<void(std::size_t bytes)>& produce = {}) const;

  template <typename Value>
  [[nodiscard]] std::vector<Value> download(const Buffer& buffer, std::size_t count) const {
    std::vector<Value> values(count);
    read(buffer, 0, std::as_writable_bytes(std::span(values)));
    return values;
  }
  void read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes) const;

  /// Queues a kernel with all of its arguments, in order. An empty range does nothing.
  void launch(const Program& program, const char* kernel, const Range& range,
              std::initializer_list<Argument> arguments) const;

  /// Waits for every queued command.
  void finish() const;
  /// Has the device start on what it was given, without waiting for it.
  void flush() const;

 private:
  static constexpr std::size_t part_bytes = std::size_t{32} << 20U;

  void fill(const Buffer& buffer, std::size_t offset, std::size_t bytes,
            const std::function<void(void*)>& produce) const;

  [[nodiscard]] const cl::CommandQueue& queue() const;

  struct Connection;
  Device(Connection* connection, Traits traits)
      : connection_(connection), traits_(std::move(traits)) {}

  Connection* connection_;
  Traits traits_;
  std::shared_ptr<const cl::CommandQueue> own_queue_;
};

}  // namespace idwgrid::opencl
