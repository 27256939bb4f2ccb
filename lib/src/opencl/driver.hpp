// What the installed drivers offer, and their failures in words. Only this folder includes it.
#pragma once

#include <CL/opencl.hpp>
#include <vector>

#include "base/message.hpp"
#include "idwgrid/errors.hpp"
#include "opencl/device.hpp"

namespace idwgrid::opencl {

/// A driver's threads don't survive a fork, so its calls would hang in the child.
void check_not_forked();

/// PoCL's compiler crashes or hangs when an allocation fails, so it isn't started without room.
void check_room_to_compile(const Traits& traits);

/// Runs `call`, and puts what the driver throws into words.
template <typename Call>
auto checked(const Traits& traits, const Call& call) {
  check_not_forked();
  try {
    return call();
  } catch (const cl::BuildError& error) {
    const auto logs = error.getBuildLog();
    throw DeviceError(message(traits.info.name, " could not compile a kernel\n",
                              logs.empty() ? "" : logs.front().second));
  } catch (const cl::Error& error) {
    const bool is_full =
        error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY;
    throw DeviceError(message(traits.info.name, is_full ? " ran out of memory in " : " failed in ",
                              error.what(), " with OpenCL error ", error.err(),
                              "\nChoose another device, or the host."));
  }
}

[[nodiscard]] std::vector<cl::Device> installed_devices();

[[nodiscard]] Traits traits_of(const cl::Device& device);

/// A part of a CPU with that many threads; 0 leaves it whole, as does a driver that can't divide
/// it.
[[nodiscard]] cl::Device held_to(unsigned threads, cl::Device device);

}  // namespace idwgrid::opencl
